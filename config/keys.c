#include "config/keys.h"

const KeyInfo key_table[KEY_COUNT] = {
    {"", TYPE_TEXT, "", 0, 0, ""},
#define KEY(name, type, fallback, least, most, help) {#name, type, fallback, least, most, help},
#include "config/keys.def"
#undef KEY
};

Key key_find(Span name)
{
    Key key = KEY_FIRST;
    while (key < KEY_COUNT && !span_is(name, key_table[key].name))
        key++;
    return key < KEY_COUNT ? key : NO_KEY;
}

Key key_resembling(Span name)
{
    for (size_t edits = 1; edits <= 2; edits++)
        for (Key key = KEY_FIRST; key < KEY_COUNT; key++)
            if (span_is_within_edits(name, span_of(key_table[key].name), edits))
                return key;
    return NO_KEY;
}
