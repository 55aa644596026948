/* Real readings. Any of these can block for as long as a disk or a network does. */
#pragma once

#include "monitor/probes/processes.h"
#include "monitor/rules/spool.h"
#include "monitor/rules/volumes.h"
#include "monitor/senders/tally.h"

/* Each adds to `note` why a reading failed, is absent or is in doubt. */

Reading probe_disk(const char *path, Text *note);
/* Adds the root of the volume that holds the path, such as "D:", or failing that the path. */
void probe_volume(const char *path, Text *root);
/* The same root, with the volume's serial number. */
void probe_volume_identity(const char *path, Volume *volume);

/* `size` receives the physical memory in bytes. */
Reading probe_memory_load(uint64_t *size, Text *note);

/* Room for the system's list of processes, kept between readings. All zeros at first. */
typedef struct {
    Processes all;
    unsigned skips;  /* readings still to be taken without the list */
    HANDLE examined; /* the id of the process that the next is of */
    uint64_t address_space;
} ProcessList;

typedef enum { IF_NONE_ABSENT, IF_NONE_SELF } IfNoProcess;

/* Sums the private bytes of all processes of that name, given with or without ".exe". The size
   is the address space, if there is one such process and it is 32-bit; else 0. */
Reading probe_private_bytes(ProcessList *list, const char *name, IfNoProcess if_none, Text *note);
/* Adds the five programs with the most private bytes, as "a.exe (2 GB), b.exe (1 GB)". */
void probe_largest_processes(ProcessList *list, Text *text);
void process_list_free(ProcessList *list);

/* An open performance counter, kept between readings. All zeros at first. */
typedef struct {
    void *query;
    void *counter;
} Counter;

/* `path` is in English, whatever the language of Windows. */
Reading probe_counter(Counter *counter, const char *path, Text *note);
void counter_close(Counter *counter);

/* How far a count has come. Another thread may read it meanwhile. */
typedef struct {
    _Atomic uint64_t files; /* found by this count */
    _Atomic uint64_t steps; /* grows for as long as the folder answers */
    Tally *tally;           /* is told of each file; or NULL */
    uint64_t oldest;        /* once the count is over: when the oldest came, in Unix ms, or 0 */
} SpoolProgress;

/* Counts the files in a folder that pass the filter, up to `most`. */
Reading probe_spool(const char *folder, const SpoolFilter *filter, uint64_t most,
                    SpoolProgress *progress, Text *note);
