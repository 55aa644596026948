/* The input is the keeper's last pass. What is read must write and read back. */
#include "monitor/clean/pass.h"
#include "tests/fuzz/fuzz.h"

void fuzz(Span input)
{
    static Pass first, second;
    static char buffer[PASS_FILE_SIZE];
    if (!pass_read(input, &first))
        return;
    Text text = TEXT_ON(buffer);
    pass_write(&first, &text);
    REQUIRE(!text.cut && pass_read(span_of(buffer), &second));
    REQUIRE(second.volume_count == first.volume_count && second.freed == first.freed);
}
