#include "monitor/rules/outcome.h"

/* So many messages in a row are no chance. With no further one, the evidence goes stale. */
enum { FAILURES_LEAST = 5, DEFERRALS_LEAST = 20 };
#define DEFERRING_LASTS_MS (5 * MINUTE)

const char *const flow_names[FLOW_COUNT] = {"flowing",         "delayed",          "some_refused",
                                            "exchange_medium", "internet_refused", "exchange_high",
                                            "all_refused",     "exchange_stopped", "blocked"};
const char *const guard_names[GUARD_COUNT] = {"enforced",       "exchange", "override",
                                              "monitoring_off", "watching", "undecided",
                                              "not_connected",  "silent"};
const char *const connection_names[CONNECTION_COUNT] = {"never_asked", "silent", "connected"};

Flow flow_of_decision(Level refuses_at, uint64_t delay_ms)
{
    return refuses_at == LEVEL_HIGH     ? FLOW_ALL_REFUSED
           : refuses_at == LEVEL_MEDIUM ? FLOW_INTERNET_REFUSED
           : delay_ms > 0               ? FLOW_DELAYED
                                        : FLOW_OPEN;
}

Level flow_level(Flow flow)
{
    return flow >= FLOW_EXCHANGE_HIGH ? LEVEL_HIGH
           : flow > FLOW_DELAYED      ? LEVEL_MEDIUM
                                      : LEVEL_NORMAL;
}

bool flow_is_outage(Flow flow)
{
    return flow >= FLOW_INTERNET_REFUSED;
}

bool guard_is_missing(Guard guard)
{
    return guard == GUARD_NOT_CONNECTED || guard == GUARD_SILENT;
}

bool guard_only_watches(Guard guard)
{
    return guard == GUARD_WATCHING || guard == GUARD_UNDECIDED;
}

static bool is_recent(uint64_t at, uint64_t now)
{
    return at > 0 && now < at + DEFERRING_LASTS_MS;
}

static bool has_many_witnesses(const DeferralStreak *streak)
{
    return streak->witnesses[WITNESSES_LEAST - 1] != 0;
}

/* A trusted client is witness enough for a warning: it may be the filter that brings all mail. */
static bool deserves_warning(const DeferralStreak *streak, uint64_t least, uint64_t now)
{
    return streak->count >= least && is_recent(streak->last_at, now) &&
           (has_many_witnesses(streak) || streak->has_trusted_witness);
}

Deferring backend_deferring(const Activity *activity, uint64_t now)
{
    const BackendReplies *replies = &activity->backend;
    if (!activity->front_ends[FRONT_END_GATE].listening)
        return DEFERRING_NONE;
    if (deserves_warning(&replies->failures, FAILURES_LEAST, now))
        return has_many_witnesses(&replies->failures) && !is_recent(replies->tunnel_moved_at, now)
                   ? DEFERRING_ALL
                   : DEFERRING_MANY;
    return deserves_warning(&replies->deferrals, DEFERRALS_LEAST, now) ? DEFERRING_MANY
                                                                       : DEFERRING_NONE;
}

static EnforcerOutcome enforcer_outcome(const Snapshot *snapshot, Enforcer enforcer)
{
    const Activity *activity = &snapshot->activity;
    const Contact *contact = &activity->contacts[enforcer];
    const FrontEnd door = enforcer == ENFORCER_BALANCER ? FRONT_END_HTTP : enforcer;
    EnforcerOutcome it = {.asked_at = contact->has_just_asked ? snapshot->time : contact->asked_at};
    /* HTTP opens a moment after a start, unless it fails. */
    const bool is_opening = door == FRONT_END_HTTP && !*snapshot->faults[FAULT_HTTP] &&
                            *snapshot->plan->config->text[KEY_HttpListen];
    if (door != ENFORCER_PIPE && !activity->front_ends[door].listening && !is_opening)
        return it;
    if (contact->has_just_asked || it.asked_at > 0)
        it.connection = excess_u64(snapshot->time, it.asked_at) < CONNECTION_LASTS_MS
                            ? CONNECTION_LIVE
                            : CONNECTION_SILENT;
    /* The gate needs no server to ask: whoever comes to its port meets it. */
    it.applies = snapshot->plan->config->number[KEY_EnforceDecisions] &&
                 (it.connection == CONNECTION_LIVE || enforcer == FRONT_END_GATE);
    return it;
}

static Guard guard_of(const Snapshot *snapshot, const Outcome *outcome)
{
    const Config *config = snapshot->plan->config;
    Connection best = CONNECTION_NONE;
    bool any_applies = false;
    for (const EnforcerOutcome *it = outcome->enforcers; it < outcome->enforcers + ENFORCER_COUNT;
         it++) {
        best = it->connection > best ? it->connection : best;
        any_applies |= it->applies;
    }
    if (snapshot->exchange.product && !any_applies)
        return GUARD_EXCHANGE;
    if (!config->number[KEY_EnableResourceMonitoring])
        return GUARD_MONITORING_OFF;
    if (!config->number[KEY_EnforceDecisions])
        return config_is_set(config, KEY_EnforceDecisions) ? GUARD_WATCHING : GUARD_UNDECIDED;
    if (best != CONNECTION_LIVE && outcome->server_cannot_ask)
        return GUARD_WATCHING;
    if (snapshot->state.override)
        return GUARD_OVERRIDE;
    return best == CONNECTION_LIVE     ? GUARD_ENFORCED
           : best == CONNECTION_SILENT ? GUARD_SILENT
                                       : GUARD_NOT_CONNECTED;
}

static void worsen(Outcome *outcome, Flow flow)
{
    outcome->flow = flow > outcome->flow ? flow : outcome->flow;
}

static void meet(Outcome *outcome, Sender sender, Verdict verdict)
{
    outcome->meets[sender] = verdict > outcome->meets[sender] ? verdict : outcome->meets[sender];
}

static void refuse_everyone(Outcome *outcome, Flow flow)
{
    for (Sender sender = 0; sender < SENDER_COUNT; sender++)
        meet(outcome, sender, VERDICT_REJECT);
    worsen(outcome, flow);
}

bool outcome_can_hold(const Snapshot *snapshot)
{
    for (Enforcer enforcer = 0; enforcer < ENFORCER_COUNT; enforcer++)
        if (enforcer != ENFORCER_BALANCER && snapshot->activity.contacts[enforcer].is_limited &&
            enforcer_outcome(snapshot, enforcer).applies)
            return false;
    return snapshot->plan->config->number[KEY_SMTPMaxThrottlingDelayInterval] > 0;
}

static void apply_decisions(const Snapshot *snapshot, Enforcer enforcer, Outcome *outcome)
{
    const bool is_limited = snapshot->activity.contacts[enforcer].is_limited;
    const bool can_delay = enforcer != ENFORCER_BALANCER && !is_limited;
    const bool sees_strangers = enforcer != ENFORCER_BALANCER || !is_limited;
    for (Sender sender = 0; sender < SENDER_COUNT; sender++) {
        const bool is_stranger =
            sender == SENDER_INTERNET || (sender == SENDER_TLS_LOGIN && enforcer == FRONT_END_GATE);
        const Verdict verdict =
            policy_decide_for(&snapshot->state,
                              is_stranger && sees_strangers ? SOURCE_INTERNET : SOURCE_EXCHANGE)
                .verdict;
        if (verdict == VERDICT_DELAY && !can_delay)
            outcome->skips_delay = true;
        else
            meet(outcome, sender, verdict);
    }
    /* A load balancer does not say who is sending. */
    if (enforcer != ENFORCER_BALANCER) {
        const HeavySenders *heavy = &snapshot->deferrals.heavy;
        const bool refuses = heavy->has_refused_in_doubt;
        outcome->holds_in_doubt |= heavy->defers_in_doubt && can_delay && !refuses;
        outcome->refuses_heavy |= heavy->refused > 0 || refuses;
        outcome->refused_flood =
            refuses || outcome->refused_flood == FLOOD_IN_DOUBT             ? FLOOD_IN_DOUBT
            : heavy->refused > 0 && heavy->refused == heavy->crowds_refused ? FLOOD_OF_STRANGERS
            : heavy->refused > 1                                            ? FLOOD_OF_SEVERAL
            : heavy->refused > 0                                            ? FLOOD_OF_ONE
                                                                            : FLOOD_NONE;
        outcome->blocked = snapshot->deferrals.blocks.count;
    }
}

static void apply_gate_limits(const Snapshot *snapshot, Outcome *outcome)
{
    const FrontEndStatus *gate = &snapshot->activity.front_ends[FRONT_END_GATE];
    const uint64_t *number = snapshot->plan->config->number;
    if (gate->listening && gate->sessions >= number[KEY_SmtpGateMaxSessions]) {
        refuse_everyone(outcome, FLOW_SOME_REFUSED);
    } else if (outcome->enforcers[FRONT_END_GATE].applies && outcome->wanted == FLOW_DELAYED &&
               gate->held >= number[KEY_SmtpGateMaxHeld]) {
        meet(outcome, SENDER_INTERNET, VERDICT_REJECT);
        meet(outcome, SENDER_TLS_LOGIN, VERDICT_REJECT);
        if (number[KEY_SmtpGateMaxHeld] == 0)
            meet(outcome, SENDER_TRUSTED, VERDICT_REJECT);
        worsen(outcome, FLOW_SOME_REFUSED);
    }
}

/* Its event gives only a level, so this is the worst that the level can mean. */
static void apply_exchange(const ExchangeStatus *exchange, Outcome *outcome)
{
    const ExchangeState state = exchange_state(exchange);
    const Level level = state == EXCHANGE_LEVEL ? exchange->event.level
                        : state == EXCHANGE_DIRECTION && exchange->event.rose ? LEVEL_MEDIUM
                                                                              : LEVEL_NORMAL;
    if (exchange->product && state == EXCHANGE_STOPPED) {
        refuse_everyone(outcome, FLOW_EXCHANGE_STOPPED);
    } else if (level == LEVEL_HIGH) {
        refuse_everyone(outcome, FLOW_EXCHANGE_HIGH);
    } else if (level == LEVEL_MEDIUM) {
        meet(outcome, SENDER_INTERNET, VERDICT_REJECT);
        worsen(outcome, FLOW_EXCHANGE_MEDIUM);
    }
}

/* FAULT_COUNT if mail can pass the gate, or there is none. */
static Fault blockage_of(const Snapshot *snapshot, uint64_t now)
{
    if (*snapshot->faults[FAULT_GATE] && !snapshot->activity.front_ends[FRONT_END_GATE].listening)
        return FAULT_GATE;
    if (*snapshot->faults[FAULT_BACKEND])
        return FAULT_BACKEND;
    return *snapshot->faults[FAULT_DEFERRING] &&
                   backend_deferring(&snapshot->activity, now) == DEFERRING_ALL
               ? FAULT_DEFERRING
               : FAULT_COUNT;
}

Outcome outcome_of(const Snapshot *snapshot, uint64_t now)
{
    const State *state = &snapshot->state;
    Outcome outcome = {.wanted = flow_of_decision(state->refuses_at, state->delay_ms),
                       .delay_ms = state->delay_ms,
                       .blockage = blockage_of(snapshot, now)};
    for (Enforcer enforcer = 0; enforcer < ENFORCER_COUNT; enforcer++) {
        outcome.enforcers[enforcer] = enforcer_outcome(snapshot, enforcer);
        if (outcome.enforcers[enforcer].applies)
            apply_decisions(snapshot, enforcer, &outcome);
    }
    const uint64_t *number = snapshot->plan->config->number;
    outcome.server_cannot_ask = mail_server_cannot_ask(snapshot->plan->server) &&
                                !number[KEY_MilterListen] && !number[KEY_SmtpGateListen] &&
                                outcome.enforcers[ENFORCER_BALANCER].asked_at == 0;
    outcome.guard = guard_of(snapshot, &outcome);
    outcome.flow = outcome.meets[SENDER_TRUSTED] == VERDICT_REJECT    ? FLOW_ALL_REFUSED
                   : outcome.meets[SENDER_INTERNET] == VERDICT_REJECT ? FLOW_INTERNET_REFUSED
                   : outcome.meets[SENDER_INTERNET] == VERDICT_DELAY  ? FLOW_DELAYED
                                                                      : FLOW_OPEN;
    if (outcome.meets[SENDER_INTERNET] != VERDICT_DELAY &&
        outcome.meets[SENDER_TRUSTED] != VERDICT_DELAY)
        outcome.delay_ms = 0;
    apply_gate_limits(snapshot, &outcome);
    apply_exchange(&snapshot->exchange, &outcome);
    if (outcome.blockage != FAULT_COUNT)
        refuse_everyone(&outcome, FLOW_BLOCKED);
    return outcome;
}
