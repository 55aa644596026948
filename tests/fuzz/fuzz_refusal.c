/* The input is a receiver's refusal. No piece of the secret may come through. */
#include "service/alerts/scrub.h"
#include "tests/fuzz/fuzz.h"

#include <string.h>

void fuzz(Span input)
{
    char buffer[2000];
    Text text = TEXT_ON(buffer);
    scrub_add(&text, input, "https://a.example/zq8KD92mfx");
    REQUIRE(!text.cut && !strstr(buffer, "zq8KD9") && !strstr(buffer, "D92mfx") &&
            !strchr(buffer, '\n'));
}
