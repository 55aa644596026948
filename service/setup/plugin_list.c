#include "service/setup/plugin_list.h"

#include <stdlib.h>
#include <string.h>

#define OURS "backpressure"

static void add(Bytes *bytes, Span more)
{
    if (bytes->data && more.size > 0)
        memcpy(bytes->data + bytes->size, more.data, more.size);
    bytes->size += more.size;
}

Bytes plugin_list_disconnect(Span list)
{
    Bytes result = {malloc(list.size + 1), 0};
    size_t ending = 0; /* of the last line that was kept */
    while (list.size > 0) {
        const Span before = list, line = span_cut(&list, "\n");
        const Span whole = {before.data, before.size - list.size};
        if (!span_is(span_trim(line), OURS)) {
            add(&result, whole);
            ending = span_ends(whole, span_of("\r\n")) ? 2 : 1;
        } else if (whole.size == line.size) {
            /* A last line without an ending was added to a list that had none. */
            result.size -= ending;
        }
    }
    return result;
}

Bytes plugin_list_connect(Span list)
{
    Bytes result = plugin_list_disconnect(list);
    const bool has_ours = result.size < list.size;
    free(result.data);
    result = (Bytes){malloc(list.size + sizeof "\r\n" OURS), 0};
    add(&result, list);
    if (has_ours)
        return result;
    const bool is_ended = list.size == 0 || span_ends(list, span_of("\n"));
    const Span ending = span_of(span_has(list, '\r') ? "\r\n" : "\n");
    add(&result, is_ended ? span_of(OURS) : ending);
    add(&result, is_ended ? ending : span_of(OURS));
    return result;
}
