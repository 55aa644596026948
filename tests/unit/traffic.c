#include "tests/unit/traffic.h"

#include "monitor/rules/flood.h"
#include "service/link/envelope.h"
#include "tests/unit/check.h"

StandInCore core;
const HeavySenders *const heavy = &core.snapshot.deferrals.heavy;
uint64_t now;
bool is_old_connector, is_unverified;
Caller writer, reader;

void reset(const char *pairs)
{
    ledger_free(&core.ledger);
    stand_in_start(&core, settings(pairs));
    now = DAY;
    is_old_connector = is_unverified = false;
}

Phrase numbered(const char *pattern, uint64_t number)
{
    Phrase phrase;
    Text text = TEXT_ON(phrase.text);
    for (Span rest = span_of(pattern); rest.size > 0;) {
        text_add_span(&text, span_cut(&rest, "%"));
        if (span_take(&rest, "u"))
            text_format(&text, "%u", (unsigned)number);
    }
    return phrase;
}

bool offer_sized(const char *login, const char *from, const char *ip, uint64_t size)
{
    const MailLink link = mail_link_of(&core.link);
    Address address;
    assert_true(address_parse(span_of(ip), &address));
    Envelope envelope =
        envelope_make(link.plan->config, &address, *login, span_of(login), span_of(from));
    envelope.size = size;
    envelope.reports_acceptance = !is_old_connector;
    envelope.identity.login_is_unverified = is_unverified;
    const Judgement judgement = envelope_judge(&link, &envelope);
    const Verdict verdict = judgement.is_in_doubt ? VERDICT_REJECT : judgement.decision.verdict;
    envelope_count(&link, &envelope, verdict == VERDICT_REJECT, now);
    if (verdict != VERDICT_REJECT && !is_old_connector)
        envelope_accept(&link, &envelope, (AcceptedMail){.recipients = 1, .bytes = size}, now);
    return verdict == VERDICT_ACCEPT;
}

bool offer(const char *login, const char *from, const char *ip)
{
    return offer_sized(login, from, ip, 0);
}

bool offer_other(uint64_t number)
{
    return offer("", numbered("user%u@other%u.test", number).text,
                 numbered("198.51.100.%u", number % 250 + 1).text);
}

void step_at(uint64_t queue, uint64_t disk, bool override)
{
    Snapshot *snapshot = &core.snapshot;
    Sample sample = {.time = now += 2 * SECOND, .override = override};
    for (size_t i = 0; i < snapshot->plan->count; i++)
        if (snapshot->plan->resources[i].measure == MEASURE_DISK)
            sample.readings[i] = (Reading){READING_TAKEN, disk * GB, 100 * GB};
    sample.readings[plan_queue(snapshot->plan)] = (Reading){READING_TAKEN, queue, 0};
    flood_step(snapshot, core.link.tally, &sample, now);
    policy_step(&snapshot->state, snapshot->plan, &sample);
    snapshot->now = snapshot->time = now;
    flood_judge_queue(snapshot, core.link.tally);
}

void step(uint64_t queue)
{
    step_at(queue, 0, false);
}

void flood_by_login(unsigned count)
{
    for (unsigned i = 0; i < count; i++)
        offer("Alice", numbered("fake%u@spam%u.test", i).text,
              numbered("203.0.113.%u", i % 250 + 1).text);
}

void flood_from(const char *login, const char *from, const char *ip)
{
    for (unsigned i = 0; i < 2500; i++)
        offer(login, numbered(from, i).text, numbered(ip, i).text);
}

static bool is_writer(Caller *caller)
{
    return caller == &writer;
}

static void identify(Caller *caller, Text *text)
{
    (void)caller;
    text_add(text, "S-1");
}

const char *ask(Caller *caller, const char *words)
{
    static char buffer[REPLY_SIZE_MOST];
    Text line = SCRATCH(REQUEST_MOST), reply = TEXT_ON(buffer);
    Request request;
    writer = reader = (Caller){.is_writer = is_writer, .identify = identify};
    text_add(&line, words);
    assert_null(request_parse(line.data, line.size, &request));
    verb_run(&core.link, caller, &request, now, &reply);
    return buffer;
}
