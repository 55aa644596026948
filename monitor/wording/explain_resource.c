/* One resource's reading, and where each of its thresholds came from. */
#include "monitor/wording/explain.h"

#include "monitor/wording/relief.h"
#include "monitor/wording/weekly_words.h"

#include <inttypes.h>

typedef struct {
    const Config *config;
    const Resource *resource;
    const ResourceState *state;
    const Facts *facts;
    Report *report;
    ResourceReport *to;
} Subject;

static void add_reading(const Subject *subject, Text *text)
{
    const ResourceState *it = subject->state;
    const Reading *reading = &it->reading;
    const Measure measure = subject->resource->measure;
    if (measure == MEASURE_DISK)
        text_format(text, "%s is %" PRIu64 "%% used, with %s free", subject->facts->volume,
                    it->value, size_phrase(reading->size - reading->amount, ROUND_DOWN).text);
    else if (subject->to->has_address_space)
        text_format(text, "%s, or %" PRIu64 "%% of the %s that a 32-bit program can have",
                    size_phrase(reading->amount, ROUND_DOWN).text, it->value,
                    size_phrase(subject->to->address_space, ROUND_DOWN).text);
    else if (measure == MEASURE_PROCESS)
        text_format(text, "%s, or %" PRIu64 "%% of memory",
                    size_phrase(reading->amount, ROUND_DOWN).text, it->value);
    else if (subject->to->at_least)
        text_format(text, "%s or more", count_phrase(it->value).text);
    else
        text_format(text, "%" PRIu64 "%s", it->value,
                    measure == MEASURE_MEMORY_LOAD ? "% in use" : "");
}

static void add_outlook(const Subject *subject, Text *text)
{
    const uint64_t room = relief_headroom(subject->state);
    const Outlook *outlook = &subject->facts->outlook;
    if (resource_is_in_bytes(subject->resource))
        text_format(text, "; %s of headroom", size_phrase(room, ROUND_DOWN).text);
    else
        text_format(text, "; %" PRIu64 "%s of headroom", room,
                    subject->resource->measure == MEASURE_MEMORY_LOAD ? " points" : "");
    if (outlook->has_estimate)
        text_format(text, ", which lasts about %s at this trend",
                    duration_phrase(outlook->medium_in_ms).text);
    if (subject->facts->weekly.has_estimate) {
        text_add(text, "; at ");
        weekly_describe(subject->facts->volume, subject->facts->weekly.medium_in_ms, text);
    }
}

static void explain_reading(const Subject *subject)
{
    const Resource *resource = subject->resource;
    const ResourceState *it = subject->state;
    const char *note = subject->facts->note;
    char buffer[SENTENCE_SIZE];
    Text text = TEXT_ON(buffer);
    if (it->has_value) {
        add_reading(subject, &text);
        if (it->level == LEVEL_NORMAL)
            add_outlook(subject, &text);
        subject->to->headroom = it->level == LEVEL_NORMAL ? relief_headroom(it) : 0;
        subject->to->relief = it->level == LEVEL_NORMAL ? 0 : relief_amount(it, LEVEL_NORMAL);
    } else if (it->unreadable || !*note) {
        text_add(&text, it->unreadable ? "unreadable" : "nothing reports it");
    }
    if (*note)
        text_join(&text, "; ", note);
    if (!resource_counts(resource))
        text_add(&text, "; it refuses no mail");
    if (!resource_counts(resource) && resource->refuses != NO_KEY)
        text_format(&text, ", as %s is false", subject->config->name[resource->refuses]);
    subject->to->reading = report_keep(subject->report, span_of(text.data));
}

static void add_formula(const Subject *subject, Text *text)
{
    const uint64_t *number = subject->config->number;
    const Formula formula = subject->resource->rule->formula;
    const Phrase size = size_phrase(subject->state->reading.size, ROUND_DOWN);
    if (formula == FORMULA_MEMORY)
        text_format(text, "the lesser of 75 and 100 x 1 TB / %s", size.text);
    else
        text_format(text, "100 x (%s - %s) / %s", size.text,
                    size_phrase(subject->state->thresholds.reserve, ROUND_DOWN).text, size.text);
    text_add(text, number[KEY_ThresholdRounding] == THRESHOLDS_DOWN ? ", rounded down"
                                                                    : ", rounded to the nearest");
    if (formula == FORMULA_LOG_RESERVE)
        text_format(text, "; the reserve is the %s of 5 GB and 3 x %s (DatabaseCheckPointDepthMax)",
                    number[KEY_LogDiskReserve] == LOG_RESERVE_LESSER ? "lesser" : "greater",
                    size_phrase(number[KEY_DatabaseCheckPointDepthMax], ROUND_DOWN).text);
}

static void add_free_space_origin(const Subject *subject, Mark mark, Text *text)
{
    const Thresholds *t = &subject->state->thresholds;
    if (mark == MARK_HIGH && t->free[mark] == t->reserve)
        text_format(text, "the reserve for %s: 2%%, from 500 MB to 10 GB, and a tenth at most",
                    size_phrase(subject->state->reading.size, ROUND_DOWN).text);
    else if (mark != MARK_HIGH &&
             t->free[mark] == t->free[MARK_HIGH] * (mark == MARK_MEDIUM ? 2 : 3))
        text_format(text, "%s High", mark == MARK_MEDIUM ? "twice" : "three times");
    else
        text_add(text, "placed to keep the three in order");
}

static void add_origin(const Subject *subject, Mark mark, Text *text)
{
    const Resource *resource = subject->resource;
    const Thresholds *t = &subject->state->thresholds;
    const uint32_t usual = resource->rule->usual[mark];
    if (resource->keys[mark] != NO_KEY) {
        explain_key(subject->config, resource->keys[mark], text);
        return;
    }
    if (resource->in_bytes) {
        add_free_space_origin(subject, mark, text);
        return;
    }
    if (resource->in_sizes) {
        text_format(text, "just under %s", level_names[mark + 1]);
        return;
    }
    bool is_adjusted = false;
    if (mark == MARK_HIGH && resource->rule->formula != FORMULA_NONE) {
        add_formula(subject, text);
        is_adjusted = t->shown[mark] != t->formula;
    } else if (usual > 0) {
        text_format(text, "Exchange 2016's %" PRIu32 "%s", usual,
                    t->shown[mark] < usual ? ", lowered with the threshold above" : "");
        is_adjusted = t->shown[mark] > usual;
    } else {
        text_format(text, "%s less 2", level_names[mark + 1]);
        is_adjusted = t->shown[mark] + 2 != t->shown[mark + 1];
    }
    if (t->moved[mark])
        text_format(text, "; raised to stay above %s", level_names[mark - 1]);
    else if (is_adjusted)
        text_add(text, "; then adjusted to keep the three in order");
}

static void explain_threshold(const Subject *subject, Mark mark)
{
    const Resource *resource = subject->resource;
    const Thresholds *t = &subject->state->thresholds;
    const bool falls = mark == MARK_NORMAL || mark == MARK_EASE;
    char buffer[SENTENCE_SIZE];
    Text text = TEXT_ON(buffer);
    text_format(&text, "%s %s ", level_names[mark == MARK_EASE ? MARK_MEDIUM : mark],
                !falls               ? "at"
                : resource->in_bytes ? "again above"
                                     : "again below");
    if (resource->in_bytes)
        text_format(&text, "%s free: ", size_phrase(t->free[mark], ROUND_DOWN).text);
    else if (resource->in_sizes)
        text_format(&text, "%s: ", size_phrase(t->amount[mark], ROUND_DOWN).text);
    else
        text_format(&text, "%" PRIu64 "%s: ", t->shown[mark], measure_unit(resource->measure));
    add_origin(subject, mark, &text);
    report_add_line(subject->report, &subject->to->thresholds, span_of(text.data));
}

void explain_resource(Report *report, const Snapshot *snapshot, size_t index)
{
    const ResourceState *it = &snapshot->state.resources[index];
    const Subject subject = {snapshot->plan->config,
                             &snapshot->plan->resources[index],
                             it,
                             &snapshot->facts[index],
                             report,
                             &report->resources[index]};
    explain_reading(&subject);
    if (!it->has_thresholds)
        return;
    explain_threshold(&subject, MARK_HIGH);
    if (it->thresholds.amount[MARK_EASE] != it->thresholds.amount[MARK_MEDIUM])
        explain_threshold(&subject, MARK_EASE);
    explain_threshold(&subject, MARK_MEDIUM);
    explain_threshold(&subject, MARK_NORMAL);
}
