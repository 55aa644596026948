/* Puts BackPressure's call into hMailServer's handler file, and takes it out again. The file keeps
   its encoding, its line endings and every byte of the admin's. */
#pragma once

#include "config/base/text.h"

typedef enum { LANGUAGE_VBSCRIPT, LANGUAGE_JSCRIPT, LANGUAGE_COUNT } Language;

/* A file's bytes. The caller frees them. */
typedef struct {
    char *data;
    size_t size;
} Bytes;

typedef enum { ENCODING_BYTES, ENCODING_UTF16_LE, ENCODING_UTF16_BE } Encoding;

Encoding handler_file_encoding(Span file);

/* `script` is the one that we ship, in ASCII. A file that has it already comes back unchanged. On
   failure the result's data is NULL, and `why` gives the line and the cause. */
Bytes handler_file_connect(Span file, Language language, Span script, Text *why);
/* Takes out just what that put in. The data is NULL if memory runs out. */
Bytes handler_file_disconnect(Span file, Language language);
/* True if its code mentions BackPressure, by our hand or the admin's. */
bool handler_file_is_connected(Span file, Language language);
/* Adds the lines that handler_file_connect would add beside the script, and where. */
void handler_file_describe(Span file, Language language, Text *lines);
