/* Standard output, buffered, and standard error. */
#pragma once

#include "config/base/text.h"

typedef enum { PLAIN, BOLD, GREEN, YELLOW, RED } Colour;

/* For less than 64 KB at a time; out_span takes any length. */
void out(const char *format, ...) PRINTF_LIKE(1, 2);
void out_span(Span text);
/* For a name that anyone may have chosen. What would steer a console is shown as "?". */
void out_plain(Span text);
/* Shows a line in place of the last one on standard error, if that is a console. */
void out_progress(const char *format, ...) PRINTF_LIKE(1, 2);
void out_progress_end(void);
/* Prints each line that ends with a line feed, between two texts. */
void out_lines(const char *lines, const char *before, const char *after);
/* Pads to `width`, and colours only on a console without NO_COLOR set. */
void out_coloured(Colour colour, int width, const char *text);
/* Green, yellow or red for a level's name. */
Colour level_colour(const char *level);
/* Ends the process if nobody is reading any more. */
void out_flush(void);

/* Prints "bpctl: message" on standard error. */
void complain(const char *format, ...) PRINTF_LIKE(1, 2);

/* JSON on one line. `name` is NULL inside an array and at the top. */
void json_open(const char *name, char bracket);
void json_close(char bracket);
void json_span(const char *name, Span value);
void json_string(const char *name, const char *value);
/* A whole number, true or false as it stands; anything else is null. */
void json_literal(const char *name, const char *value);
void json_number(const char *name, uint64_t value);
