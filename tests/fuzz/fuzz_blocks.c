/* The input is state\blocks.txt. What is read from it must be written and read again unchanged. */
#include "tests/fuzz/fuzz.h"

#include <string.h>

void fuzz(Span input)
{
    static Blocks blocks, again;
    static char buffer[BLOCKS_TEXT_SIZE + 1];
    Text text = TEXT_ON(buffer);
    blocks_read(&blocks, input);
    blocks_write(&blocks, &text);
    REQUIRE(text.size == BLOCKS_TEXT_SIZE && !text.cut);
    blocks_read(&again, span_of(buffer));
    REQUIRE(again.count == blocks.count);
    for (size_t i = 0; i < blocks.count; i++)
        REQUIRE(strcmp(again.all[i].who, blocks.all[i].who) == 0 &&
                again.all[i].until == blocks.all[i].until);
    REQUIRE(!blocks_claim(&blocks, &(Identity){0}));
}
