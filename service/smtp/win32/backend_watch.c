#include "service/smtp/win32/backend_watch.h"

#include "service/smtp/win32/backend_probe.h"

enum {
    HEALTHY_INTERVAL_MS = 5000,
    FAULTY_INTERVAL_MS = 2000,
    /* However many sessions fail, probes begin no closer together than this. */
    SPACING_MS = 1000,
    /* A silent backend counts as hung after PATIENCE_MS, and is listened to for LISTEN_MS more. */
    PATIENCE_MS = 10000,
    LISTEN_MS = 30000,
};

static void on_due(Timer *timer);
static void on_overdue(Timer *timer);
static void on_judged(const char *fault);
static void schedule(void);

static struct {
    const CoreLink *core; /* NULL while nothing is watched */
    Endpoint backend;
    uint64_t forwarding;
    uint64_t probed_at;   /* when the last probe began */
    uint64_t stale_until; /* a session that began before this says nothing of the backend now */
    uint64_t next_at;
    uint64_t patience; /* grows for a backend that is slow but does answer */
    Timer due;
    Timer overdue;
    BackendProbe probe;
} watch = {.due.fire = on_due,
           .overdue.fire = on_overdue,
           .probe = {.judged = on_judged, .ended = schedule}};

/* What the mail loops have seen. */
static struct {
    _Atomic uint64_t proved_at; /* when the newest session that worked began */
    atomic_bool is_doubted;
    atomic_bool proof_is_news; /* the main loop wants to hear of the next session that works */
} sessions;

static uint64_t proved_at(void)
{
    const uint64_t at = sessions.proved_at;
    return at < watch.stale_until ? 0 : at;
}

static void schedule(void)
{
    if (watch.core && watch.probe.step == BACKEND_PROBE_IDLE)
        timer_at(&watch.due, watch.next_at);
}

static void on_due(Timer *timer)
{
    (void)timer;
    /* Sessions that work put the probe off without waking this loop. */
    if (!atomic_exchange(&sessions.is_doubted, false) && proved_at() > 0)
        watch.next_at = max_u64(watch.next_at, proved_at() + HEALTHY_INTERVAL_MS);
    if (loop_now() < watch.next_at) {
        schedule();
        return;
    }
    watch.probed_at = loop_now();
    watch.next_at = watch.probed_at + HEALTHY_INTERVAL_MS;
    timer_after(&watch.overdue, watch.patience);
    backend_probe_start(&watch.probe, watch.core, &watch.backend,
                        watch.probed_at + watch.patience + LISTEN_MS);
}

static void report(const char *fault)
{
    /* A busy server can turn the probe away while mail passes. */
    if (proved_at() > watch.probed_at)
        return;
    char buffer[NOTE_SIZE];
    Text text = TEXT_ON(buffer);
    text_format(&text, "The mail server at %s (SmtpGateBackend) %s, so no mail can pass the gate.",
                link_config(watch.core)->text[KEY_SmtpGateBackend], fault);
    watch.core->set_fault(watch.core, FAULT_BACKEND, text.data);
    sessions.proof_is_news = true;
    watch.stale_until = watch.probed_at;
    watch.next_at = min_u64(watch.next_at, loop_now() + FAULTY_INTERVAL_MS);
}

static void on_overdue(Timer *timer)
{
    (void)timer;
    report(watch.probe.step == BACKEND_PROBE_CONNECTING ? "does not take connections"
           : watch.probe.step == BACKEND_PROBE_GREETING ? "sends no greeting"
                                                        : "does not answer EHLO");
}

static void on_judged(const char *fault)
{
    timer_cancel(&watch.overdue);
    if (fault) {
        report(fault);
        return;
    }
    const uint64_t now = loop_now();
    watch.patience = min_u64(max_u64(PATIENCE_MS, 2 * (now - watch.probed_at)), MINUTE);
    watch.next_at = now + HEALTHY_INTERVAL_MS;
    watch.core->set_fault(watch.core, FAULT_BACKEND, "");
}

void backend_watch_stop(void)
{
    watch.core = NULL;
    timer_cancel(&watch.due);
    timer_cancel(&watch.overdue);
    backend_probe_abandon(&watch.probe);
}

void backend_watch_update(const CoreLink *core)
{
    const Config *config = link_config(core);
    const uint64_t forwarding = config->number[KEY_SmtpGateForwardClient];
    Endpoint backend;
    if (!config->number[KEY_SmtpGateListen] ||
        !endpoint_parse(span_of(config->text[KEY_SmtpGateBackend]), &backend)) {
        backend_watch_stop();
        core->set_fault(core, FAULT_BACKEND, "");
        return;
    }
    if (watch.core && forwarding == watch.forwarding && endpoint_equal(&backend, &watch.backend))
        return;
    backend_watch_stop();
    watch.core = core;
    watch.backend = backend;
    watch.forwarding = forwarding;
    watch.patience = PATIENCE_MS;
    watch.next_at = watch.stale_until = loop_now();
    schedule();
}

static void on_news(Operation *operation, DWORD bytes, bool succeeded)
{
    (void)operation, (void)bytes, (void)succeeded;
    if (!watch.core)
        return;
    if (proved_at() > watch.stale_until)
        watch.core->set_fault(watch.core, FAULT_BACKEND, "");
    sessions.proof_is_news = *watch.core->snapshot->faults[FAULT_BACKEND];
    if (sessions.is_doubted)
        watch.next_at = min_u64(watch.next_at, watch.probed_at + SPACING_MS);
    schedule();
}

/* If the post fails, the next probe comes all the same. */
static void tell_main_loop(void)
{
    static Operation news = {.done = on_news};
    loop_try_post(loop_main(), &news);
}

void backend_watch_proved(uint64_t opened_at)
{
    uint64_t newest = sessions.proved_at;
    while (opened_at > newest &&
           !atomic_compare_exchange_weak(&sessions.proved_at, &newest, opened_at))
        continue;
    if (sessions.proof_is_news && atomic_exchange(&sessions.proof_is_news, false))
        tell_main_loop();
}

void backend_watch_doubt(void)
{
    if (!atomic_exchange(&sessions.is_doubted, true))
        tell_main_loop();
}
