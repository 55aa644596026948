/* The volumes and the files on them. Every volume has the same folders, at its root. */
#pragma once

#include "tests/world/world.h"

typedef enum {
    FOLDER_DATA,
    FOLDER_LOGS,
    FOLDER_BACKUPS,
    FOLDER_QUEUE,
    FOLDER_DATABASE_LOGS,
    FOLDER_DUMPS,
    FOLDER_COUNT
} FolderKind;
extern const char *const folder_names[FOLDER_COUNT];

enum { FILES_MOST = 256, ZIPPED_PER_MS = 100 * 1024 };

typedef struct {
    char name[32];
    uint64_t bytes;
    uint64_t made;       /* by the wall clock of the time */
    uint64_t stamp;      /* the later of that and its last write */
    uint64_t written_at; /* in true time */
    unsigned shrinks;    /* how many times smaller its ZIP is; 1 if it is not worth making */
} File;

typedef struct {
    char path[32];
    uint64_t held, written; /* bytes now, and ever */
    size_t count;
    File files[FILES_MOST];
} Folder;

typedef struct {
    char root[3];
    uint64_t size, used;
    uint64_t freed_by_keeper;
    uint64_t written; /* ever, by others than the keeper */
    /* What the service was last given of it: at an interval, and between two. */
    uint64_t used_when_read, used_when_read_early;
    Folder folders[FOLDER_COUNT];
} Disk;

extern Disk disks[VOLUMES];

void disks_make(void);
/* Each takes a path, and gives NULL if there is none. */
Disk *disk_of(const char *path);
Folder *folder_at(const char *path);
File *folder_find(Folder *folder, const char *name);

/* Adds to a file, or makes it, as far as there is room. Returns how much that was. */
uint64_t disk_write(Disk *disk, FolderKind kind, const char *name, uint64_t bytes);
/* Adds to a log's ZIP, or makes that, with the log's dates and before it. False without room. */
bool disk_write_zip(Disk *disk, Folder *folder, const char *log, uint64_t bytes);
/* NULL if that log has none. */
File *folder_find_zip(Folder *folder, const char *log);
void disk_remove(Disk *disk, Folder *folder, File *file);
void disk_empty(Disk *disk, FolderKind kind);
/* The name of the log of the day that has that true time. */
Phrase log_name(uint64_t at);
