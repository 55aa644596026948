#include "service/alerts/letter.h"

#include <inttypes.h>
#include <string.h>

enum { ENCODED_LINE_MOST = 76, ENCODED_WORD_FULL = 44, SUBJECT_MOST = 200 };

static void add_date(uint64_t unix_ms, Text *letter)
{
    static const char months[] = "JanFebMarAprMayJunJulAugSepOctNovDec";
    const Phrase time = time_phrase(unix_ms); /* 2026-01-31T00:00:02Z */
    const size_t month = (size_t)(time.text[5] - '0') * 10 + (size_t)(time.text[6] - '0');
    text_format(letter, "Date: %.2s %.3s %.4s %.8s +0000\r\n", time.text + 8,
                months + 3 * (month - 1), time.text, time.text + 11);
}

/* RFC 2047's Q encoding, in words that fit a line and divide no character. */
static void add_encoded_words(Span text, const char *fold, Text *header)
{
    while (text.size > 0) {
        text_add(header, "=?utf-8?Q?");
        for (const size_t start = header->size;
             text.size > 0 && header->size - start < ENCODED_WORD_FULL && !header->cut;) {
            const char *c = text.data;
            span_take_character(&text);
            for (; c < text.data; c++)
                text_format(header,
                            is_digit(*c) || (ascii_lower(*c) >= 'a' && ascii_lower(*c) <= 'z')
                                ? "%c"
                                : "=%02X",
                            (unsigned char)*c);
        }
        text_format(header, "?=%s", text.size > 0 ? fold : "");
        text.size = header->cut ? 0 : text.size;
    }
}

void letter_add_headline(const Alert *alert, const char *prefix, const char *fold, Text *header)
{
    char buffer[2 * SUBJECT_MOST];
    Text line = TEXT_ON(buffer);
    text_add(&line, prefix);
    alert_add_headline(alert, SUBJECT_MOST, &line);
    bool is_plain = !strstr(buffer, "=?");
    for (const char *c = buffer; *c; c++)
        is_plain &= *c >= ' ' && *c <= '~';
    if (is_plain)
        text_add(header, buffer);
    else
        add_encoded_words(span_of(buffer), fold, header);
}

static void add_quoted_printable(Span line, Text *letter)
{
    size_t column = 0;
    for (size_t i = 0; i < line.size; i++) {
        const unsigned char c = (unsigned char)line.data[i];
        if (column + sizeof "=XX" > ENCODED_LINE_MOST) {
            text_add(letter, "=\r\n");
            column = 0;
        }
        const bool is_plain = c >= ' ' && c <= '~' && c != '=' && !(c == '.' && column == 0) &&
                              !(c == ' ' && i + 1 == line.size);
        text_format(letter, is_plain ? "%c" : "=%02X", c);
        column += is_plain ? 1 : 3;
    }
    text_add(letter, "\r\n");
}

void letter_write(const Alert *alert, const char *from, const char *to, uint64_t serial,
                  Text *letter)
{
    add_date(alert->time, letter);
    text_format(letter, "From: BackPressure <%s>\r\nTo:", from);
    for (Span rest = span_of(to); rest.size > 0;) {
        const Span mailbox = span_cut(&rest, ",");
        text_format(letter, " <%.*s>%s\r\n", SPAN_ARGS(mailbox), rest.size > 0 ? "," : "");
    }
    text_add(letter, "Subject: ");
    letter_add_headline(alert, "[BackPressure] ", "\r\n ", letter);
    text_add(letter, "\r\n");
    text_format(letter, "Message-ID: <%" PRIu64 ".%" PRIu64 ".%s>\r\n", alert->time, serial, from);
    text_add(letter, "Auto-Submitted: auto-generated\r\n"
                     "MIME-Version: 1.0\r\n"
                     "Content-Type: text/plain; charset=utf-8\r\n"
                     "Content-Transfer-Encoding: quoted-printable\r\n\r\n");
    for (Span lines = span_of(alert->text); lines.size > 0;)
        add_quoted_printable(span_cut(&lines, "\n"), letter);
}
