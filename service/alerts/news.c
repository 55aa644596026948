#include "service/alerts/news.h"

#include <string.h>

static const uint64_t retry_delays[] = {2 * SECOND,  10 * SECOND, MINUTE, 5 * MINUTE,
                                        15 * MINUTE, 30 * MINUTE, HOUR};

static void set_grade(Topic *topic, unsigned grade, uint64_t mark)
{
    topic->changes += grade != topic->grade || mark != topic->mark;
    topic->grade = grade;
    topic->mark = mark;
    if (grade > topic->worst)
        topic->worst = grade;
}

/* Adds the topic if it is new. NULL if there is no room. */
static Topic *topic_for(News *news, TopicKind kind, const char *name)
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

static void see(News *news, TopicKind kind, const char *name, unsigned grade, uint64_t mark)
{
    Topic *topic = grade > 0 ? topic_for(news, kind, name) : NULL;
    if (topic) {
        topic->is_seen = true;
        set_grade(topic, grade, mark);
    }
}

static void see_resource(News *news, const Snapshot *snapshot, size_t index)
{
    const Resource *resource = &snapshot->plan->resources[index];
    const ResourceState *it = &snapshot->state.resources[index];
    const Facts *facts = &snapshot->facts[index];
    const ResourceGrade grade = it->level == LEVEL_HIGH     ? GRADE_HIGH
                                : it->level == LEVEL_MEDIUM ? GRADE_MEDIUM
                                : facts->outlook.is_near    ? GRADE_NEAR
                                                            : GRADE_NORMAL;
    if (resource->effect != EFFECT_ADVISES)
        see(news, TOPIC_RESOURCE, resource->name, grade, 0);
    see(news, TOPIC_READING, resource->name, it->unreadable || (*facts->note && !it->has_failed),
        0);
}

static void see_outcome(News *news, const Snapshot *snapshot, uint64_t now)
{
    const Outcome outcome = outcome_of(snapshot, now);
    see(news, TOPIC_FLOW, "", flow_level(outcome.flow) == LEVEL_NORMAL ? FLOW_OPEN : outcome.flow, 0);
    /* An admin who has only just installed is still connecting the server. */
    see(news, TOPIC_CONNECTION, "",
        outcome.guard == GUARD_SILENT ||
            (outcome.guard == GUARD_NOT_CONNECTED && now >= snapshot->started + CONNECTION_LASTS_MS), 0);
}

void news_recall(News *news, Level level)
{
    Topic *topic = topic_for(news, TOPIC_LEVEL, "");
    if (topic)
        topic->grade = topic->told = level;
}

void news_observe(News *news, const Snapshot *snapshot, bool another_fails, uint64_t now)
{
    for (size_t i = 0; i < news->count; i++)
        news->topics[i].is_seen = false;
    see(news, TOPIC_OVERRIDE, "", snapshot->state.override, snapshot->override.until);
    for (size_t i = 0; i < snapshot->plan->count; i++)
        see_resource(news, snapshot, i);
    see(news, TOPIC_LEVEL, "", snapshot->state.pressure.overall, 0);
    see_outcome(news, snapshot, now);
    see(news, TOPIC_RESCUE, "", snapshot->keeper.rescues > 0, snapshot->keeper.rescues);
    see(news, TOPIC_GROWTH, "", snapshot->keeper.findings > 0, snapshot->keeper.findings);
    for (Fault fault = 0; fault < FAULT_COUNT; fault++)
        see(news, TOPIC_FAULT, fault_names[fault],
            fault == FAULT_ALERTS ? another_fails : *snapshot->faults[fault] != '\0', 0);
    see(news, TOPIC_CONFIG, "", snapshot->config_errors != NULL, 0);
    see(news, TOPIC_MONITORING, "", !snapshot->plan->config->number[KEY_EnableResourceMonitoring],
        0);

    size_t kept = 0;
    for (size_t i = 0; i < news->count; i++) {
        Topic *topic = &news->topics[i];
        if (!topic->is_seen)
            set_grade(topic, 0, 0);
        if (topic->grade > 0 || topic->changes > 0 || topic->repaid_at > now)
            news->topics[kept++] = *topic;
    }
    news->count = kept;
}

bool news_is_damped(const Topic *topic, uint64_t now)
{
    return excess_u64(topic->repaid_at, now) > (NEWS_BURST - 1) * NEWS_SPACING_MS;
}

bool news_take(News *news, uint64_t now)
{
    /* Something worse than the failed alert held does not wait for that alert's retry. */
    bool may_try = now >= news->retry_at;
    for (size_t i = 0; i < news->count; i++)
        may_try |= news->topics[i].grade > max_u64(news->topics[i].told, news->topics[i].tried);
    bool is_due = false;
    for (size_t i = 0; may_try && i < news->count; i++) {
        Topic *topic = &news->topics[i];
        if (topic->changes == 0 || (topic->grade <= topic->told && news_is_damped(topic, now)))
            continue;
        topic->sent_changes = topic->changes;
        topic->sent_grade = topic->grade;
        if (topic->grade > topic->tried)
            topic->tried = topic->grade;
        is_due = true;
    }
    return is_due;
}

void news_settle(News *news, bool has_arrived, uint64_t now)
{
    const bool is_over = has_arrived || news->failures == COUNT_OF(retry_delays);
    news->retry_at = is_over ? 0 : now + retry_delays[news->failures];
    news->failures = is_over ? 0 : news->failures + 1;
    for (size_t i = 0; i < news->count; i++) {
        Topic *topic = &news->topics[i];
        if (is_over && topic->sent_changes > 0) {
            if (topic->sent_grade <= topic->told)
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
