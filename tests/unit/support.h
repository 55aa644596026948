/* Configs without files, and repeatable random numbers, for tests, fuzzers and evaluations. */
#pragma once

#include "config/base/address.h"
#include "service/link/link.h"

#define MEMORY_FOLDER "C:\\bp\\"
#define MEMORY_CONFIG MEMORY_FOLDER "main.config"

/* Reads what files_put was given. Knows code page 1252, one character of code page 950 (A4 A4),
   and the variable %ROOT%, which is "R:\root". */
extern const ConfigIo memory_io;

/* Adds or replaces a file. The path and the bytes are borrowed until files_clear. */
void files_put(const char *path, Span bytes);
/* Makes reading the path give `result`. */
void files_fail(const char *path, FileResult result);
void files_clear(void);

/* Makes `bytes` the file MEMORY_CONFIG for one load. The caller frees the result. */
Plan *plan_from_bytes(Span bytes);
/* Likewise from "Key=value|Key=value". The first pair is on line 1, the second on line 2. */
Plan *plan_from_pairs(const char *pairs);

/* Where each resource is in the plan of a config that sets no Rules. */
enum {
    DATABASE_DISK,
    LOG_DISK,
    VERSION_BUCKETS,
    PRIVATE_BYTES,
    PHYSICAL_MEMORY,
    BATCH_POINT,
    SUBMISSION_QUEUE,
    USUAL_COUNT,
    USUAL_DISKS = LOG_DISK + 1
};

/* What a front end needs of the core. Faults and overrides are only stored, and reloads counted. */
typedef struct {
    CoreLink link;
    Snapshot snapshot;
    Ledger ledger;
    CountReports reports;
    KnownVolumes volumes;
    unsigned reloads;
    unsigned alert_tests;
} StandInCore;

/* The caller frees its ledger. Every stand-in has the same tally, which is large; it starts empty.
 */
void stand_in_start(StandInCore *core, const Plan *plan);

void endpoint_format(Text *text, const Endpoint *endpoint);

/* SplitMix64. Any value is a good seed. */
typedef struct {
    uint64_t state;
} Random;

uint64_t random_next(Random *generator);
/* From `least` to `most`, both included. */
uint64_t random_between(Random *generator, uint64_t least, uint64_t most);
bool random_one_in(Random *generator, uint64_t count);
