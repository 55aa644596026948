#include "monitor/trace/perfmon_header.h"

#include "monitor/trace/perfmon_cells.h"

#include <inttypes.h>
#include <string.h>

enum { CANDIDATES_MOST = 60, NAME_SHOWN_MOST = 200 };

static const char *const disk_counters[PERFMON_PART_COUNT] = {"Free Megabytes", "% Free Space"};

/* \\HOST\Object(Instance)\Counter. An instance can hold backslashes; a counter's name cannot. */
typedef struct {
    size_t column;
    Span host;
    Span path; /* all that follows the host and its backslash */
    Span object, instance, name;
} Counter;

static Counter counter_of(Span text)
{
    Counter counter = {0};
    if (span_take(&text, "\\\\"))
        counter.host = span_cut(&text, "\\");
    else
        span_take(&text, "\\");
    counter.path = text;
    size_t name = text.size;
    while (name > 0 && text.data[name - 1] != '\\')
        name--;
    counter.name = span_skip(text, name);
    Span front = {text.data, excess_u64(name, 1)};
    counter.object = span_cut(&front, "(");
    counter.instance = (Span){front.data, excess_u64(front.size, 1)};
    return counter;
}

/* Skips the cells that are no counter, such as the collector set's description, and those of other
   hosts than the one named. */
static bool next_counter(const PerfmonLog *log, CsvCells *cells, Counter *counter)
{
    for (Span cell; csv_next_cell(cells, &cell);) {
        *counter = counter_of(cell);
        counter->column = cells->column;
        if (span_starts(cell, "\\") && counter->object.size > 0 &&
            (log->host.size == 0 || span_same(log->host, counter->host)))
            return true;
    }
    return false;
}

static bool is_of_free_space(const Counter *counter)
{
    return span_is(counter->object, "LogicalDisk") && !span_is(counter->instance, "_Total") &&
           span_index(counter->name, disk_counters, PERFMON_PART_COUNT) >= 0;
}

static bool holds_folder(Span volume, const char *folder)
{
    const size_t size = strlen(folder);
    return volume.size <= size && span_same(volume, (Span){folder, volume.size}) &&
           (folder[volume.size] == '\0' || folder[volume.size] == '\\');
}

/* The instance of LogicalDisk that a disk is read from. */
typedef struct {
    Span instance;
    bool is_guess;
} Volume;

/* The longest instance that starts the folder's path, so that a mount point wins over its drive.
   While the config does not say where the queue is, a log of one disk is taken to be of that. */
static Volume find_volume(const PerfmonLog *log, CsvCells cells, size_t index)
{
    const Resource *disk = &log->plan->resources[index];
    const PerfmonSource *source = &log->sources[index];
    Span best = {"", 0}, only = {"", 0};
    bool has_many = false;
    if (source->instance.size > 0 || source->named[PERFMON_VALUE].size > 0 ||
        source->named[PERFMON_PERCENT_FREE].size > 0)
        return (Volume){source->instance, false};
    for (Counter it; next_counter(log, &cells, &it);) {
        if (!is_of_free_space(&it))
            continue;
        has_many |= only.size > 0 && !span_same(only, it.instance);
        only = it.instance;
        if (it.instance.size > best.size && holds_folder(it.instance, disk->target))
            best = it.instance;
    }
    const bool is_guess = best.size == 0 && !has_many &&
                          disk->rule->target == KEY_QueueDatabasePath &&
                          !config_is_set(log->plan->config, KEY_QueueDatabasePath);
    return (Volume){is_guess ? only : best, is_guess};
}

/* The second process of a name is "name#1", and none has ".exe". */
static Span process_name(Span instance)
{
    const Span name = span_cut(&instance, "#");
    return (Span){name.data, name.size - (span_ends(name, span_of(".exe")) ? strlen(".exe") : 0)};
}

static bool is_named(const Counter *counter, Span name, Measure measure)
{
    uint64_t column;
    if (span_to_number(name, &column))
        return column == counter->column;
    const Counter wanted = counter_of(name);
    if (measure != MEASURE_PROCESS)
        return span_same(wanted.path, counter->path);
    return span_same(wanted.object, counter->object) && span_same(wanted.name, counter->name) &&
           span_same(process_name(wanted.instance), process_name(counter->instance));
}

/* What one of the counter is worth to that part of the resource; 0 if it does not give it. */
static uint64_t unit_for(const Resource *resource, const PerfmonSource *source, Span instance,
                         PerfmonPart part, const Counter *counter)
{
    const Measure measure = resource->measure;
    if (source->named[part].size > 0)
        return !is_named(counter, source->named[part], measure) ? 0
               : measure == MEASURE_DISK                        ? MB
                                                                : max_u64(source->named_unit, 1);
    if (measure == MEASURE_DISK)
        return instance.size > 0 && span_same(instance, counter->instance) &&
                       is_of_free_space(counter) && span_is(counter->name, disk_counters[part])
                   ? MB
                   : 0;
    if (part != PERFMON_VALUE)
        return 0;
    if (measure == MEASURE_PROCESS)
        return span_is(counter->object, "Process") && span_is(counter->name, "Private Bytes") &&
               span_same(process_name(counter->instance), process_name(span_of(resource->target)));
    if (measure == MEASURE_COUNT)
        return span_same(counter_of(span_of(resource->target)).path, counter->path);
    for (size_t i = 0; i < PERFMON_MEMORY_COUNTERS; i++)
        if (span_is(counter->path, perfmon_memory_counters[i].counter))
            return perfmon_memory_counters[i].unit;
    return 0;
}

/* What was found of a resource, to tell the user. */
typedef struct {
    Volume volume;
    Span paths[PERFMON_PART_COUNT]; /* of the first tap for each */
} Finding;

static bool place_taps(PerfmonLog *log, CsvCells cells, Finding *findings, Text *message)
{
    Span host = {"", 0};
    for (Counter it; next_counter(log, &cells, &it);) {
        log->last_counter = it.column;
        for (size_t i = 0; i < log->plan->count; i++)
            for (PerfmonPart part = 0; part < PERFMON_PART_COUNT; part++) {
                const Resource *resource = &log->plan->resources[i];
                PerfmonSource *source = &log->sources[i];
                const uint64_t unit =
                    unit_for(resource, source, findings[i].volume.instance, part, &it);
                if (unit == 0)
                    continue;
                if (log->tap_count > 0 && !span_same(host, it.host)) {
                    text_add(
                        message,
                        "the log is of more than one host; choose one, as in --counters Host=");
                    text_add_excerpt(message, host);
                    return false;
                }
                host = it.host;
                if (source->taps[part] > 0 && resource->measure != MEASURE_PROCESS)
                    continue;
                if (log->tap_count == PERFMON_TAPS_MOST) {
                    text_format(message, "more than %d columns would be read", PERFMON_TAPS_MOST);
                    return false;
                }
                log->taps[log->tap_count++] = (PerfmonTap){it.column, i, part};
                if (source->taps[part]++ == 0)
                    findings[i].paths[part] = it.path;
                if (part == PERFMON_VALUE)
                    source->unit = unit;
            }
    }
    log->width = cells.column;
    return true;
}

static void describe_missing(const Resource *resource, Text *message)
{
    if (resource->measure == MEASURE_DISK) {
        text_add(message, "the log has no LogicalDisk\\Free Megabytes for ");
        text_add_excerpt(message, span_of(resource->target));
        text_format(message, "; name another volume with --counters %s=X:", resource->name);
    } else if (resource->measure == MEASURE_PROCESS) {
        text_add(message, "the log has no Process(");
        text_add_excerpt(message, process_name(span_of(resource->target)));
        text_add(message, ")\\Private Bytes");
    } else if (resource->measure == MEASURE_MEMORY_LOAD) {
        text_format(message, "the log has no %s", perfmon_memory_counters->counter);
    } else if (*resource->target) {
        text_add(message, "the log has no ");
        text_add_excerpt(message, span_of(resource->target));
    } else {
        text_add(message, "the config names no counter for it");
    }
}

/* Adds a line, and returns whether the resource will have readings. */
static bool describe(const Resource *resource, const PerfmonSource *source, const Finding *finding,
                     Text *message)
{
    const size_t values = source->taps[PERFMON_VALUE], shares = source->taps[PERFMON_PERCENT_FREE];
    const bool is_disk = resource->measure == MEASURE_DISK;
    const bool is_sized =
        source->has_size || resource->measure == MEASURE_COUNT || (values && shares);
    const bool is_usable = values + shares > 0 && is_sized;
    text_format(message, "\n  %s %s ", resource->name, is_usable ? "is from" : "is MISSING:");
    if (values + shares == 0) {
        describe_missing(resource, message);
        return false;
    }
    text_add_line(message, finding->paths[values ? PERFMON_VALUE : PERFMON_PERCENT_FREE],
                  NAME_SHOWN_MOST);
    if (values && shares) {
        text_add(message, " and ");
        text_add_line(message, finding->paths[PERFMON_PERCENT_FREE], NAME_SHOWN_MOST);
    }
    if (values > 1)
        text_format(message, " and %" PRIu64 " more of that name, summed", (uint64_t)values - 1);
    if (!is_sized)
        text_format(message, " needs a size, as in --counters %s" COLUMN_SIZE_ENDING "=%s",
                    is_disk ? resource->name : "PhysicalMemory", is_disk ? "100GB" : "16GB");
    else if (source->size > 0)
        text_format(message, ", of %s", size_phrase(source->size, ROUND_DOWN).text);
    if (finding->volume.is_guess)
        text_add(message, " (the log's only disk, since QueueDatabasePath is not set)");
    return is_usable;
}

/* A name that matches nothing is a mistake, which a run without that resource would hide. */
static bool check_named(const PerfmonLog *log, Text *message)
{
    for (size_t i = 0; i < log->plan->count; i++)
        for (PerfmonPart part = 0; part < PERFMON_PART_COUNT; part++) {
            const PerfmonSource *source = &log->sources[i];
            const bool has_any = source->taps[PERFMON_VALUE] || source->taps[PERFMON_PERCENT_FREE];
            const Span name =
                source->named[part].size > 0 || has_any ? source->named[part] : source->instance;
            if (name.size > 0 && source->taps[part] == 0) {
                text_add(message, "the log has no counter for \"");
                text_add_line(message, name, NAME_SHOWN_MOST);
                text_add(message, "\" in --counters");
                return false;
            }
        }
    return true;
}

/* Instances are the same in every language, so they show which columns could be of use. */
static bool is_likely(const PerfmonLog *log, const Counter *counter)
{
    for (const Resource *it = log->plan->resources; it < log->plan->resources + log->plan->count;
         it++)
        if (it->measure == MEASURE_PROCESS &&
            span_same(counter->instance, process_name(span_of(it->target))))
            return true;
    return counter->instance.size == 0 ||
           (counter->instance.size > 1 && counter->instance.data[1] == ':');
}

static void list_candidates(const PerfmonLog *log, CsvCells header, Text *message)
{
    text_add(message, "\nName columns by number or by counter, as in --counters "
                      "\"DatabaseDiskFree=3;DatabaseDiskPercentFree=2\". The log has:");
    uint64_t count = 0;
    for (int round = 0; round < 2; round++) {
        CsvCells cells = header;
        for (Counter it; next_counter(log, &cells, &it);)
            if (is_likely(log, &it) == (round == 0) && count++ < CANDIDATES_MOST) {
                text_format(message, "\n%6" PRIu64 "  ", (uint64_t)it.column);
                text_add_line(message, it.path, NAME_SHOWN_MOST);
            }
    }
    if (count == 0)
        text_add(message, log->host.size > 0 ? " no counter of that host" : " no counter");
    else if (count > CANDIDATES_MOST)
        text_format(message, "\n  and %" PRIu64 " more, in its first line",
                    count - CANDIDATES_MOST);
}

bool perfmon_is_header(Span line)
{
    line = span_trim(line);
    span_take(&line, "\"");
    line = span_trim(line);
    return span_starts(line, "(PDH-CSV 4.0)") || span_starts(line, "(PDH-TSV 4.0)");
}

/* It is the one before the first counter: a converted file still says PDH-CSV. */
static char find_separator(Span line)
{
    char separator = ',';
    for (size_t i = 0; i < line.size && line.data[i] != '\\'; i++)
        if (span_has(span_of(",;\t|"), line.data[i]))
            separator = line.data[i];
    return separator;
}

bool perfmon_read_header(PerfmonLog *log, Span line, Text *message)
{
    log->separator = find_separator(line);
    log->tap_count = log->last_counter = 0;
    CsvCells cells = {.rest = line, .separator = log->separator};
    Span first;
    csv_next_cell(&cells, &first);
    Finding findings[RESOURCES_MOST] = {0};
    for (size_t i = 0; i < log->plan->count; i++) {
        memset(log->sources[i].taps, 0, sizeof log->sources[i].taps);
        if (log->plan->resources[i].measure == MEASURE_DISK)
            findings[i].volume = find_volume(log, cells, i);
    }
    if (!place_taps(log, cells, findings, message))
        return false;
    bool is_usable = false;
    if (check_named(log, message)) {
        text_add(message, perfmon_read_bias(first, &log->bias)
                              ? "a Performance Monitor log; its times are shown in UTC"
                              : "a Performance Monitor log with no time zone; its times are shown "
                                "as written, so read Z as local time");
        for (size_t i = 0; i < log->plan->count; i++)
            is_usable |=
                describe(&log->plan->resources[i], &log->sources[i], &findings[i], message);
        if (!is_usable)
            text_add(message, "\nNothing in it can be rated.");
    }
    if (!is_usable)
        list_candidates(log, cells, message);
    return is_usable;
}
