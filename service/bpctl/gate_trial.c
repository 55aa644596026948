#include "service/bpctl/gate_trial.h"

#include "service/smtp/win32/backend_probe.h"

#include <string.h>

enum { PATIENCE_MS = 15000 };

/* The service's own probe runs here, against a core that has nothing but the draft's settings. */
static struct {
    Snapshot snapshot;
    CoreLink core;
    Endpoint backend;
    BackendProbe probe;
    char fault[NOTE_SIZE]; /* "" once mail is known to pass */
} trial;

static void on_judged(const char *fault)
{
    Text stored = TEXT_ON(trial.fault);
    text_add(&stored, fault ? fault : "");
}

static bool changes_the_way(const Config *old, const Config *new)
{
    return new->number[KEY_SmtpGateListen] &&
           (!old->number[KEY_SmtpGateListen] || old->errors.count > 0 ||
            old->number[KEY_SmtpGateForwardClient] != new->number[KEY_SmtpGateForwardClient] ||
            strcmp(old->text[KEY_SmtpGateBackend], new->text[KEY_SmtpGateBackend]) != 0);
}

bool gate_trial_passes(const Draft *draft, Text *problem)
{
    const Config *config = draft->plan->config;
    const char *backend = config->text[KEY_SmtpGateBackend];
    if (!changes_the_way(draft->old->config, config) ||
        !endpoint_parse(span_of(backend), &trial.backend))
        return true;
    trial.snapshot.plan = draft->plan;
    trial.core = (CoreLink){.snapshot = &trial.snapshot, .activity = &trial.snapshot.activity};
    on_judged("cannot be tried, for want of memory");
    if (loop_create()) {
        on_judged("does not answer in time");
        trial.probe = (BackendProbe){.judged = on_judged, .ended = loop_quit};
        backend_probe_start(&trial.probe, &trial.core, &trial.backend, loop_now() + PATIENCE_MS);
        loop_run();
    }
    if (*trial.fault)
        text_format(problem,
                    "the mail server at %s (SmtpGateBackend) %s, so every sender would be turned "
                    "away",
                    backend, trial.fault);
    return !*trial.fault;
}
