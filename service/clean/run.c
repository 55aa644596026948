#include "service/clean/run.h"

#include "config/win32/folder.h"
#include "monitor/rules/activity.h"
#include "service/clean/keeper_folder.h"
#include "service/clean/move.h"
#include "service/clean/removals.h"
#include "service/clean/scan.h"

#include <winternl.h>

enum { PROGRESS_EVERY_MS = 250 };

typedef struct {
    CleanPlan *plan;
    bool is_preview;
    Removals removals;
} Run;

/* The name, and so the kind, is the plan's if the path is. */
static Fate check_handle(HANDLE handle, const CleanFile *file)
{
    FILE_BASIC_INFO basic;
    FILE_STANDARD_INFO standard;
    FILE_INTERNAL_INFORMATION internal;
    IO_STATUS_BLOCK io;
    /* GetFileInformationByHandle gives all three, but asks for the volume's serial number too. */
    if (!GetFileInformationByHandleEx(handle, FileBasicInfo, &basic, sizeof basic) ||
        !GetFileInformationByHandleEx(handle, FileStandardInfo, &standard, sizeof standard) ||
        NtQueryInformationFile(handle, &io, &internal, sizeof internal, FileInternalInformation))
        return FATE_CHANGED;
    if (standard.NumberOfLinks > 1 || basic.FileAttributes & FILE_ATTRIBUTE_REPARSE_POINT ||
        !handle_is_at(handle, file->path))
        return FATE_LINK;
    const uint64_t id = (uint64_t)internal.IndexNumber.QuadPart;
    const uint64_t time = max_u64(large_time_to_unix_ms(basic.CreationTime),
                                  large_time_to_unix_ms(basic.LastWriteTime));
    return (file->id != 0 && id != file->id) || time > file->time ? FATE_CHANGED : FATE_GOES;
}

static Fate remove_file(Run *run, CleanTarget *target, const CleanFile *file, DWORD *error)
{
    /* Sharing nothing fails if any program has it open, and keeps all from opening it meanwhile. */
    HANDLE handle =
        CreateFileW(wide_literal(file->path).text,
                    DELETE | FILE_READ_ATTRIBUTES | (target->destination ? GENERIC_READ : 0), 0,
                    NULL, OPEN_EXISTING, FILE_FLAG_OPEN_REPARSE_POINT, NULL);
    if (handle == INVALID_HANDLE_VALUE) {
        *error = GetLastError();
        return *error == ERROR_SHARING_VIOLATION                                  ? FATE_IN_USE
               : *error == ERROR_FILE_NOT_FOUND || *error == ERROR_PATH_NOT_FOUND ? FATE_CHANGED
                                                                                  : FATE_FAILED;
    }
    Path path;
    Text went = TEXT_ON(path.text);
    Fate fate = check_handle(handle, file);
    if (fate == FATE_GOES && target->destination)
        fate = move_copy(target, file, handle, run->is_preview, &went, error);
    if (fate == FATE_GOES && !run->is_preview &&
        !SetFileInformationByHandle(handle, FileDispositionInfo, &(FILE_DISPOSITION_INFO){TRUE},
                                    sizeof(FILE_DISPOSITION_INFO))) {
        *error = GetLastError();
        fate = FATE_FAILED;
    }
    CloseHandle(handle);
    if (fate == FATE_GOES && !run->is_preview)
        removals_add(&run->removals, file, target->rule.name, went.data);
    return fate;
}

/* A file younger than Keep goes only while its volume needs the room. Sizes say when to measure. */
static bool is_needed(const Run *run, const CleanTarget *target, const CleanFile *file)
{
    CleanVolume *volume = target->volume;
    if (!volume->needs_room || excess_u64(run->plan->now, file->time) > target->rule.keep_ms)
        return true;
    return volume->used > clean_volume_goal(volume);
}

static void deal_with(Run *run, CleanFile *file)
{
    CleanTarget *target = &run->plan->targets[file->target];
    CleanVolume *volume = target->volume;
    DWORD error = ERROR_SUCCESS;
    file->fate =
        is_needed(run, target, file) ? remove_file(run, target, file, &error) : FATE_NOT_NEEDED;
    clean_target_count(target, file);
    if (file->fate == FATE_GOES) {
        volume->used = excess_u64(volume->used, file->bytes);
        if (volume->needs_room && !run->is_preview && volume->used <= clean_volume_goal(volume))
            volume_measure(volume);
    } else if (file->fate >= FATE_NAME_TAKEN) {
        char buffer[NOTE_SIZE];
        Text cause = TEXT_ON(buffer);
        if (file->fate == FATE_FAILED) {
            text_add(&cause, ": ");
            text_add_error(&cause, error);
        }
        clean_target_fail(target, "%s: %s%s", file->path, fate_table[file->fate].words, cause.data);
    }
}

void clean_run(CleanPlan *plan, bool is_preview, CleanProgress *progress, Text *why)
{
    Run run = {.plan = plan, .is_preview = is_preview};
    uint64_t progress_due = 0;
    for (size_t i = 0; i < plan->count && (is_preview || removals_are_ready(&run.removals)); i++) {
        if (progress && GetTickCount64() >= progress_due) {
            if (!progress(i, plan->count))
                break;
            progress_due = GetTickCount64() + PROGRESS_EVERY_MS;
        }
        deal_with(&run, &plan->files[i]);
    }
    const DWORD error =
        run.removals.unwritten.data ? removals_close(&run.removals) : run.removals.error;
    if (error) {
        text_format(why,
                    "%sCleaning stopped, since %s cannot be written: ", why->size > 0 ? " " : "",
                    keeper_path(REMOVALS_FILE_NAME).text);
        text_add_error(why, error);
    }
    for (size_t i = 0; !is_preview && i < plan->volume_count; i++)
        volume_measure(&plan->volumes[i]);
}
