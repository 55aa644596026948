#include "service/alerts/webhook.h"

/* A URL is ASCII, so of UTF-16 only ASCII and the no-break space need to come through. */
static void add_utf16(Span file, size_t low, Text *text)
{
    for (; file.size >= 2; file = span_skip(file, 2)) {
        const char c = file.data[low];
        if (file.data[1 - low] == 0 && c == '\xa0')
            text_add(text, " ");
        else
            text_add_span(text, file.data[1 - low] == 0 ? (Span){&c, 1} : span_of("\x7f"));
    }
}

const char *webhook_read_url(Span file, Text *url)
{
    char buffer[2 * WEBHOOK_URL_SIZE];
    Text decoded = TEXT_ON(buffer);
    if (span_take(&file, "\xff\xfe")) {
        add_utf16(file, 0, &decoded);
    } else if (span_take(&file, "\xfe\xff")) {
        add_utf16(file, 1, &decoded);
    } else {
        span_take(&file, "\xef\xbb\xbf");
        text_add_span(&decoded, file);
    }
    Span line = span_trim((Span){decoded.data, decoded.size});
    /* cmd's echo keeps the quotes that a URL with & needs. */
    if (line.size >= 2 && line.data[0] == '"' && line.data[line.size - 1] == '"')
        line = (Span){line.data + 1, line.size - 2};
    if (decoded.cut || line.size >= WEBHOOK_URL_SIZE)
        return "is too long: a URL has at most 1999 characters";
    if (line.size == 0)
        return "is empty";
    if (span_has(line, '\0'))
        return "is not UTF-8, or UTF-16 with a byte order mark";
    if (span_has(line, '\n') || span_has(line, '\r'))
        return "has more than one line";
    Span rest = line;
    if (!span_take(&rest, "https://") && !span_take(&rest, "http://"))
        return "does not start with https:// or http://";
    for (size_t i = 0; i < line.size; i++)
        if ((unsigned char)line.data[i] <= ' ' || (unsigned char)line.data[i] > '~')
            return "has a space, or a character that is not ASCII, in its URL";
    if (span_has(span_cut(&rest, "/?#"), '@'))
        return "has a user name in its URL, which is not supported";
    text_add_span(url, span_cut(&line, "#"));
    return NULL;
}
