#include "tests/world/mail_server.h"

#include "service/http/decide.h"
#include "tests/world/disks.h"
#include "tests/world/promises.h"
#include "tests/world/service.h"

#include <assert.h>

enum { DELIVERED_PER_HOUR = 900, RETRIES_MOST = 40000, QUEUE_MOST = 1 << 17 };
/* The least patient of the usual senders, and the time that RFC 5321 gives MAIL FROM. */
#define GIVES_UP_AFTER (2 * DAY)
#define HANGS_UP_AFTER (5 * MINUTE)

MailServerState mail_server;

static struct {
    size_t count;
    uint64_t due_at;
    Message all[RETRIES_MOST];
} retries;
static double deliveries_owed;
/* The kind of sender of each message that can be delivered, the oldest first. */
static struct {
    uint64_t first, end;
    uint8_t kinds[QUEUE_MOST];
    uint64_t stamps[QUEUE_MOST];
    uint64_t undeliverable_stamp; /* of the first of those; or 0 */
    uint64_t stuck_first, stuck_end;
} queue;

/* A file is named by its place among those that can be delivered, or among the rest. */
static void add_file_name(bool is_undeliverable, uint64_t place, Text *text)
{
    char name[] = {is_undeliverable ? 'u' : 'd', 0, 0, 0, 0, 0, 0, ' '};
    for (size_t i = 1; i <= 6; i++, place /= 26)
        name[i] = (char)('a' + place % 26);
    text_add_span(text, (Span){name, sizeof name});
}

static void list_file(bool is_undeliverable, uint64_t place)
{
    char buffer[WORD_SIZE];
    Text name = TEXT_ON(buffer);
    add_file_name(is_undeliverable, place, &name);
    tally_list_file(service_link()->tally, span_of(name.data));
}

void mail_server_list_files(void)
{
    if (!world.scenario.server->reports_files)
        return;
    for (uint64_t place = queue.first; place < queue.end; place++)
        list_file(false, place);
    for (uint64_t place = queue.stuck_first; place < queue.stuck_end; place++)
        list_file(true, place);
    tally_end_count(service_link()->tally, world.now);
}

void mail_server_boot(void)
{
    if (!world.scenario.server->is_exchange)
        return;
    mail_server.exchange.product = "Exchange 2019";
    mail_server.exchange.started = wall_clock();
    mail_server.exchange_level = LEVEL_NORMAL;
    /* No real boot ends within the second of the last event before it. */
    mail_server.exchange.event.time =
        min_u64(mail_server.exchange.event.time, wall_clock() / SECOND * SECOND - SECOND);
}

void mail_server_meter(void)
{
    const Disk *disk = &disks[world.scenario.queue_volume];
    const uint64_t percent = disk->used * 100 / disk->size;
    const Level was = mail_server.exchange_level;
    const Level level = percent >= (was == LEVEL_HIGH ? 97 : 99)     ? LEVEL_HIGH
                        : percent >= (was == LEVEL_NORMAL ? 96 : 94) ? LEVEL_MEDIUM
                                                                     : LEVEL_NORMAL;
    if (!world.scenario.server->is_exchange || level == was)
        return;
    mail_server.exchange_level = level;
    mail_server.exchange.event =
        (ExchangeLevelEvent){wall_clock() / SECOND * SECOND, level > was, true, level};
}

bool mail_server_refuses_strangers(void)
{
    const CoreLink *link = service_link();
    return link && world.scenario.server->asks && link_config(link)->number[KEY_EnforceDecisions] &&
           policy_decide_for(&link->snapshot->state, SOURCE_INTERNET).verdict == VERDICT_REJECT;
}

/* With the service down, the connectors let mail pass. */
static Answer ask(const HttpQuery *query)
{
    const ServerKind *server = world.scenario.server;
    if (mail_server.exchange_level > (query->authenticated ? LEVEL_MEDIUM : LEVEL_NORMAL))
        return ANSWER_REFUSED_BY_SERVER;
    if (!server->asks || !service_link())
        return ANSWER_PASSED;
    const Decision decision = http_decide(service_link(), query, world.now).decision;
    const bool is_delayed = decision.verdict == VERDICT_DELAY && server->can_delay;
    const bool is_refused =
        decision.verdict == VERDICT_REJECT || (is_delayed && decision.delay_ms >= HANGS_UP_AFTER);
    mail_server.asked_at = world.now;
    mail_server.refused += is_refused;
    mail_server.delayed += is_delayed;
    return is_refused ? ANSWER_REFUSED : is_delayed ? ANSWER_DELAYED : ANSWER_PASSED;
}

static Answer take_in(const Behaviour *sender, HttpQuery *query, Answer answer)
{
    const Disk *disk = &disks[world.scenario.queue_volume];
    if (answer >= ANSWER_REFUSED || sender->is_rejected)
        return answer;
    if (disk->size - disk->used < sender->size)
        return ANSWER_REFUSED_BY_SERVER;
    const size_t kind = sender_kind_of(sender);
    query->recipients = max_u64(sender->recipients, 1);
    if (sender->is_undeliverable && queue.undeliverable_stamp == 0)
        queue.undeliverable_stamp = wall_clock();
    mail_server.waiting += query->recipients;
    mail_server.waiting_of[kind] += query->recipients;
    char buffer[HTTP_FILES_SIZE];
    Text files = TEXT_ON(buffer);
    for (uint64_t i = 0; i < query->recipients && world.scenario.server->reports_files; i++)
        add_file_name(sender->is_undeliverable,
                      i + (sender->is_undeliverable ? queue.stuck_end : queue.end), &files);
    queue.stuck_end += sender->is_undeliverable ? query->recipients : 0;
    for (uint64_t i = 0; i < query->recipients && !sender->is_undeliverable; i++) {
        assert(queue.end - queue.first < QUEUE_MOST);
        queue.stamps[queue.end % QUEUE_MOST] = wall_clock();
        queue.kinds[queue.end++ % QUEUE_MOST] = (uint8_t)kind;
    }
    if (world.scenario.server->asks && service_link())
        http_accept(service_link(), query, span_of(files.data), world.now);
    return answer;
}

/* True if its sender will try again. */
static bool attempt(Message *message)
{
    static HttpQuery query;
    const Behaviour *sender = message->sender;
    const unsigned number = message->number % sender->spread;
    char address[WORD_SIZE];
    query.authenticated = sender->login != NULL;
    query.reports = query.verified = true;
    query.waits = world.scenario.server->can_delay;
    query.size = sender->size;
    snprintf(query.login, sizeof query.login, sender->login ? sender->login : "", number);
    snprintf(query.from, sizeof query.from, *sender->from ? sender->from : "<>", number);
    snprintf(address, sizeof address, sender->address, number);
    query.has_address = address_parse(span_of(address), &query.address);

    Attempt it = {message, query.login, query.from, take_in(sender, &query, ask(&query)), false};
    const bool is_deferred = it.answer >= ANSWER_REFUSED && sender->retries;
    it.bounces = is_deferred && world.now >= message->first_at + GIVES_UP_AFTER;
    EACH_PROMISE(promise, on_attempt)
    promise->on_attempt(&it);
    message->next_at = world.now + (15 * MINUTE << min_u64(message->tries++, 4));
    return is_deferred && !it.bounces;
}

void mail_server_offer(const Behaviour *sender, unsigned number)
{
    Message message = {.sender = sender, .number = number, .first_at = world.now};
    if (!attempt(&message))
        return;
    assert(retries.count < RETRIES_MOST);
    retries.all[retries.count++] = message;
    retries.due_at = min_u64(retries.due_at, message.next_at);
}

static void retry(void)
{
    size_t kept = 0;
    retries.due_at = NEVER;
    for (Message *it = retries.all; it < retries.all + retries.count; it++)
        if (it->next_at > world.now || attempt(it)) {
            retries.due_at = min_u64(retries.due_at, it->next_at);
            retries.all[kept++] = *it;
        }
    retries.count = kept;
}

void mail_server_go_on(uint64_t ms)
{
    if (world.now >= retries.due_at)
        retry();
    if (world_has("stalled_delivery", VOLUMES))
        return;
    deliveries_owed += (double)ms * (double)DELIVERED_PER_HOUR / (double)HOUR;
    const uint64_t delivered = min_u64((uint64_t)deliveries_owed, queue.end - queue.first);
    deliveries_owed -= (double)(uint64_t)deliveries_owed;
    for (uint64_t i = 0; i < delivered; i++)
        mail_server.waiting_of[queue.kinds[queue.first++ % QUEUE_MOST]]--;
    mail_server.waiting = excess_u64(mail_server.waiting, delivered);
}

uint64_t mail_server_oldest_stamp(void)
{
    const uint64_t first = queue.first < queue.end ? queue.stamps[queue.first % QUEUE_MOST] : 0;
    return first > 0 && queue.undeliverable_stamp > 0 ? min_u64(first, queue.undeliverable_stamp)
                                                      : max_u64(first, queue.undeliverable_stamp);
}

void mail_server_remove_undeliverable(void)
{
    queue.undeliverable_stamp = 0;
    queue.stuck_first = queue.stuck_end;
    for (size_t i = 0; sender_kinds[i].name; i++) {
        const Behaviour *sender = sender_kinds[i].details;
        if (sender && sender->is_undeliverable) {
            mail_server.waiting -= mail_server.waiting_of[i];
            mail_server.waiting_of[i] = 0;
        }
    }
}
