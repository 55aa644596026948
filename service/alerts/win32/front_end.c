#include "service/alerts/win32/front_end.h"

#include "config/win32/system.h"
#include "service/alerts/win32/delivery.h"
#include "service/io/worker.h"

#include <stdlib.h>
#include <string.h>

enum { LOAD_RETRY_MS = 3000 };

static const struct {
    Key keys[SETTING_COUNT];
    bool (*load)(Delivery *delivery, Text *why); /* NULL if there is nothing to read */
    DeliveryResult (*send)(Delivery *delivery, Text *answer);
} kinds[RECEIVER_COUNT] = {
    [RECEIVER_WEBHOOK] = {{KEY_AlertWebhookFile, NO_KEY, NO_KEY}, delivery_load_url, delivery_post},
    [RECEIVER_MAIL] = {{KEY_AlertMailRelay, KEY_AlertMailFrom, KEY_AlertMailTo},
                       NULL,
                       delivery_mail},
};

typedef enum { JOB_LOAD, JOB_NEWS, JOB_TEST } Job;

typedef struct {
    Worker worker;
    AlertReceiver kind;

    /* The loop's. */
    News news;
    bool wants_test;
    uint64_t load_at;             /* when to read the receiver's file; UINT64_MAX if it is read */
    char load_failure[NOTE_SIZE]; /* "" if the last try worked, like the next */
    char send_failure[NOTE_SIZE];

    /* The thread's while it is busy. */
    Job job;
    bool must_load;
    Delivery delivery;
    DeliveryResult result;
    char load_answer[NOTE_SIZE];
    char answer[NOTE_SIZE];
} Receiver;

static struct {
    const CoreLink *core;
    char host[ALERT_HOST_SIZE];
    Receiver *receivers[RECEIVER_COUNT]; /* NULL if it is not configured, or memory is short */
} alerts;

static bool is_configured(AlertReceiver receiver)
{
    return *link_config(alerts.core)->text[kinds[receiver].keys[SETTING_WHERE]] != '\0';
}

/* Why alerts do not reach it, or "". */
static const char *failure_of(AlertReceiver receiver)
{
    const Receiver *it = alerts.receivers[receiver];
    if (!it)
        return is_configured(receiver) ? "there is not enough memory" : "";
    return *it->load_failure ? it->load_failure : it->send_failure;
}

static void report_fault(void)
{
    char buffer[2 * NOTE_SIZE];
    Text sentence = TEXT_ON(buffer);
    for (AlertReceiver receiver = 0; receiver < RECEIVER_COUNT; receiver++)
        if (*failure_of(receiver))
            text_format(&sentence, "Alerts by %s fail: %s. ", receiver_names[receiver],
                        failure_of(receiver));
    if (sentence.size > 0)
        text_add(&sentence, "Once that is mended, run: bpctl alert --test");
    alerts.core->set_fault(alerts.core, FAULT_ALERTS, sentence.data);
}

static void answer_test(AlertReceiver receiver, AlertTestState state, const char *answer)
{
    AlertTest *test = &alerts.core->activity->alert_tests[receiver];
    Text copy = TEXT_ON(test->answer);
    text_add(&copy, answer);
    test->state = state;
}

static void run(Worker *worker)
{
    Receiver *it = CONTAINER_OF(worker, Receiver, worker);
    Text answer = TEXT_ON(it->answer);
    bool can_send = true;
    if (it->must_load) {
        Text why = TEXT_ON(it->load_answer);
        /* The URL in memory still serves for news, but a test must not hide a broken file. */
        can_send =
            kinds[it->kind].load(&it->delivery, &why) || (it->job == JOB_NEWS && *it->delivery.url);
    }
    it->result = DELIVERY_FAILED;
    if (!can_send)
        text_add(&answer, it->load_answer);
    else if (it->job != JOB_LOAD)
        it->result = kinds[it->kind].send(&it->delivery, &answer);
}

static void dispatch(Receiver *it)
{
    const uint64_t now = loop_now();
    const bool can_load = kinds[it->kind].load != NULL;
    if (it->worker.busy)
        return;
    if (it->wants_test)
        it->job = JOB_TEST;
    else if (news_take(&it->news, now))
        it->job = JOB_NEWS;
    else if (can_load && now >= it->load_at)
        it->job = JOB_LOAD;
    else
        return;
    /* After a failure the admin may have put a new URL in the file. */
    it->must_load = can_load && (it->load_at != UINT64_MAX || it->wants_test || *it->send_failure);
    it->load_at = UINT64_MAX;
    it->wants_test = false;
    if (it->job != JOB_LOAD)
        alert_compose(&it->delivery.alert, it->job == JOB_NEWS ? &it->news : NULL,
                      alerts.core->snapshot, alerts.host, now);
    worker_submit(&it->worker);
}

/* The next job waits for the next step, which has the newest news, unless it is a test. */
static void on_done(Worker *worker)
{
    Receiver *it = CONTAINER_OF(worker, Receiver, worker);
    const bool is_done = it->result == DELIVERY_DONE;
    memcpy(it->load_failure, it->load_answer, NOTE_SIZE);
    if (*it->load_failure)
        it->load_at = loop_now() + LOAD_RETRY_MS;
    if (it->job != JOB_LOAD) {
        Text failure = TEXT_ON(it->send_failure);
        text_add(&failure, is_done ? "" : it->answer);
    }
    if (it->job == JOB_NEWS)
        news_settle(&it->news, it->result != DELIVERY_FAILED, loop_now());
    if (it->job == JOB_TEST && is_done)
        it->news.retry_at = 0;
    if (it->job == JOB_TEST && !it->wants_test)
        answer_test(it->kind, is_done ? ALERT_TEST_SENT : ALERT_TEST_FAILED, it->answer);
    report_fault();
    if (it->wants_test)
        dispatch(it);
}

static void release(Worker *worker)
{
    free(CONTAINER_OF(worker, Receiver, worker));
}

static const char *setting(AlertReceiver receiver, size_t index)
{
    const Key key = kinds[receiver].keys[index];
    return key == NO_KEY ? "" : link_config(alerts.core)->text[key];
}

static Receiver *start_receiver(AlertReceiver receiver)
{
    Receiver *it = calloc(1, sizeof *it);
    if (!it)
        return NULL;
    it->worker = (Worker){.run = run, .done = on_done, .release = release};
    it->kind = receiver;
    for (size_t i = 0; i < SETTING_COUNT; i++) {
        Text copy = TEXT_ON(it->delivery.settings[i]);
        text_add(&copy, setting(receiver, i));
    }
    if (worker_start(&it->worker))
        return it;
    free(it);
    return NULL;
}

/* Keeps the receiver if its settings stand. Another receiver starts afresh, and hears what lasts.
 */
static void review_receiver(AlertReceiver receiver)
{
    Receiver *it = alerts.receivers[receiver];
    bool is_same = true;
    for (size_t i = 0; it && i < SETTING_COUNT; i++)
        is_same &= strcmp(it->delivery.settings[i], setting(receiver, i)) == 0;
    if (it && is_same) {
        it->load_at = 0;
    } else if (it) {
        worker_retire(&it->worker);
        alerts.receivers[receiver] = NULL;
        answer_test(receiver, ALERT_TEST_FAILED, "its settings have changed; try again");
    }
}

static void on_step(StepKind kind, const State *before)
{
    for (AlertReceiver receiver = 0; receiver < RECEIVER_COUNT; receiver++) {
        if (kind == STEP_RELOAD)
            review_receiver(receiver);
        if (!alerts.receivers[receiver] && is_configured(receiver))
            alerts.receivers[receiver] = start_receiver(receiver);
    }
    report_fault();
    for (AlertReceiver receiver = 0; receiver < RECEIVER_COUNT; receiver++) {
        Receiver *it = alerts.receivers[receiver];
        if (!it)
            continue;
        bool another_fails = false;
        for (AlertReceiver other = 0; other < RECEIVER_COUNT; other++)
            another_fails |= other != receiver && *failure_of(other);
        if (kind == STEP_START)
            news_recall(&it->news, before->pressure.overall);
        news_observe(&it->news, alerts.core->snapshot, another_fails, loop_now());
        dispatch(it);
    }
}

static void on_alert_test(void)
{
    for (AlertReceiver receiver = 0; receiver < RECEIVER_COUNT; receiver++) {
        Receiver *it = alerts.receivers[receiver];
        if (it) {
            answer_test(receiver, ALERT_TEST_PENDING, "");
            it->wants_test = true;
            dispatch(it);
        } else {
            answer_test(receiver, is_configured(receiver) ? ALERT_TEST_FAILED : ALERT_TEST_NONE,
                        failure_of(receiver));
        }
    }
}

const Subscriber *alerts_open(const CoreLink *core)
{
    static const Subscriber subscriber = {.on_step = on_step, .on_alert_test = on_alert_test};
    wchar_t name[ALERT_HOST_SIZE];
    DWORD size = COUNT_OF(name);
    Text host = TEXT_ON(alerts.host);
    text_add_wide(&host,
                  GetComputerNameExW(ComputerNameDnsFullyQualified, name, &size) ? name : L"?");
    alerts.core = core;
    return &subscriber;
}
