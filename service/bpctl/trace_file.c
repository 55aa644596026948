#include "service/bpctl/trace_file.h"

#include "service/bpctl/output.h"
#include "service/bpctl/perfmon_file.h"

static void print_message(const char *message)
{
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
                                .delay_ms = state->delay_ms};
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

bool trace_read_rated(const Arguments *arguments, const char *path, RowHandler *handler,
                      void *context)
{
    const char *config = arguments->options[OPTION_CONFIG];
    const char *counters = arguments->options[OPTION_COUNTERS];
    if (!perfmon_file_is_log(path)) {
        if (config || counters)
            complain("warning: a trace is shown as it was recorded; --config and --counters are "
                     "for a Performance Monitor log");
        return trace_read(path, handler, context);
    }
    Plan *plan = trace_load_plan(config);
    Rater rater = {.plan = plan, .handler = handler, .context = context};
    const bool whole = plan && perfmon_file_read(path, plan, counters, rate_row, &rater);
    plan_free(plan);
    return whole;
}
