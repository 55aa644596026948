#include "service/clean/scan.h"

#include "config/base/path.h"
#include "config/win32/folder.h"
#include "monitor/rules/activity.h"
#include "service/clean/trust.h"

#include <stdlib.h>
#include <string.h>

typedef struct Waiting {
    struct Waiting *next;
    char path[];
} Waiting;

typedef struct {
    CleanPlan *plan;
    CleanTarget *target;
    const char *within;
    Span folder; /* being read */
    Waiting *waiting;
    bool has_memory;
} Scan;

bool handle_is_at(HANDLE handle, const char *path)
{
    Path found;
    Text text = TEXT_ON(found.text);
    return handle_add_path(handle, &text) &&
           CompareStringOrdinal(wide(found.text).text, -1, wide(path).text, -1, TRUE) == CSTR_EQUAL;
}

static void fail_with(CleanTarget *target, const char *path, const char *what, DWORD error)
{
    char buffer[NOTE_SIZE];
    Text cause = TEXT_ON(buffer);
    text_add_error(&cause, error);
    clean_target_fail(target, "%s %s: %s", path, what, cause.data);
}

static void wait_for(Scan *scan, Span folder, Span name)
{
    const size_t size = folder.size + name.size + 2;
    Waiting *waiting = malloc(sizeof *waiting + size);
    scan->has_memory &= waiting != NULL;
    if (!waiting)
        return;
    Text path = text_on(waiting->path, size);
    text_format(&path, "%.*s%s%.*s", SPAN_ARGS(folder), name.size > 0 ? "\\" : "", SPAN_ARGS(name));
    waiting->next = scan->waiting;
    scan->waiting = waiting;
}

/* A mount point's final path can be the one that it was opened by, so only its attribute shows it.
 */
static void note_link(const Scan *scan, Span name)
{
    Path path;
    Text text = TEXT_ON(path.text);
    text_format(&text, "%.*s\\%.*s", SPAN_ARGS(scan->folder), SPAN_ARGS(name));
    clean_target_note(scan->target, span_of(path.text), "it is a link or a mount point");
}

static bool take_entry(void *context, const FILE_ID_BOTH_DIR_INFO *entry, Span name)
{
    Scan *scan = context;
    const DWORD attributes = entry->FileAttributes;
    if (attributes & FILE_ATTRIBUTE_DIRECTORY) {
        if (scan->target->rule.has_subfolders && attributes & FILE_ATTRIBUTE_REPARSE_POINT)
            note_link(scan, name);
        else if (scan->target->rule.has_subfolders)
            wait_for(scan, scan->folder, name);
        return scan->has_memory;
    }
    const CleanFile file = {.target = (size_t)(scan->target - scan->plan->targets),
                            .time = max_u64(large_time_to_unix_ms(entry->CreationTime),
                                            large_time_to_unix_ms(entry->LastWriteTime)),
                            .bytes = (uint64_t)entry->AllocationSize.QuadPart,
                            .id = (uint64_t)entry->FileId.QuadPart,
                            .fate = attributes & FILE_ATTRIBUTE_REPARSE_POINT ? FATE_LINK
                                    : attributes & FILE_ATTRIBUTE_READONLY    ? FATE_READ_ONLY
                                                                              : FATE_GOES};
    scan->has_memory &= clean_plan_add_file(scan->plan, scan->folder, name, file);
    return scan->has_memory;
}

static const char *reason_to_leave(const Scan *scan, HANDLE handle, const char *path)
{
    const Culprit *kind = culprit_of_path(span_of(path));
    if (!handle_is_at(handle, path))
        return "it is a link, or lies behind one";
    if (kind &&
        (kind->care == CARE_MAIL || (kind->care == CARE_NO_RULE && !scan->target->rule.kind)))
        return kind->care == CARE_MAIL ? "it holds mail" : "its kind only gets advice";
    return trust_users_can_write(handle)
               ? "ordinary users can write there; take that right away with icacls"
               : NULL;
}

static void drop_files(CleanPlan *plan, size_t first)
{
    while (plan->count > first)
        free(plan->files[--plan->count].path);
}

/* False if what is below the folder must be left. */
static bool read_open(Scan *scan, HANDLE handle, const char *path)
{
    const char *reason = reason_to_leave(scan, handle, path);
    const size_t first = scan->plan->count;
    scan->folder = span_of(path);
    if (reason && strcmp(path, scan->target->folder) == 0)
        clean_target_fail(scan->target, "%s is left whole: %s", path, reason);
    else if (reason)
        clean_target_note(scan->target, scan->folder, reason);
    if (reason)
        return false;
    const DWORD error = folder_list(handle, take_entry, scan);
    if (error)
        fail_with(scan->target, path, "cannot be read", error);
    /* What was not listed may be a database. */
    if (error || !scan->has_memory) {
        drop_files(scan->plan, first);
        return false;
    }
    const bool is_asked = !*scan->within || path_is_within(scan->folder, span_of(scan->within));
    FileTally fates[FATE_COUNT];
    memcpy(fates, scan->target->fates, sizeof fates);
    const bool goes_on = clean_plan_judge_folder(scan->plan, first, scan->folder);
    if (!is_asked) {
        drop_files(scan->plan, first);
        memcpy(scan->target->fates, fates, sizeof fates);
    }
    return goes_on;
}

static void read_folder(Scan *scan, const char *path)
{
    const Waiting *before = scan->waiting;
    HANDLE handle = CreateFileW(wide_literal(path).text, FILE_LIST_DIRECTORY | READ_CONTROL,
                                FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE, NULL,
                                OPEN_EXISTING, FILE_FLAG_BACKUP_SEMANTICS, NULL);
    if (handle == INVALID_HANDLE_VALUE) {
        fail_with(scan->target, path, "cannot be read", GetLastError());
        return;
    }
    const bool goes_on = read_open(scan, handle, path);
    CloseHandle(handle);
    while (!goes_on && scan->waiting != before) {
        Waiting *below = scan->waiting;
        scan->waiting = below->next;
        free(below);
    }
}

static const char *fault_of(const Config *config, const CleanTarget *target, const MailPlaces *mail)
{
    const Span folder = span_of(target->folder);
    const char *fault = target->rule.kind ? NULL : clean_path_fault(config, folder);
    for (size_t i = 0; !fault && target->rule.has_subfolders && i < mail->count; i++)
        if (clean_path_meets_mail(folder, span_of(mail->paths[i].text)))
            fault = "that holds a queue or a mailbox store, or lies in one";
    return fault;
}

bool scan_targets(const Config *config, CleanPlan *plan, const char *within)
{
    static MailPlaces mail;
    locate_mail(config, &mail);
    Scan scan = {.plan = plan, .within = within, .has_memory = true};
    EACH_CHOSEN (target, plan) {
        const char *fault = fault_of(config, target, &mail);
        if (fault)
            clean_target_fail(target, "%s is left whole: %s", target->folder, fault);
        if (*target->problem)
            continue;
        scan.target = target;
        wait_for(&scan, span_of(target->folder), span_of(""));
        while (scan.waiting) {
            Waiting *next = scan.waiting;
            scan.waiting = next->next;
            read_folder(&scan, next->path);
            free(next);
        }
    }
    clean_plan_sort(plan);
    return scan.has_memory;
}

void scan_choose(CleanPlan *plan, const char *within, const char *only, uint64_t age_ms)
{
    for (CleanTarget *it = plan->targets; it < plan->targets + plan->target_count; it++) {
        const Span folder = span_of(it->folder), path = span_of(within);
        it->is_chosen = (!only || span_is(span_of(only), it->rule.name)) &&
                        (path.size == 0 || path_is_within(folder, path) ||
                         (it->rule.has_subfolders && path_is_within(path, folder)));
        it->age_ms = age_ms > 0             ? age_ms
                     : it->rule.keep_ms > 0 ? it->rule.keep_ms
                                            : CLEAN_AGE_USUAL;
    }
}

static void find_destination(const Plan *settings, CleanPlan *plan, CleanTarget *target)
{
    const char *folder = target->rule.move_to;
    const DWORD attributes = GetFileAttributesW(wide(folder).text);
    const DWORD error = attributes == INVALID_FILE_ATTRIBUTES   ? GetLastError()
                        : attributes & FILE_ATTRIBUTE_DIRECTORY ? ERROR_SUCCESS
                                                                : ERROR_DIRECTORY;
    target->destination = error ? NULL : locate_volume(settings, plan, folder);
    if (!target->destination)
        fail_with(target, folder, "is no folder to move to, so nothing is moved or deleted",
                  error ? error : ERROR_NOT_READY);
    else if (target->destination == target->volume)
        clean_target_fail(target, "%s is on the same volume as %s, so a move would free nothing",
                          folder, target->folder);
}

void scan_prepare(const Plan *settings, CleanPlan *plan)
{
    for (CleanTarget *target = plan->targets; target < plan->targets + plan->target_count;
         target++) {
        /* A short name, such as PROGRA~1, would look like a link. */
        Wide full;
        const DWORD length = GetLongPathNameW(wide(target->folder).text, full.text, PATH_SIZE);
        if (length > 0 && length < PATH_SIZE && strchr(target->folder, '~')) {
            Text folder = TEXT_ON(target->folder);
            text_add_wide(&folder, full.text);
        }
    }
    EACH_CHOSEN (target, plan) {
        target->volume = locate_volume(settings, plan, target->folder);
        if (!target->volume)
            clean_target_fail(target, "the volume of %s cannot be measured", target->folder);
        else if (*target->rule.move_to)
            find_destination(settings, plan, target);
    }
}
