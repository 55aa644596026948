#include "service/alerts/news.h"

#include "config/base/path.h"
#include "monitor/trace/weekly.h"

#include <string.h>

static const uint64_t retry_delays[] = {2 * SECOND, 10 * SECOND, 30 * SECOND, MINUTE,
                                        2 * MINUTE, 5 * MINUTE,  10 * MINUTE};
/* While one recipient is deferred, the others' next news waits for the retry. So that comes every
   minute, and this often. */
enum { DEFERRED_TRIES_MOST = 240 };
/* A fill that pauses, or that the keeper holds back, is still one incident. */
#define WARNING_LASTS_MS HOUR
#define REPEAT_QUIET_MS DAY
#define QUEUE "SubmissionQueue"
#define CONFIG_ECHO_MS (30 * MINUTE)
#define CAUSE_WAIT_MS (3 * MINUTE)
/* Time for Exchange's transport to be restarted, and to start after Windows has. */
#define TRANSPORT_RESTART_MS (40 * SECOND)
#define TRANSPORT_START_MS (5 * MINUTE)

static void set_grade(News *news, Topic *topic, unsigned grade, uint64_t mark)
{
    const bool is_change = grade != topic->grade || mark != topic->mark;
    topic->changes += is_change;
    news->edition += is_change;
    topic->grade = grade;
    topic->mark = mark;
    topic->is_cause_told &= grade > 0;
    if (grade > topic->worst)
        topic->worst = grade;
}

Topic *news_topic(News *news, TopicKind kind, const char *name)
{
    for (size_t i = 0; i < news->count; i++)
        if (news->topics[i].kind == kind && span_is(span_of(name), news->topics[i].name))
            return &news->topics[i];
    if (news->count == TOPICS_MOST)
        return NULL;
    Topic *topic = &news->topics[news->count++];
    *topic = (Topic){.kind = kind};
    Text copy = TEXT_ON(topic->name);
    text_add(&copy, name);
    return topic;
}

/* NULL if the grade is 0, or there is no room. */
static Topic *see(News *news, TopicKind kind, const char *name, unsigned grade, uint64_t mark)
{
    Topic *topic = grade > 0 ? news_topic(news, kind, name) : NULL;
    if (topic) {
        topic->is_seen = true;
        topic->held_until = 0;
        set_grade(news, topic, grade, mark);
    }
    return topic;
}

static void follow_resource(Topic *topic, const Facts *facts, uint64_t now)
{
    Text volume = TEXT_ON(topic->volume);
    text_add(&volume, facts->volume);
    topic->has_cause = facts->has_cause;
    const bool is_warning = topic->worst == GRADE_NEAR;
    if (is_warning)
        topic->held_until = now + WARNING_LASTS_MS;
    if (!is_warning || !*facts->volume || facts->has_cause ||
        facts->outlook.medium_in_ms < 5 * CAUSE_WAIT_MS)
        topic->waits_until = now;
    else if (topic->waits_until == 0)
        topic->waits_until = now + CAUSE_WAIT_MS;
}

static void see_resource(News *news, const Snapshot *snapshot, size_t index, uint64_t now)
{
    const Resource *resource = &snapshot->plan->resources[index];
    const ResourceState *it = &snapshot->state.resources[index];
    const Facts *facts = &snapshot->facts[index];
    const ResourceGrade grade = it->level == LEVEL_HIGH     ? GRADE_HIGH
                                : it->level == LEVEL_MEDIUM ? GRADE_MEDIUM
                                : facts->outlook.is_near    ? GRADE_NEAR
                                                            : GRADE_NORMAL;
    Topic *topic = resource->effect == EFFECT_ADVISES
                       ? NULL
                       : see(news, TOPIC_RESOURCE, resource->name, grade, 0);
    if (topic)
        follow_resource(topic, facts, now);
    see(news, TOPIC_READING, resource->name,
        it->unreadable                          ? INPUT_GONE
        : snapshot_is_in_doubt(snapshot, index) ? INPUT_FLAWED
                                                : INPUT_SOUND,
        0);
}

/* A disk that cannot be read keeps the warnings that it had. A short one's mark is no news. */
static void see_volume_warnings(News *news, const Snapshot *snapshot, size_t index)
{
    const Resource *resource = &snapshot->plan->resources[index];
    const bool is_unread =
        resource->measure == MEASURE_DISK && !snapshot->state.resources[index].has_value;
    for (VolumeWarning it = 0; it < VOLUME_WARNING_COUNT; it++) {
        const TopicKind kind = (TopicKind)((int)TOPIC_FILLING + (int)it);
        const bool is_outranked = it == VOLUME_PAST_MARK && snapshot->facts[index].warnings[it] &&
                                  volume_outlook(snapshot, index).is_short;
        const Topic *had =
            is_unread || is_outranked ? news_topic(news, kind, resource->name) : NULL;
        see(news, kind, resource->name, had ? had->grade : snapshot->facts[index].warnings[it], 0);
    }
    /* A fill that has come is no longer expected, but that is no good news to tell. */
    Topic *overtaken = resource->measure == MEASURE_DISK && !is_unread &&
                               volume_outlook(snapshot, index).has_filled
                           ? news_topic(news, TOPIC_FILLING, resource->name)
                           : NULL;
    if (overtaken) {
        news->edition += overtaken->grade > 0;
        overtaken->grade = overtaken->told = overtaken->worst = overtaken->tried = 0;
        overtaken->changes = overtaken->sent_changes = 0;
    }
}

static bool stands(const News *news, TopicKind kind)
{
    for (size_t i = 0; i < news->count; i++)
        if (news->topics[i].kind == kind && news->topics[i].grade > 0)
            return true;
    return false;
}

/* Exchange's back pressure is not known to have ended until its level is read again. */
static Flow unread_flow(News *news, const ExchangeStatus *exchange)
{
    const Topic *had =
        exchange_state(exchange) == EXCHANGE_UNREADABLE ? news_topic(news, TOPIC_FLOW, "") : NULL;
    return had && (had->grade == FLOW_EXCHANGE_MEDIUM || had->grade == FLOW_EXCHANGE_HIGH)
               ? (Flow)had->grade
               : FLOW_OPEN;
}

static void see_outcome(News *news, const Snapshot *snapshot, uint64_t now)
{
    const Outcome outcome = outcome_of(snapshot, now);
    if (outcome.flow != FLOW_EXCHANGE_STOPPED)
        news->exchange_ran_at = now;
    const bool may_be_planned =
        outcome.flow == FLOW_EXCHANGE_STOPPED && !stands(news, TOPIC_FLOW) &&
        now < (news->exchange_ran_at > 0 ? news->exchange_ran_at + TRANSPORT_RESTART_MS
                                         : snapshot->started + TRANSPORT_START_MS);
    const Flow flow = (Flow)max_u64(outcome.flow, unread_flow(news, &snapshot->exchange));
    if (flow_level(flow) != LEVEL_NORMAL && !may_be_planned)
        see(news, TOPIC_FLOW, "", flow, 0);
    /* An admin who has only just installed is still connecting the server. */
    see(news, TOPIC_CONNECTION, "",
        outcome.guard == GUARD_SILENT ||
            (outcome.guard == GUARD_NOT_CONNECTED &&
             (now >= snapshot->started + CONNECTION_LASTS_MS || stands(news, TOPIC_CONNECTION))),
        0);
}

void news_recall(News *news, Level level, bool has_crashed)
{
    /* The level is saved by itself, and may be the later of the two. */
    if (!stands(news, TOPIC_LEVEL))
        see(news, TOPIC_LEVEL, "", level, 0);
    see(news, TOPIC_SERVICE, "", has_crashed ? SERVICE_CRASHED : SERVICE_RUNS, 0);
    news->edition++;
}

static bool is_on(const Topic *disk, const char *root)
{
    return *disk->volume && path_is_same(span_of(disk->volume), span_of(root));
}

/* One that is short on that volume, or with NULL on any; else NULL. */
static const Topic *short_disk(const News *news, const char *root)
{
    const Topic *found = NULL;
    for (const Topic *it = news->topics; it < news->topics + news->count; it++)
        if (it->grade > 0 && *it->volume && (!root || is_on(it, root)) &&
            (!found || it->is_cause_told))
            found = it;
    return found;
}

/* With no incident to belong to, the keeper's news is told once for as long as it keeps coming. */
static void note_keeper(News *news, TopicKind kind, const char *name, bool is_of_incident,
                        uint64_t now)
{
    Topic *topic = news_topic(news, kind, name);
    if (!topic)
        return;
    if (is_of_incident || topic->repaid_at <= now)
        set_grade(news, topic, 1, news->edition + 1);
    topic->repaid_at = now + REPEAT_QUIET_MS;
}

/* Keeps the two sentences of each volume that lost files, and not the reasons why others stay. */
static void note_rescue(News *news, const char *summary, uint64_t now)
{
    Text text = TEXT_ON(news->cleaning);
    for (const char *at = summary; (at = strstr(at, "Freed ")) != NULL;) {
        const char *deeds = strstr(at, ". "), *end = deeds ? strstr(deeds + 1, ". ") : NULL;
        const Span both = {at, end ? (size_t)(end + 1 - at) : strlen(at)};
        text_format(&text, "%s%.*s", text.size > 0 ? " " : "", SPAN_ARGS(both));
        at += both.size;
    }
    note_keeper(news, TOPIC_RESCUE, "", short_disk(news, NULL) != NULL, now);
}

static void note_growth(News *news, const char *root, uint64_t now)
{
    char name[RESOURCE_NAME_SIZE];
    Text cut = TEXT_ON(name);
    text_add(&cut, root);
    const Topic *disk = short_disk(news, name);
    if (disk && !disk->is_cause_told)
        note_keeper(news, TOPIC_GROWTH, name, true, now);
}

static void see_faults(News *news, const Snapshot *snapshot, bool another_fails, uint64_t now)
{
    const Messages *errors = snapshot->config_errors;
    if (errors)
        news->config_echoes_until = now + CONFIG_ECHO_MS;
    for (Fault fault = 0; fault < FAULT_COUNT; fault++) {
        const bool lasts = fault == FAULT_ALERTS ? another_fails : *snapshot->faults[fault] != '\0';
        Topic *topic = lasts ? news_topic(news, TOPIC_FAULT, fault_kinds[fault].name) : NULL;
        if (topic &&
            (topic->grade > 0 || fault != FAULT_KEEPER || now >= news->config_echoes_until))
            see(news, TOPIC_FAULT, fault_kinds[fault].name, 1, 0);
    }
    see(news, TOPIC_CONFIG, "",
        !errors                    ? INPUT_SOUND
        : errors->has_missing_file ? INPUT_GONE
                                   : INPUT_FLAWED,
        0);
}

/* What came and went under a mute is dropped, and what stands is news again. */
static void end_mute(News *news)
{
    for (Topic *topic = news->topics; topic < news->topics + news->count; topic++) {
        const bool is_standing = topic->grade > 0 && !topic_is_momentary(topic);
        topic->changes = max_u64(topic->sent_changes,
                                 is_standing || (topic->told > 0 && !topic_is_momentary(topic)));
        topic->worst = topic->grade;
        topic->repaid_at = 0;
        if (is_standing)
            topic->told = topic->tried = 0;
    }
}

void news_tell_again(News *news)
{
    for (Topic *topic = news->topics; topic < news->topics + news->count; topic++) {
        topic->changes = max_u64(topic->changes, topic->grade > 0 && !topic_is_momentary(topic));
        topic->told = topic->tried = 0;
        topic->sent_changes = 0;
    }
    news->failures = 0;
    news->retry_at = news->quiet_until = 0;
}

static void see_moments(News *news, const Snapshot *snapshot, uint64_t now)
{
    if (news->has_observed && news->rescues != snapshot->keeper.rescues)
        note_rescue(news, snapshot->keeper.pass.summary, now);
    if (news->has_observed && news->findings != snapshot->keeper.findings)
        note_growth(news, snapshot->keeper.finding.root, now);
    const TopSenders *top = &snapshot->top_senders;
    const bool could_read = !news->cannot_read_senders;
    news->cannot_read_senders = *top->error && (top->trouble & TROUBLE_QUEUE);
    if (news->has_observed && (news->top_sender_news != snapshot->top_sender_news ||
                               (could_read && news->cannot_read_senders)))
        see(news, TOPIC_TOP_SENDER, "", 1, news->edition + 1);
    news->top_sender_news = snapshot->top_sender_news;
    news->has_observed = true;
    news->rescues = snapshot->keeper.rescues;
    news->findings = snapshot->keeper.findings;
}

/* It is not known to have ended while the shortage that it made cannot be read. And a doubt mostly
   ends in seconds, with a name that is worth more. */
static void see_flood(News *news, const Snapshot *snapshot, uint64_t now)
{
    const HeavySenders *heavy = &snapshot->deferrals.heavy;
    const bool is_open = heavy->count == 0 ? snapshot->state.hidden != LEVEL_NORMAL
                                           : heavy_flood_kind(heavy) == FLOOD_IN_DOUBT &&
                                                 now < heavy->doubt_since + MINUTE;
    const Topic *had = is_open ? news_topic(news, TOPIC_FLOOD, "") : NULL;
    see(news, TOPIC_FLOOD, "", had ? had->grade : heavy_flood_kind(heavy),
        had ? had->mark : heavy->mark);
}

void news_observe(News *news, const Snapshot *snapshot, bool another_fails, uint64_t now)
{
    for (size_t i = 0; i < news->count; i++)
        news->topics[i].is_seen = false;
    see(news, TOPIC_OVERRIDE, "", snapshot->state.override, snapshot->override.until);
    for (size_t i = 0; i < snapshot->plan->count; i++)
        see_resource(news, snapshot, i, now);
    for (size_t i = 0; i < snapshot->plan->count; i++)
        see_volume_warnings(news, snapshot, i);
    see_moments(news, snapshot, now);
    see_flood(news, snapshot, now);
    see(news, TOPIC_STUCK, "", snapshot->backlog.state == BACKLOG_STUCK, 0);
    see(news, TOPIC_LEVEL, "", policy_logged_pressure(&snapshot->state).overall, 0);
    see_outcome(news, snapshot, now);
    see_faults(news, snapshot, another_fails, now);
    see(news, TOPIC_MONITORING, "", !snapshot->plan->config->number[KEY_EnableResourceMonitoring],
        0);

    size_t kept = 0;
    for (size_t i = 0; i < news->count; i++) {
        Topic *topic = &news->topics[i];
        if (!topic->is_seen && !topic_is_momentary(topic) && now >= topic->held_until)
            set_grade(news, topic, 0, 0);
        if ((topic->grade > 0 && !topic_is_momentary(topic)) || topic->changes > 0 ||
            topic->repaid_at > now)
            news->topics[kept++] = *topic;
    }
    news->count = kept;
    const bool is_muted = mute_remaining_ms(&snapshot->activity.alerts.mute, snapshot->time) > 0;
    if (news->is_muted && !is_muted)
        end_mute(news);
    news->is_muted = is_muted;
}

bool news_is_damped(const Topic *topic, uint64_t now)
{
    return excess_u64(topic->repaid_at, now) > (NEWS_BURST - 1) * NEWS_SPACING_MS;
}

/* The highest of each among a topic and the other disks of its volume. */
typedef struct {
    unsigned grade, told, worst;
} Grades;

static Grades grades_of(const News *news, const Topic *topic)
{
    Grades all = {0};
    for (const Topic *it = news->topics; it < news->topics + news->count; it++)
        if (it == topic || (*topic->volume && strcmp(it->volume, topic->volume) == 0))
            all = (Grades){(unsigned)max_u64(all.grade, it->grade),
                           (unsigned)max_u64(all.told, it->told),
                           (unsigned)max_u64(all.worst, it->worst)};
    return all;
}

bool news_is_worse(const News *news, const Topic *topic)
{
    if (topic_is_momentary(topic))
        return topic->changes > 0;
    return topic->grade > grades_of(news, topic).told;
}

/* A stuck queue and its count are one trouble, which ends when both have. */
static bool queue_is_in_trouble(const News *news)
{
    for (const Topic *it = news->topics; it < news->topics + news->count; it++)
        if (it->grade > 0 && (it->kind == TOPIC_STUCK ||
                              (it->kind == TOPIC_RESOURCE && strcmp(it->name, QUEUE) == 0)))
            return true;
    return false;
}

static bool is_due(const News *news, const Topic *topic, uint64_t now)
{
    /* While a disk is short, cleaning is told with the next step or the end. */
    if (topic->changes == 0 || (topic->kind == TOPIC_RESCUE && short_disk(news, NULL)))
        return false;
    if (topic->kind != TOPIC_TOP_SENDER && news_is_worse(news, topic))
        return now >= topic->waits_until;
    if (news_is_damped(topic, now))
        return false;
    const Grades it = grades_of(news, topic);
    const bool is_of_queue = topic->kind == TOPIC_STUCK || strcmp(topic->name, QUEUE) == 0;
    const bool has_ended = it.grade == 0 && !(is_of_queue && queue_is_in_trouble(news));
    const bool was_missed = it.worst > max_u64(it.told, it.grade);
    switch (topic->kind) {
    case TOPIC_RESOURCE:
        return has_ended || was_missed ||
               (it.told == GRADE_HIGH && it.grade < GRADE_HIGH && !stands(news, TOPIC_FLOW));
    case TOPIC_LEVEL:
        return has_ended && !stands(news, TOPIC_RESOURCE) && !queue_is_in_trouble(news);
    case TOPIC_STUCK:
        return has_ended || was_missed;
    case TOPIC_FLOW:
        return has_ended || was_missed || flow_is_outage(it.told) != flow_is_outage(it.grade);
    default:
        return true;
    }
}

/* The cause follows an alert of a disk only if that alert did not have it. */
static void note_causes_told(News *news)
{
    const Topic *const end = news->topics + news->count;
    for (Topic *disk = news->topics; disk < end; disk++)
        for (const Topic *it = news->topics; disk->grade > 0 && it < end; it++)
            disk->is_cause_told |=
                it->sent_changes > 0 &&
                (it == disk ? disk->has_cause : it->kind == TOPIC_GROWTH && is_on(disk, it->name));
}

bool news_take(News *news, uint64_t now)
{
    /* Something worse than the failed alert held does not wait for that alert's retry. */
    bool may_try = now >= news->retry_at;
    for (size_t i = 0; i < news->count; i++)
        may_try |= news->topics[i].grade > max_u64(news->topics[i].told, news->topics[i].tried);
    bool has_any = false;
    for (size_t i = 0; may_try && !has_any && i < news->count; i++)
        has_any = is_due(news, &news->topics[i], now);
    if (!has_any || news->is_muted || now < news->quiet_until)
        return false;
    for (Topic *topic = news->topics; topic < news->topics + news->count; topic++) {
        topic->sent_changes = topic->changes;
        topic->sent_grade = topic->grade;
        if (topic->grade > topic->tried)
            topic->tried = topic->grade;
    }
    return true;
}

void news_settle(News *news, Arrival arrival, uint64_t retry_after_ms, uint64_t now)
{
    const bool is_deferred = arrival == ARRIVED_BUT_DEFERRED;
    const bool is_over =
        is_deferred ? news->failures >= DEFERRED_TRIES_MOST : arrival != ARRIVED_NOWHERE;
    const uint64_t delay = retry_delays[min_u64(news->failures, COUNT_OF(retry_delays) - 1)];
    news->quiet_until = now + min_u64(retry_after_ms, HOUR);
    news->retry_at = is_over ? 0 : now + (is_deferred ? min_u64(delay, MINUTE) : delay);
    news->failures = is_over ? 0 : news->failures + 1;
    if (is_over)
        note_causes_told(news);
    for (size_t i = 0; i < news->count; i++) {
        Topic *topic = &news->topics[i];
        if (is_over && topic->sent_changes > 0) {
            if (topic->sent_grade <= topic->told || topic_is_momentary(topic))
                topic->repaid_at = max_u64(topic->repaid_at, now) + NEWS_SPACING_MS;
            topic->told = topic->sent_grade;
            topic->tried = 0;
            topic->changes -= topic->sent_changes;
            if (topic->changes == 0)
                topic->worst = topic->grade;
        }
        topic->sent_changes = 0;
    }
}
