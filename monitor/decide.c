#include "monitor/policy.h"

#include <string.h>

const char *const verdict_names[VERDICT_COUNT] = {"accept", "delay", "reject"};

Decision decide_for(const State *state, Source source)
{
    if (state->refuses_at >= sources[source].refused_at)
        return (Decision){VERDICT_REJECT, 0};
    if (sources[source].is_smtp && state->delay_ms > 0)
        return (Decision){VERDICT_DELAY, state->delay_ms};
    return (Decision){VERDICT_ACCEPT, 0};
}

static Span without_root(Span domain)
{
    if (domain.size > 0 && domain.data[domain.size - 1] == '.')
        domain.size--;
    return domain;
}

static bool is_authoritative(const Config *config, Span domain)
{
    domain = without_root(domain);
    for (Span rest = span_of(config->text[KEY_AuthoritativeDomains]); rest.size > 0;) {
        Span entry = without_root(span_cut(&rest, ","));
        if (span_take(&entry, "*") ? span_ends(domain, entry) : span_same(domain, entry))
            return true;
    }
    return false;
}

Decision decide(const State *state, const Config *config, Source source, Span domain)
{
    const Decision decision = decide_for(state, source);
    /* The two sources are delayed alike, so the list is searched only for a refusal. */
    if (source == SOURCE_INTERNET && decision.verdict == VERDICT_REJECT &&
        is_authoritative(config, domain))
        return decide_for(state, SOURCE_EXCHANGE);
    return decision;
}

bool states_differ(const State *a, const State *b)
{
    for (Resource resource = 0; resource < RESOURCE_COUNT; resource++)
        if (a->resources[resource].level != b->resources[resource].level)
            return true;
    return a->pressure.overall != b->pressure.overall || a->refuses_at != b->refuses_at ||
           a->override != b->override ||
           (a->delay_ms != b->delay_ms && a->refuses_at != LEVEL_HIGH) ||
           memcmp(a->actions, b->actions, sizeof a->actions) != 0;
}
