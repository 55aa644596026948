#include "service/alerts/news_file.h"

#include <inttypes.h>

/* After a start it takes a while to find some things again: the forecast relearns, and a fault
   shows at the next try. For `held_ms` their absence is no recovery. */
static const struct {
    const char *name;
    unsigned highest;
    uint64_t held_ms;
} kinds[TOPIC_KIND_COUNT] = {
    [TOPIC_SERVICE] = {"service", SERVICE_CRASHED, 0},
    [TOPIC_OVERRIDE] = {"override", 1, 0},
    [TOPIC_RESCUE] = {"clean", 1, 0},
    [TOPIC_GROWTH] = {"growth", 1, 0},
    [TOPIC_TOP_SENDER] = {"sender", 1, 0},
    [TOPIC_FLOOD] = {"flood", FLOOD_IN_DOUBT, 2 * MINUTE},
    [TOPIC_STUCK] = {"stuck", 1, 6 * MINUTE},
    [TOPIC_RESOURCE] = {"resource", GRADE_HIGH, 0},
    [TOPIC_LEVEL] = {"level", LEVEL_HIGH, 0},
    [TOPIC_FLOW] = {"mail", FLOW_COUNT - 1, 0},
    [TOPIC_FILLING] = {"filling", 1, 0},
    [TOPIC_OLD_LOGS] = {"old_logs", 1, 0},
    [TOPIC_MARK] = {"past_mark", 1, 0},
    [TOPIC_CONNECTION] = {"connection", 1, 0},
    [TOPIC_READING] = {"reading", INPUT_GONE, MINUTE},
    [TOPIC_FAULT] = {"fault", 1, 2 * MINUTE},
    [TOPIC_CONFIG] = {"config", INPUT_GONE, 0},
    [TOPIC_MONITORING] = {"monitoring", 1, 0},
};

static uint64_t held_ms(const Topic *topic)
{
    if (topic->kind == TOPIC_RESOURCE && topic->grade == GRADE_NEAR)
        return 10 * MINUTE;
    if (topic->kind == TOPIC_FLOW && topic->grade != FLOW_INTERNET_REFUSED &&
        topic->grade != FLOW_ALL_REFUSED)
        return 30 * SECOND;
    return kinds[topic->kind].held_ms;
}

void news_write(const News *news, const char *receiver, Text *lines)
{
    for (const Topic *it = news->topics; it < news->topics + news->count; it++)
        if (it->changes > 0 || (it->grade > 0 && !topic_is_momentary(it)))
            text_format(lines, "%s\t%s\t%s\t%u\t%u\t%u\t%" PRIu64 "\r\n", receiver,
                        kinds[it->kind].name, it->name, it->grade, it->told, it->worst,
                        it->changes);
}

typedef struct {
    TopicKind kind;
    Span name;
    uint64_t grades[3], changes;
} StoredTopic;

static bool parse_topic(Span line, StoredTopic *topic)
{
    const Span kind_name = span_cut(&line, "\t");
    topic->kind = 0;
    while (topic->kind < TOPIC_KIND_COUNT && !span_is(kind_name, kinds[topic->kind].name))
        topic->kind++;
    topic->name = span_cut(&line, "\t");
    for (size_t i = 0; i < COUNT_OF(topic->grades); i++)
        if (topic->kind == TOPIC_KIND_COUNT ||
            !span_to_number(span_cut(&line, "\t"), &topic->grades[i]) ||
            topic->grades[i] > kinds[topic->kind].highest)
            return false;
    return span_to_number(span_trim(line), &topic->changes);
}

bool news_is_topic(Span line)
{
    return parse_topic(line, &(StoredTopic){0});
}

static void read_topic(News *news, Span line, uint64_t now)
{
    StoredTopic stored;
    if (!parse_topic(line, &stored))
        return;
    char buffer[RESOURCE_NAME_SIZE];
    Text name = TEXT_ON(buffer);
    text_add_excerpt(&name, stored.name);
    Topic *topic = news_topic(news, stored.kind, name.data);
    if (!topic)
        return;
    if (topic->grade == 0 && topic->changes == 0) {
        topic->grade = (unsigned)stored.grades[0];
        topic->told = (unsigned)stored.grades[1];
        topic->is_cause_told = topic->told > 0;
        topic->held_until = now + held_ms(topic);
    }
    topic->worst = (unsigned)max_u64(topic->worst, stored.grades[2]);
    topic->changes = min_u64(topic->changes + min_u64(stored.changes, UINT32_MAX), UINT32_MAX);
}

void news_read(News *news, const char *receiver, Span lines, uint64_t now)
{
    while (lines.size > 0) {
        Span line = span_cut(&lines, "\n");
        if (span_is(span_cut(&line, "\t"), receiver))
            read_topic(news, line, now);
    }
}

void news_write_mute(const Mute *mute, uint64_t time, Text *lines)
{
    if (mute->until > time)
        text_format(lines, MUTE_LINE_NAME "\t%" PRIu64 "\t%" PRIu64 "\t%s\r\n", mute->from,
                    mute->until, mute->reason);
}

void news_read_mute(Mute *mute, Span lines)
{
    while (lines.size > 0) {
        Span line = span_cut(&lines, "\n");
        Mute stored = {0};
        if (!span_is(span_cut(&line, "\t"), MUTE_LINE_NAME) ||
            !span_to_number(span_cut(&line, "\t"), &stored.from) ||
            !span_to_number(span_cut(&line, "\t"), &stored.until) || stored.from <= mute->from ||
            stored.until - stored.from > MUTE_MOST_MS)
            continue;
        Text reason = TEXT_ON(stored.reason);
        text_add_line(&reason, span_trim(line), line.size);
        *mute = stored;
    }
}
