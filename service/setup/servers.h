/* The mail servers that set-up knows: how to find each, and how to connect it. */
#pragma once

#include "config/config.h"

typedef enum {
    PLACE_HOME, /* where the server is installed */
    PLACE_QUEUE,
    PLACE_DATABASE,
    PLACE_TEMP,
    PLACE_LOGS,
    PLACE_SCRIPTS,
    PLACE_BASE, /* a config of its own that ours can build on; the only place that is a file */
    PLACE_COUNT
} Place;

typedef enum {
    FOUND_AS_EXCHANGE,
    FOUND_IN_REGISTRY, /* a value of `key` names its home */
    FOUND_AS_SERVICE,  /* `key` exists, and so does its usual queue */
    FOUND_BY_MARKER,   /* the admin names a folder that has `marker`, or one directly inside it */
    FOUND_NEVER,       /* any other folder that the admin names */
} Finding;

typedef enum { FROM_NOWHERE, FROM_REGISTRY, FROM_INI, FROM_FILE } PathSource;

/* Where a server says that one of its places is. */
typedef struct {
    PathSource source;
    const char *name;  /* a value of `key`, a key of `ini_section`, or a file of one line */
    const char *usual; /* under the home, for when it does not say; NULL if there is none */
} ServerPaths;

enum { STEPS_MOST = 6 };

typedef struct {
    const char *name;
    Finding finding;
    bool asks_by_http;
    const char *key;    /* under HKEY_LOCAL_MACHINE, in either view */
    const char *marker; /* this and all other files are under the home */
    const char *ini;
    const char *ini_section;
    ServerPaths places[PLACE_COUNT];
    const char *queue_kind; /* the id of the culprit that its queue is */
    const char *process;    /* NULL if no name is the server's alone */
    const char *spool; /* which of the queue's files are waiting mail; NULL if that is unknown */
    /* {home}, {scripts} and {product} stand for those folders. After a line feed comes what to
     * type. */
    const char *steps[STEPS_MOST];
} MailServer;

extern const MailServer mail_servers[];
extern const size_t mail_server_count;

/* NULL if there is none of that name, in any letter case. */
const MailServer *mail_server_find(Span name);

/* One server on this machine. */
typedef struct {
    const MailServer *server;
    const char *product; /* its name, with the version where that matters */
    const char *rules;
    char places[PLACE_COUNT][PATH_SIZE]; /* absolute, and they exist; "" for any other */
    bool is_running;                     /* its process is */
} Installation;

/* Adds a step with its folders filled in. `product_folder` is where BackPressure is installed. */
void mail_server_step(const Installation *found, const char *step, Span product_folder, Text *text);
