#include "service/bpctl/trace_file.h"

#include "service/bpctl/output.h"
#include "service/bpctl/perfmon_file.h"

static void print_message(void *context, const char *message, bool is_error)
{
    (void)context, (void)is_error;
    complain("%s", message);
}

bool trace_read(const char *path, RowHandler *handler, void *context)
{
    static TraceVisit visit = {.on_message = print_message};
    visit.on_row = handler;
    visit.context = context;
    return trace_file_read(path, &visit);
}

/* Gives rows that have none the outcome that a plan leads to. */
typedef struct {
    const Plan *plan;
    TraceMatch match;
    State state;
    RowHandler *handler;
    void *context;
} Rater;

static void rate_row(void *context, const TraceRow *row)
{
    Rater *rater = context;
    const State *state = &rater->state;
    Sample sample;
    trace_sample_for(row, rater->plan, &rater->match, &sample);
    policy_step(&rater->state, rater->plan, &sample);
    TraceRow rated = *row;
    rated.has_record = true;
    rated.recorded = (Recorded){.level = state->pressure.overall,
                                .refuses_at = state->refuses_at,
                                .delay_ms = state->delay_ms,
                                .flow = flow_of_decision(state->refuses_at, state->delay_ms)};
    for (size_t i = 0; i < rater->plan->count; i++)
        if (state->resources[i].level != LEVEL_NORMAL)
            rated.recorded.causes[rater->match.series[i]] = true;
    rater->handler(rater->context, &rated);
}

Plan *trace_load_plan(const char *path)
{
    Plan *plan = load_plan(path);
    if (!plan)
        return NULL;
    complain_of("warning", &plan->config->warnings);
    complain_of("error", &plan->config->errors);
    if (plan->config->errors.count == 0)
        return plan;
    plan_free(plan);
    return NULL;
}

static struct {
    const RecordReader *reader;
    JournalFile journal;
    TraceVisit visit;
} record;

static void give_row(void *context, const TraceRow *row)
{
    const RecordReader *reader = record.reader;
    journal_file_give(&record.journal, reader->history, row, &record.visit.reader.catalog,
                      reader->on_row, context);
    if (row)
        reader->on_row(context, row);
}

static void tell_damage(void *context, const char *message, bool is_error)
{
    if (!record.reader->is_quiet)
        complain("%s", message);
    if (is_error && record.reader->on_damage)
        record.reader->on_damage(context, message);
}

static bool read_with_journal(const char *path, const RecordReader *reader)
{
    char buffer[PATH_SIZE];
    Text why = TEXT_ON(buffer);
    record.reader = reader;
    record.journal = (JournalFile){0};
    record.visit = (TraceVisit){.on_row = give_row,
                                .on_message = tell_damage,
                                .reads_on = true,
                                .context = reader->context};
    journal_file_open_beside(&record.journal, path, &why);
    const bool whole = trace_file_read(path, &record.visit);
    give_row(reader->context, NULL);
    journal_file_close(&record.journal);
    if (why.size > 0)
        tell_damage(reader->context, why.data, true);
    return whole && why.size == 0;
}

bool trace_read_record(const Arguments *arguments, const char *path, const RecordReader *reader)
{
    const char *config = arguments->options[OPTION_CONFIG];
    const char *counters = arguments->options[OPTION_COUNTERS];
    if (!perfmon_file_is_log(path)) {
        if ((config || counters) && !reader->is_quiet)
            complain("warning: a trace is shown as it was recorded; --config and --counters are "
                     "for a Performance Monitor log");
        return read_with_journal(path, reader);
    }
    Plan *plan = trace_load_plan(config);
    Rater rater = {.plan = plan, .handler = reader->on_row, .context = reader->context};
    const bool whole = plan && perfmon_file_read(path, plan, counters, rate_row, &rater);
    plan_free(plan);
    return whole;
}
