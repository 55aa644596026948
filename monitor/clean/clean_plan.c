#include "monitor/clean/clean_plan.h"

#include "config/base/path.h"
#include "monitor/clean/names.h"

#include <stdlib.h>
#include <string.h>

const FateInfo fate_table[FATE_COUNT] = {
    [FATE_GOES] = {"goes", ""},
    [FATE_OTHER_NAME] = {"other_name", "not of this kind"},
    [FATE_OTHER_RULE] = {"other_rule", "under another rule"},
    [FATE_NEVER] = {"never", "mail, database files, tracking logs or dumps, which never go"},
    [FATE_DATABASE_FOLDER] = {"database_folder", "beside a database"},
    [FATE_YOUNG] = {"young", "too young"},
    [FATE_NEWEST] = {"newest", "the newest in its folder"},
    [FATE_NOT_NEEDED] = {"not_needed", "younger than Keep, and there is room"},
    [FATE_READ_ONLY] = {"read_only", "read-only"},
    [FATE_LINK] = {"link", "a link, or with several names"},
    [FATE_IN_USE] = {"in_use", "in use"},
    [FATE_CHANGED] = {"changed", "changed since it was listed"},
    [FATE_NAME_TAKEN] = {"name_taken", "not moved, since another file has its name there"},
    [FATE_NO_ROOM] = {"no_room", "not moved, since that would leave too little room there"},
    [FATE_FAILED] = {"failed", "could not be removed"},
};

bool clean_plan_add_target(CleanPlan *plan, const CleanRule *rule, Span folder)
{
    for (const CleanTarget *it = plan->targets; it && it < plan->targets + plan->target_count; it++)
        if (it->rule.name == rule->name && path_is_same(span_of(it->folder), folder))
            return true;
    CleanTarget *targets = realloc(plan->targets, (plan->target_count + 1) * sizeof *targets);
    if (!targets)
        return false;
    plan->targets = targets;
    CleanTarget *target = &targets[plan->target_count++];
    *target = (CleanTarget){.rule = *rule};
    Text path = TEXT_ON(target->folder);
    text_add_span(&path, path_trim(folder));
    return true;
}

bool clean_plan_add_file(CleanPlan *plan, Span folder, Span name, CleanFile file)
{
    if (plan->count == plan->capacity) {
        const size_t capacity = max_u64(2 * plan->capacity, 256);
        CleanFile *files = realloc(plan->files, capacity * sizeof *files);
        if (!files)
            return false;
        plan->files = files;
        plan->capacity = capacity;
    }
    const size_t size = folder.size + name.size + 2;
    file.path = malloc(size);
    if (!file.path)
        return false;
    Text path = text_on(file.path, size);
    text_add_span(&path, folder);
    text_add(&path, "\\");
    text_add_span(&path, name);
    plan->files[plan->count++] = file;
    return true;
}

static Span name_of(const CleanFile *file, Span folder)
{
    return span_of(file->path + folder.size + 1);
}

static bool is_set(const CleanRule *rule)
{
    return rule->keep_ms > 0 || *rule->move_to || *rule->path;
}

/* Of two rules for one file, one that the admin set wins; then the one that moves it; then the one
   that keeps it longer. */
static bool outranks(const CleanTarget *a, const CleanTarget *b)
{
    if (is_set(&a->rule) != is_set(&b->rule))
        return is_set(&a->rule);
    if (!*a->rule.move_to != !*b->rule.move_to)
        return *a->rule.move_to;
    if (a->rule.keep_ms != b->rule.keep_ms)
        return a->rule.keep_ms > b->rule.keep_ms;
    return a->rule.least_ms != b->rule.least_ms ? a->rule.least_ms > b->rule.least_ms : a < b;
}

static bool is_anothers(const CleanPlan *plan, const CleanTarget *target, Span folder, Span name)
{
    for (const CleanTarget *it = plan->targets; it < plan->targets + plan->target_count; it++)
        if (it != target && outranks(it, target) &&
            (it->rule.has_subfolders ? path_is_within(folder, span_of(it->folder))
                                     : path_is_same(folder, span_of(it->folder))) &&
            name_matches(name, it->rule.names))
            return true;
    return false;
}

static Fate fate_by_name(const CleanPlan *plan, const CleanFile *file, Span folder)
{
    const CleanTarget *target = &plan->targets[file->target];
    const Span name = name_of(file, folder);
    return !name_matches(name, target->rule.names)   ? FATE_OTHER_NAME
           : name_never_goes(name)                   ? FATE_NEVER
           : is_anothers(plan, target, folder, name) ? FATE_OTHER_RULE
                                                     : file->fate;
}

static int by_age(const void *a, const void *b)
{
    const CleanFile *first = a, *second = b;
    return first->time != second->time ? (first->time > second->time ? 1 : -1)
                                       : strcmp(first->path, second->path);
}

bool clean_plan_judge_folder(CleanPlan *plan, size_t first, Span folder)
{
    if (first == plan->count)
        return true;
    CleanFile *const begin = plan->files + first, *const end = plan->files + plan->count;
    CleanTarget *target = &plan->targets[begin->target];
    bool has_database = false;
    /* The newest of the kind, which is likely the one that is still written. */
    size_t newest = SIZE_MAX;
    for (CleanFile *file = begin; file < end; file++) {
        has_database |= name_marks_database(name_of(file, folder));
        file->fate = fate_by_name(plan, file, folder);
        if (file->fate == FATE_GOES && (newest == SIZE_MAX || by_age(file, begin + newest) > 0))
            newest = (size_t)(file - begin);
    }
    plan->count = first;
    for (CleanFile *file = begin; file < end; file++) {
        if (has_database)
            file->fate = FATE_DATABASE_FOLDER;
        else if (file->fate == FATE_GOES &&
                 excess_u64(plan->now, file->time) <= max_u64(target->age_ms, CLEAN_AGE_LEAST))
            file->fate = FATE_YOUNG;
        else if ((size_t)(file - begin) == newest)
            file->fate = FATE_NEWEST;
        if (file->fate == FATE_GOES) {
            plan->files[plan->count++] = *file;
        } else {
            clean_target_count(target, file);
            free(file->path);
        }
    }
    if (has_database)
        clean_target_note(target, folder, "it holds a database or a checkpoint");
    return !has_database;
}

void clean_plan_sort(CleanPlan *plan)
{
    if (plan->count > 0)
        qsort(plan->files, plan->count, sizeof *plan->files, by_age);
}

void clean_plan_free(CleanPlan *plan)
{
    for (size_t i = 0; i < plan->count; i++)
        free(plan->files[i].path);
    free(plan->files);
    free(plan->targets);
    memset(plan, 0, sizeof *plan);
}

void clean_target_count(CleanTarget *target, const CleanFile *file)
{
    target->fates[file->fate].files++;
    target->fates[file->fate].bytes += file->bytes;
}

void clean_target_note(CleanTarget *target, Span folder, const char *why)
{
    Text notes = {target->notes, sizeof target->notes, strlen(target->notes), false};
    text_add_line(&notes, folder, PATH_SIZE);
    text_format(&notes, " is left whole: %s.\n", why);
    text_mark_cut(&notes, "... and more.\n");
}

void clean_target_fail(CleanTarget *target, const char *format, ...)
{
    if (*target->problem)
        return;
    char buffer[CLEAN_NOTES_SIZE];
    Text raw = TEXT_ON(buffer), problem = TEXT_ON(target->problem);
    va_list arguments;
    va_start(arguments, format);
    text_vformat(&raw, format, arguments);
    va_end(arguments);
    text_add_line(&problem, span_of(buffer), CLEAN_NOTES_SIZE);
}

const char *clean_rule_label(const CleanRule *rule)
{
    return rule->kind ? rule->kind->name : rule->name;
}

uint64_t clean_volume_goal(const CleanVolume *volume)
{
    return excess_u64(volume->normal,
                      max_u64(excess_u64(volume->medium, volume->normal), volume->size / 100));
}
