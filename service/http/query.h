/* The target of an HTTP request, and the parameters of /decide and /accepted. Nothing here can
   fail: the values are a stranger's, and an odd one must not stop a decision. */
#pragma once

#include "config/base/address.h"

typedef struct {
    Span path;
    Span query; /* without its question mark */
} HttpTarget;

/* Takes "/path?query", or the same after "http://host". */
HttpTarget http_target_parse(Span target);

/* Twice the longest reverse path that SMTP allows. */
enum { HTTP_VALUE_SIZE = 512 };

typedef struct {
    bool has_address;
    bool authenticated;
    bool verified;   /* the server has checked the login's password */
    bool reports;    /* the caller calls /accepted for each message that its server takes */
    bool is_hearsay; /* as in Envelope; no parameter sets it */
    bool hold;
    bool waits;  /* the caller waits out a delay by itself */
    bool steers; /* of a health route: the caller sends mail elsewhere on a 503 */
    Address address;
    uint64_t size;
    uint64_t recipients;
    char from[HTTP_VALUE_SIZE];
    char login[HTTP_VALUE_SIZE];
} HttpQuery;

/* A value that is missing, malformed or too long counts as not known. Of a name that is repeated,
   the first counts. A plus sign stays one, since addresses have them. */
void http_query_parse(Span text, HttpQuery *query);

enum { HTTP_FILES_SIZE = 8 * 1024 };
/* The value of `files`, by the same rules. It is left in `buffer`. */
Span http_query_files(Span text, char buffer[static HTTP_FILES_SIZE]);
