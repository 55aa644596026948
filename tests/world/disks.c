#include "tests/world/disks.h"

#include <assert.h>
#include <inttypes.h>
#include <string.h>

enum { OLD_LOG_DAYS = 32 };

const char *const folder_names[FOLDER_COUNT] = {"Data",  "AppLogs",      "Backups",
                                                "Queue", "DatabaseLogs", "Dumps"};
Disk disks[VOLUMES];

Disk *disk_of(const char *path)
{
    return *path >= 'C' && *path < 'C' + VOLUMES && path[1] == ':' ? &disks[*path - 'C'] : NULL;
}

Folder *folder_at(const char *path)
{
    Disk *disk = disk_of(path);
    for (size_t i = 0; disk && i < FOLDER_COUNT; i++)
        if (strcmp(disk->folders[i].path, path) == 0)
            return &disk->folders[i];
    return NULL;
}

File *folder_find(Folder *folder, const char *name)
{
    for (size_t i = folder->count; i-- > 0;)
        if (strcmp(folder->files[i].name, name) == 0)
            return &folder->files[i];
    return NULL;
}

static unsigned shrinking_of(const Disk *disk, uint64_t at)
{
    Dice dice = {at / DAY * VOLUMES + (uint64_t)(disk - disks) + disk->size};
    return chance(&dice, 12) ? 1 : (unsigned)roll(&dice, 5, 15);
}

static uint64_t write_at(Disk *disk, FolderKind kind, const char *name, uint64_t bytes, uint64_t at)
{
    Folder *folder = &disk->folders[kind];
    const uint64_t room = disk->size - disk->used;
    bytes = min_u64(bytes, excess_u64(room, world.scenario.volumes[disk - disks].last_free));
    if (bytes == 0)
        return 0;
    File *file = folder_find(folder, name);
    if (!file) {
        assert(folder->count < FILES_MOST);
        file = &folder->files[folder->count++];
        *file = (File){.shrinks = shrinking_of(disk, at)};
        snprintf(file->name, sizeof file->name, "%s", name);
    }
    file->bytes += bytes;
    file->written_at = at;
    file->made = file->made > 0 ? file->made : at + world.wall_ahead;
    file->stamp = max_u64(file->made, at + world.wall_ahead);
    folder->held += bytes;
    folder->written += bytes;
    disk->used += bytes;
    disk->written += bytes;
    return bytes;
}

uint64_t disk_write(Disk *disk, FolderKind kind, const char *name, uint64_t bytes)
{
    return write_at(disk, kind, name, bytes, world.now);
}

File *folder_find_zip(Folder *folder, const char *log)
{
    char name[WORD_SIZE];
    snprintf(name, sizeof name, "%s.zip", log);
    return folder_find(folder, name);
}

bool disk_write_zip(Disk *disk, Folder *folder, const char *log, uint64_t bytes)
{
    File *zip = folder_find_zip(folder, log);
    if (bytes > disk->size - disk->used)
        return false;
    if (!zip) {
        assert(folder->count < FILES_MOST);
        zip = folder_find(folder, log);
        memmove(zip + 1, zip, (size_t)(folder->files + folder->count++ - zip) * sizeof *zip);
        snprintf(zip->name, sizeof zip->name, "%s.zip", log);
        zip->bytes = 0;
        zip->shrinks = 1;
    }
    zip->bytes += bytes;
    folder->held += bytes;
    folder->written += bytes;
    disk->used += bytes;
    return true;
}

void disk_remove(Disk *disk, Folder *folder, File *file)
{
    folder->held -= file->bytes;
    disk->used -= file->bytes;
    folder->count--;
    memmove(file, file + 1, (size_t)(folder->files + folder->count - file) * sizeof *file);
}

void disk_empty(Disk *disk, FolderKind kind)
{
    Folder *folder = &disk->folders[kind];
    while (folder->count > 0)
        disk_remove(disk, folder, &folder->files[folder->count - 1]);
}

Phrase log_name(uint64_t at)
{
    Phrase name;
    snprintf(name.text, sizeof name.text, "app-day%" PRIu64 ".log", at / DAY);
    return name;
}

/* A third of what a volume holds is old logs. Among them is a file that no rule names. */
void disks_make(void)
{
    for (Disk *disk = disks; disk < disks + VOLUMES; disk++) {
        const uint64_t used = world.scenario.volumes[disk - disks].used;
        snprintf(disk->root, sizeof disk->root, "%c:", (char)('C' + (disk - disks)));
        disk->size = world.scenario.volumes[disk - disks].size;
        for (size_t i = 0; i < FOLDER_COUNT; i++)
            snprintf(disk->folders[i].path, sizeof disk->folders[i].path, "%c:\\%s", *disk->root,
                     folder_names[i]);
        write_at(disk, FOLDER_LOGS, "audit.csv", MB, world.now - 300 * DAY);
        for (uint64_t at = world.now - OLD_LOG_DAYS * DAY - SECOND; at < world.now; at += DAY)
            write_at(disk, FOLDER_LOGS, log_name(at).text, used / 3 / OLD_LOG_DAYS, at);
        write_at(disk, FOLDER_DATA, "data.bin", excess_u64(used, disk->used),
                 world.now - 300 * DAY);
    }
}
