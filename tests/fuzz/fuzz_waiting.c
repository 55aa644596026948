/* The input is state\waiting.txt. What is read from it must fit the file, and read again whole. */
#include "monitor/senders/waiting.h"
#include "tests/fuzz/fuzz.h"

#include <string.h>

void fuzz(Span input)
{
    static Waiting waiting, again;
    static char buffer[WAITING_TEXT_SIZE];
    Text text = TEXT_ON(buffer);
    REQUIRE(waiting_read(&waiting, input) || waiting.count == 0);
    waiting_write(&waiting, &text);
    REQUIRE(!text.cut);
    REQUIRE(waiting_read(&again, span_of(buffer)));
    REQUIRE(again.count == waiting.count && again.files == waiting.files &&
            memcmp(again.stores, waiting.stores, sizeof again.stores) == 0);
}
