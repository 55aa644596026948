/* Writes JSON on one line, which ends when the outermost bracket closes. It is all in ASCII, since
   Windows PowerShell 5.1 reads a program's output in the OEM code page. `name` is NULL inside an
   array and at the top. */
#pragma once

#include "config/base/text.h"

/* Start with (Json){.text = &text}, and check text.cut at the end. */
typedef struct {
    Text *text;
    /* May be NULL. Called between characters, so that it can empty a text that is filling. */
    void (*drain)(void);
    unsigned depth;
    bool needs_comma;
} Json;

void json_begin(Json *json, const char *name, char bracket);
void json_end(Json *json, char bracket);
void json_add_span(Json *json, const char *name, Span value);
void json_add_string(Json *json, const char *name, const char *value);
void json_add_number(Json *json, const char *name, uint64_t value);
/* A whole number, true or false as it stands; anything else is null. */
void json_add_literal(Json *json, const char *name, const char *value);
