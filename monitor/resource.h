/* What is measured, who sends mail, and what can be asked of the mail server. */
#pragma once

#include "config/config.h"

typedef enum { LEVEL_NORMAL, LEVEL_MEDIUM, LEVEL_HIGH, LEVEL_COUNT } Level;

typedef enum {
    DATABASE_DISK,
    LOG_DISK,
    VERSION_BUCKETS,
    PRIVATE_BYTES,
    PHYSICAL_MEMORY,
    BATCH_POINT,
    SUBMISSION_QUEUE,
    RESOURCE_COUNT,
    NO_RESOURCE = RESOURCE_COUNT
} Resource;

/* The disks come first. */
#define DISK_COUNT (LOG_DISK + 1)

/* Counts are the resources that tarpit. */
typedef enum { KIND_DISK, KIND_MEMORY, KIND_COUNT } ResourceKind;

typedef struct {
    const char *name;
    const char *label; /* Exchange's wording in events, which admins' scripts match */
    ResourceKind kind;
    Key thresholds[MARK_COUNT]; /* NO_KEY where one is always derived */
    Key depth;                  /* NO_KEY if it refuses at once */
} ResourceInfo;

typedef enum {
    SOURCE_INTERNET,
    SOURCE_EXCHANGE,
    SOURCE_PICKUP,
    SOURCE_REPLAY,
    SOURCE_STORE,
    SOURCE_COUNT,
    NO_SOURCE = SOURCE_COUNT
} Source;

typedef struct {
    const char *name;
    const char *component; /* Exchange's wording */
    Level refused_at;
    bool is_smtp; /* only SMTP has a MAIL FROM to delay */
} SourceInfo;

typedef enum { COLLECT_GARBAGE, FLUSH_DNS_CACHE, DEHYDRATE, ACTION_COUNT } Action;

extern const char *const level_names[LEVEL_COUNT];
extern const char *const action_names[ACTION_COUNT];
extern const ResourceInfo resources[RESOURCE_COUNT];
extern const SourceInfo sources[SOURCE_COUNT];

Resource resource_find(Span name);
Source source_find(Span name);
/* The folder whose volume a disk resource measures. */
const char *disk_path(const Config *config, Resource disk);

typedef enum {
    READING_ABSENT, /* nothing to measure, which is no fault */
    READING_FAILED,
    READING_TAKEN,
} ReadingState;

/* `amount` of `size`: bytes used of a volume, private bytes of physical memory, memory load of
   100, or a count with no size. */
typedef struct {
    ReadingState state;
    uint64_t amount;
    uint64_t size;
} Reading;

/* Combines two sources of one count: the greater value, else a failure, else nothing. */
Reading reading_greater(Reading a, Reading b);
