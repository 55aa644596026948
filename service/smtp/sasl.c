#include "service/smtp/sasl.h"

#include <string.h>

/* The name is in the client's first response, after `skipped` fields that end with `separator`. */
struct SaslMechanism {
    const char *name;
    char separator;
    unsigned skipped;
};

/* PLAIN's first field is the user to act as, which anyone may claim. */
static const SaslMechanism mechanisms[] = {
    {"PLAIN", '\0', 1}, {"LOGIN", '\0', 0}, {"CRAM-MD5", ' ', 0}};

void sasl_begin(SaslLogin *login, Span argument)
{
    argument = span_trim(argument);
    const Span name = span_cut(&argument, " \t");
    *login = (SaslLogin){0};
    for (size_t i = 0; i < COUNT_OF(mechanisms); i++)
        if (span_is(name, mechanisms[i].name))
            login->awaited = &mechanisms[i];
    if (argument.size > 0)
        sasl_respond(login, argument);
}

/* Takes Base64 until it has eight bits. -1 at its end. Other characters are passed over, as a
   lenient server would. */
static int take_byte(Span *rest, uint32_t *bits, unsigned *count)
{
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    for (; *count < 8 && rest->size > 0; *rest = span_skip(*rest, 1)) {
        const char *digit = memchr(digits, *rest->data, sizeof digits - 1);
        if (digit) {
            *bits = *bits << 6 | (uint32_t)(digit - digits);
            *count += 6;
        }
    }
    if (*count < 8)
        return -1;
    *count -= 8;
    return (int)(*bits >> *count & 0xff);
}

void sasl_respond(SaslLogin *login, Span line)
{
    const SaslMechanism *mechanism = login->awaited;
    login->awaited = NULL;
    uint32_t bits = 0;
    unsigned count = 0, field = 0;
    size_t size = 0;
    for (int byte; mechanism && field <= mechanism->skipped && size < SASL_NAME_SIZE - 1 &&
                   (byte = take_byte(&line, &bits, &count)) >= 0;) {
        if (byte == mechanism->separator)
            field++;
        else if (field == mechanism->skipped)
            login->name[size++] = (char)byte;
    }
}
