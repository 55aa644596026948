#include "service/alerts/alert.h"

#include "monitor/wording/outcome_words.h"

#include <inttypes.h>

/* Each phrase follows the topic's name, and is chosen by its grade. */
static const struct {
    const char *event;
    const char *before;
    const char *grades[4];
} wordings[TOPIC_KIND_COUNT] = {
    [TOPIC_OVERRIDE] = {"override", "", {"The override has ended", "An override is in force"}},
    [TOPIC_RESCUE] = {"clean", "", {""}},
    [TOPIC_GROWTH] = {"growth", "", {"", "A census shows what is filling the disk"}},
    [TOPIC_RESOURCE] = {"level",
                        "",
                        {" is Normal", " is nearing Medium", " is Medium", " is High"}},
    [TOPIC_LEVEL] = {"level", "The level is ", {"Normal", "Medium", "High"}},
    [TOPIC_FLOW] = {"level", "", {"No mail is refused any more"}},
    [TOPIC_CONNECTION] = {"fault", "", {"A mail server is connected again", "No mail server has asked for a day, so mail is not guarded"}},
    [TOPIC_READING] = {"fault", "", {" no longer has a fault", " may be unguarded"}},
    [TOPIC_FAULT] = {"fault", "The ", {" fault has ended", " fault has begun"}},
    [TOPIC_CONFIG] = {"fault", "The config ", {"is in force again", "has an error"}},
    [TOPIC_MONITORING] = {"fault", "Monitoring is ", {"on", "off"}},
};

static bool is_forecast(const Topic *topic)
{
    return topic->kind == TOPIC_RESOURCE && topic->grade == GRADE_NEAR && topic->told <= GRADE_NEAR;
}

static void add_grade(const Topic *topic, unsigned grade, Text *text)
{
    text_format(text, "%s%s%s", wordings[topic->kind].before, topic->name,
                topic->kind == TOPIC_FLOW && grade > 0 ? flow_words[grade] : wordings[topic->kind].grades[grade]);
}

static void add_topic(const Topic *topic, const Snapshot *snapshot, uint64_t now, Text *text)
{
    const size_t index = plan_find(snapshot->plan, span_of(topic->name));
    if (topic->kind == TOPIC_RESCUE) {
        text_format(text, "%s\n", snapshot->keeper.pass.summary);
        return;
    }
    if (topic->kind == TOPIC_RESOURCE && index == NO_RESOURCE)
        text_format(text, "%s is no longer watched", topic->name);
    else if (topic->kind == TOPIC_RESOURCE && topic->grade == GRADE_NEAR)
        text_format(text, "%s reaches Medium in about %s", topic->name,
                    duration_phrase(snapshot->facts[index].outlook.medium_in_ms).text);
    else
        add_grade(topic, topic->grade, text);
    text_add(text, ".");
    if (topic->changes > 1)
        text_format(text, " It has changed %" PRIu64 " times since it was last told.",
                    topic->changes);
    if (topic->changes > 1 && topic->worst > topic->grade) {
        text_add(text, " At worst: ");
        add_grade(topic, topic->worst, text);
        text_add(text, ".");
    }
    if (news_is_damped(topic, now))
        text_format(text, " It keeps changing, so its changes are counted and told every %s.",
                    duration_phrase(NEWS_SPACING_MS).text);
    text_add(text, "\n");
}

/* The topic to lead with: the first that got worse, else the first that is sent. */
static const Topic *lead_of(const News *news)
{
    const Topic *lead = NULL;
    for (const Topic *topic = news->topics; topic < news->topics + news->count; topic++) {
        if (topic->sent_changes == 0)
            continue;
        const int worse = lead ? (topic->grade > topic->told) - (lead->grade > lead->told) : 1;
        if (worse > 0 || (worse == 0 && topic->kind < lead->kind))
            lead = topic;
    }
    return lead;
}

static void add_news(Alert *alert, const News *news, const Snapshot *snapshot, uint64_t now,
                     Text *text)
{
    const Topic *lead = lead_of(news);
    bool is_all_well = true, has_recovered = false;
    add_topic(lead, snapshot, now, text);
    for (const Topic *topic = news->topics; topic < news->topics + news->count; topic++) {
        if (topic->kind != TOPIC_RESCUE && topic->kind != TOPIC_GROWTH) {
            is_all_well &= topic->grade == 0 && topic->changes == topic->sent_changes;
            has_recovered |= topic->sent_changes > 0;
        }
        alert->changes = max_u64(alert->changes, topic->sent_changes);
        if (topic != lead && topic->changes > 0)
            add_topic(topic, snapshot, now, text);
    }
    alert->event = is_all_well && has_recovered         ? "recovery"
                   : is_forecast(lead) ? "forecast"
                                       : wordings[lead->kind].event;
}

static void add_each(const char *lines, const char *before, const char *after, Text *text)
{
    EACH_LINE (line, lines) {
        text_add(text, before);
        text_add_line(text, line, SENTENCE_SIZE);
        text_format(text, "%s\n", after);
    }
}

static void add_explanation(const Report *report, Text *text)
{
    add_each(report->summary, "", "", text);
    add_each(report->causes, "", "", text);
    add_each(report->remedies, "To end it: ", ".", text);
    add_each(report->partial_remedies, "To ease it: ", ".", text);
    add_each(report->next_steps, "", "", text);
    EACH_RESOURCE (it, report)
        if (it->level != LEVEL_NORMAL || it->medium_soon)
            text_format(text, "%s: %s.\n", it->name, it->reading);
    Span errors = span_of(report->config_errors);
    if (errors.size > 0) {
        text_add_line(text, span_cut(&errors, "\n"), SENTENCE_SIZE);
        text_add(text, "\n");
    }
}

void alert_compose(Alert *alert, const News *news, const Snapshot *snapshot, const char *host,
                   uint64_t now)
{
    static Report report;
    report_make(&report, snapshot, now, REPORT_WHOLE);
    alert->event = "test";
    alert->level = level_names[report.level];
    alert->health = health_names[report.health];
    alert->time = snapshot->time;
    alert->changes = 0;
    Text name = TEXT_ON(alert->host);
    text_add(&name, host);

    Text text = TEXT_ON(alert->text);
    text_format(&text, "%s: ", host);
    if (news)
        add_news(alert, news, snapshot, now, &text);
    else
        text_add(&text, "This is a test of BackPressure's alerts.\n");
    add_explanation(&report, &text);
    text_mark_cut(&text, "...\nFor the rest, run: bpctl explain\n");
}
