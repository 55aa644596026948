#include "service/smtp/win32/mail_loops.h"

#include "config/win32/system.h"

#include <assert.h>

/* More loops than cores, because a loop spends much of its time waiting in calls to sockets. */
enum { LOOPS_A_CORE = 2, RETRY_MS = 50 };

static void on_retry(Timer *timer);

static struct {
    MailLoop loops[SIDE_LOOPS_MOST];
    size_t count;
    Timer retry;
} mail = {.retry.fire = on_retry};

static void on_wake(Operation *operation, DWORD bytes, bool succeeded)
{
    MailLoop *loop = CONTAINER_OF(operation, MailLoop, wake);
    (void)bytes, (void)succeeded;
    loop->woken(loop);
}

bool mail_loops_start(const CoreLink *core, void (*woken)(MailLoop *loop), Text *why)
{
    SYSTEM_INFO system;
    GetSystemInfo(&system);
    const uint64_t wanted =
        min_u64((uint64_t)system.dwNumberOfProcessors * LOOPS_A_CORE, SIDE_LOOPS_MOST);
    for (; mail.count < wanted; mail.count++) {
        MailLoop *loop = &mail.loops[mail.count];
        loop->wake.done = on_wake;
        loop->woken = woken;
        loop->arrivals = LIST_ALONE(loop->arrivals);
        loop->sessions = LIST_ALONE(loop->sessions);
        loop->link = (MailLink){.state = &loop->decisions.state,
                                .drill = &loop->decisions.drill,
                                .deferrals = &loop->decisions.deferrals,
                                .activity = core->activity,
                                .tally = core->tally,
                                .ledger = core->ledger};
        loop->loop = loop_start_side();
        if (!loop->loop)
            break;
    }
    if (mail.count == 0)
        text_add_error(why, GetLastError());
    return mail.count > 0;
}

MailLoop *mail_loops_quietest(void)
{
    assert(mail.count > 0);
    MailLoop *quietest = mail.loops;
    for (size_t i = 1; i < mail.count; i++)
        if (mail.loops[i].load < quietest->load)
            quietest = &mail.loops[i];
    return quietest;
}

/* A post fails while the kernel has no memory, and the main loop must not wait for that to end. */
static void wake(MailLoop *loop)
{
    if (!loop_try_post(loop->loop, &loop->wake) && !mail.retry.is_set)
        timer_after(&mail.retry, RETRY_MS);
}

static void on_retry(Timer *timer)
{
    (void)timer;
    for (size_t i = 0; i < mail.count; i++)
        wake(&mail.loops[i]);
}

void mail_loops_reconsider(void)
{
    for (size_t i = 0; i < mail.count; i++) {
        mail.loops[i].must_reconsider = true;
        wake(&mail.loops[i]);
    }
}

bool mail_loops_are_idle(void)
{
    for (size_t i = 0; i < mail.count; i++)
        if (mail.loops[i].load > 0)
            return false;
    return true;
}

void mail_loops_publish(const Snapshot *snapshot, uint64_t stop_by)
{
    for (MailLoop *loop = mail.loops; loop < mail.loops + mail.count; loop++) {
        AcquireSRWLockExclusive(&loop->mailbox);
        const Plan *untaken = loop->news.plan;
        loop->news.plan = plan_hold(snapshot->plan);
        policy_copy(&loop->news.state, &snapshot->state);
        loop->news.drill = snapshot->activity.drill;
        deferrals_copy(&loop->news.deferrals, &snapshot->deferrals);
        loop->news.stop_by = stop_by;
        loop->has_news = true;
        ReleaseSRWLockExclusive(&loop->mailbox);
        plan_free(untaken);
    }
}

void mail_loop_hand_over(MailLoop *loop, Link *session)
{
    loop->load++;
    AcquireSRWLockExclusive(&loop->mailbox);
    list_move_last(&loop->arrivals, session);
    ReleaseSRWLockExclusive(&loop->mailbox);
    wake(loop);
}

Moment mail_loop_moment(MailLoop *loop)
{
    Decisions *own = &loop->decisions;
    if (loop->has_news) {
        const Plan *old = own->plan;
        AcquireSRWLockExclusive(&loop->mailbox);
        own->plan = loop->link.plan = loop->news.plan;
        policy_copy(&own->state, &loop->news.state);
        own->drill = loop->news.drill;
        deferrals_copy(&own->deferrals, &loop->news.deferrals);
        own->stop_by = loop->news.stop_by;
        loop->news.plan = NULL;
        loop->has_news = false;
        ReleaseSRWLockExclusive(&loop->mailbox);
        plan_free(old);
    }
    return (Moment){&loop->link, loop_now(), own->stop_by};
}

void mail_loop_take_arrivals(MailLoop *loop, Link *into)
{
    AcquireSRWLockExclusive(&loop->mailbox);
    LIST_EACH (link, &loop->arrivals)
        list_move_last(into, link);
    ReleaseSRWLockExclusive(&loop->mailbox);
}
