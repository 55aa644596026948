/* The table of keys, from keys.def. */
#pragma once

#include "config/text.h"

#define NO_LIMIT ((uint64_t)INT64_MAX)

typedef enum {
#define KEY(name, type, fallback, least, most, help) KEY_##name,
#include "config/keys.def"
#undef KEY
    KEY_COUNT,
    NO_KEY = KEY_COUNT
} Key;

typedef enum {
    TYPE_BOOL,
    TYPE_COUNT,
    TYPE_PERCENT,
    TYPE_PERCENT_OR_0,
    TYPE_SIZE,
    TYPE_TIME,
    TYPE_ROUNDING,
    TYPE_FORWARDING,
    TYPE_TEXT,
    TYPE_PATH,
    TYPE_LIST,
    TYPE_DOMAINS,
    TYPE_ENDPOINT,
    TYPE_ENDPOINTS,
    TYPE_NETWORKS,
} KeyType;

typedef enum { THRESHOLDS_DOWN, THRESHOLDS_NEAREST } ThresholdRounding;
typedef enum { FORWARD_UNSET, FORWARD_PROXY, FORWARD_XCLIENT, FORWARD_NONE } Forwarding;

typedef struct {
    const char *name;
    KeyType type;
    const char *fallback;
    uint64_t least;
    uint64_t most;
    const char *help;
} KeyInfo;

extern const KeyInfo keys[KEY_COUNT];

/* The key of that name in any letter case, or NO_KEY. */
Key key_find(Span name);
/* The nearest key within two edits of the name, or NO_KEY. */
Key key_resembling(Span name);

/* A resource's three thresholds. */
typedef enum { MARK_NORMAL, MARK_MEDIUM, MARK_HIGH, MARK_COUNT } Mark;

/* The keys prefix{Normal,Medium,High}Threshold, in the order of Mark. */
#define THRESHOLD_KEYS(prefix)                                                                     \
    {                                                                                              \
        KEY_##prefix##NormalThreshold, KEY_##prefix##MediumThreshold, KEY_##prefix##HighThreshold  \
    }
