#include "service/alerts/alert.h"

#include "config/base/path.h"
#include "monitor/clean/pass_words.h"
#include "monitor/wording/outcome_words.h"
#include "monitor/wording/queue_words.h"
#include "monitor/wording/top_sender_words.h"
#include "monitor/wording/volume_warning_words.h"

#include "service/alerts/brief.h"

#include <inttypes.h>
#include <string.h>

/* Each phrase follows the topic's name, and is chosen by its grade. */
static const struct {
    const char *event;
    const char *before;
    const char *grades[5];
} wordings[TOPIC_KIND_COUNT] = {
    [TOPIC_SERVICE] = {"service",
                       "BackPressure ",
                       {"is running again", "has stopped",
                        "has started again after a crash or a loss of power"}},
    [TOPIC_OVERRIDE] = {"override", "", {"The override has ended", "An override is in force"}},
    [TOPIC_RESCUE] = {"clean", "", {"", "Old logs have been cleaned to make room"}},
    [TOPIC_GROWTH] = {"growth", "", {"", "A census shows what is filling the disk"}},
    [TOPIC_TOP_SENDER] = {"sender",
                          "",
                          {"", "The mail server's own records show who sends the most"}},
    [TOPIC_FLOOD] = {"flood",
                     "",
                     {"No sender's mail stands out any more", "One sender's mail piles up",
                      "Several senders' mail piles up", "Many strangers flood the server",
                      "Mail piles up, and its senders cannot yet be told apart"}},
    [TOPIC_STUCK] = {"stuck", "The queue is ", {"no longer stuck", "stuck"}},
    [TOPIC_RESOURCE] = {"level",
                        "",
                        {" is Normal", " is nearing Medium", " is Medium", " is High"}},
    [TOPIC_LEVEL] = {"level", "The level is ", {"Normal", "Medium", "High"}},
    [TOPIC_FLOW] = {"level", "", {"No mail is refused any more"}},
    [TOPIC_FILLING] = {"volume", "", {" is no longer expected to fill soon", " is filling"}},
    [TOPIC_OLD_LOGS] = {"volume",
                        "",
                        {" is no longer warned of for its database logs",
                         " has untruncated database logs"}},
    [TOPIC_MARK] = {"volume", "", {" is no longer past WarnAt", " has reached WarnAt"}},
    [TOPIC_CONNECTION] = {"fault",
                          "",
                          {"A mail server is connected again",
                           "No mail server has asked for a day, so mail is not guarded"}},
    [TOPIC_READING] = {"fault", "", {" is measured again", " may be unguarded", " cannot be read"}},
    [TOPIC_FAULT] = {"fault", "The trouble with ", {" is over", " goes on"}},
    [TOPIC_CONFIG] = {"fault",
                      "The config ",
                      {"is in force again", "has an error", "has an error"}},
    [TOPIC_MONITORING] = {"fault", "Monitoring is ", {"on", "off"}},
};

#define EXPLAIN_STEP "For the cause and the cure, run: bpctl explain"
enum { HOST_SHOWN = 64, LABEL_SHOWN = 160, STEP_MOST = 220, CLEANING_KEPT = 160 };

/* What an alert is made from. */
typedef struct {
    const Snapshot *snapshot;
    const Report *report;
    const News *news;
    const Topic *lead;          /* NULL in a test or a heartbeat */
    const ResourceReport *disk; /* the short one that the alert is about, or NULL */
    uint64_t now;
} Draft;

#define EACH_SENT(it, draft)                                                                       \
    for (const Topic *(it) = (draft)->news->topics;                                                \
         (draft)->lead && (it) < (draft)->news->topics + (draft)->news->count; (it)++)             \
        if ((it)->sent_changes > 0)

static bool is_short(const ResourceReport *it)
{
    return it && it->has_volume && (it->level != LEVEL_NORMAL || it->medium_soon);
}

/* The resource that the topic is about, or for a disk the one that speaks for its volume. */
static const ResourceReport *resource_of(const Report *report, const Topic *topic)
{
    const ResourceReport *own =
        topic->kind == TOPIC_RESOURCE ? report_find(report, span_of(topic->name)) : NULL;
    /* A reload can hand a volume over to a resource of another name. */
    const char *volume = topic->kind == TOPIC_GROWTH ? topic->name
                         : own                       ? own->volume
                                                     : topic->volume;
    if (own && !own->has_volume)
        return own;
    EACH_RESOURCE (it, report)
        if (it->has_volume && path_is_same(span_of(it->volume), span_of(volume)) &&
            report_speaks_for_volume(report, it))
            return own || topic->kind == TOPIC_GROWTH || is_short(it) ? it : NULL;
    return own;
}

static void add_disk(const ResourceReport *disk, Text *text)
{
    text_format(text, "%s has %s free", disk->volume, size_phrase(disk->free, ROUND_DOWN).text);
    if (disk->medium_soon)
        text_format(text, ", and reaches Medium in about %s",
                    duration_phrase(disk->medium_in_ms).text);
    else if (disk->level == LEVEL_HIGH && !disk->refuses)
        text_add(text, disk->free < MB ? ", so whatever writes there fails"
                                       : ", and whatever writes there fails once it is full");
    text_add(text, ".");
}

/* An admin knows a disk by its path. */
static const char *name_of(const Draft *draft, const Topic *topic)
{
    const Plan *plan = draft->snapshot->plan;
    const size_t index = plan_find(plan, span_of(topic->name));
    return index != NO_RESOURCE && plan->resources[index].measure == MEASURE_DISK
               ? plan->resources[index].target
               : topic->name;
}

static void add_reading(const Draft *draft, const Topic *topic, Text *text)
{
    const ResourceReport *it = report_find(draft->report, span_of(topic->name));
    text_format(text, "%s%s.", name_of(draft, topic),
                it ? wordings[TOPIC_READING].grades[topic->grade] : " is no longer watched");
}

static void add_resource(const Draft *draft, const Topic *topic, Text *text)
{
    const ResourceReport *it = resource_of(draft->report, topic);
    if (!it)
        text_format(text, "%s is no longer watched.", topic->name);
    else if (it->unreadable)
        text_format(text, "%s cannot be read.", name_of(draft, topic));
    else if (it->has_volume && !is_short(it) && topic->grade == GRADE_NEAR)
        text_format(text, "%s was nearing Medium, and is not now: %s free.", it->volume,
                    size_phrase(it->free, ROUND_DOWN).text);
    else if (is_short(it) || (it->has_volume && topic->grade > 0))
        add_disk(it, text);
    else if (it->has_volume)
        text_format(text, "%s has room again: %s free.", it->volume,
                    size_phrase(it->free, ROUND_DOWN).text);
    else if (it->medium_soon)
        text_format(text, "%s reaches Medium in about %s.", it->name,
                    duration_phrase(it->medium_in_ms).text);
    else
        text_format(text, "%s%s.", it->name, wordings[TOPIC_RESOURCE].grades[topic->grade]);
}

static VolumeWarning warning_of(const Topic *topic)
{
    return (VolumeWarning)(topic->kind - TOPIC_FILLING);
}

/* The disk of a volume's warning, if it can be read; else NO_RESOURCE. */
static size_t warned_disk(const Draft *draft, const Topic *topic)
{
    const size_t index = topic && topic->kind >= TOPIC_FILLING && topic->kind <= TOPIC_MARK
                             ? plan_find(draft->snapshot->plan, span_of(topic->name))
                             : NO_RESOURCE;
    return index != NO_RESOURCE && draft->report->resources[index].has_volume ? index : NO_RESOURCE;
}

static bool leads_with_warning(const Draft *draft)
{
    return warned_disk(draft, draft->lead) != NO_RESOURCE && draft->lead->grade > 0;
}

static void add_volume_warning(const Draft *draft, const Topic *topic, Text *text)
{
    const size_t disk = warned_disk(draft, topic);
    if (topic->grade > 0)
        volume_warning_describe(draft->snapshot, disk, warning_of(topic), text);
    else
        text_format(text, "%s%s", draft->report->resources[disk].volume,
                    wordings[topic->kind].grades[0]);
    text_add(text, ".");
}

/* FAULT_COUNT if the topic is no fault. */
static Fault fault_of(const Topic *topic)
{
    for (Fault fault = 0; topic->kind == TOPIC_FAULT && fault < FAULT_COUNT; fault++)
        if (strcmp(fault_kinds[fault].name, topic->name) == 0)
            return fault;
    return FAULT_COUNT;
}

/* The words of whatever has the trouble, or "". */
static Span detail_of(const Draft *draft, const Topic *topic)
{
    Span errors = span_of(draft->report->config_errors);
    const ResourceReport *resource = report_find(draft->report, span_of(topic->name));
    if (fault_of(topic) < FAULT_COUNT)
        return span_of(draft->snapshot->faults[fault_of(topic)]);
    return topic->kind == TOPIC_CONFIG                ? span_cut(&errors, "\n")
           : topic->kind == TOPIC_READING && resource ? span_of(resource->note)
           : topic->kind == TOPIC_OVERRIDE            ? span_of(draft->report->override_reason)
                                                      : span_of("");
}

static Span first_sentence(Span words)
{
    for (size_t i = 0; i + 1 < words.size; i++)
        if (words.data[i] == '.' && words.data[i + 1] == ' ')
            return (Span){words.data, i + 1};
    return words;
}

/* Adds nothing for a topic that another line tells. */
static void add_topic(const Draft *draft, const Topic *topic, Text *text)
{
    const bool has_crashed = topic->kind == TOPIC_SERVICE && topic->worst == SERVICE_CRASHED;
    const Fault fault = fault_of(topic);
    if (topic->kind == TOPIC_RESOURCE)
        add_resource(draft, topic, text);
    else if (topic->kind == TOPIC_FLOOD && topic->grade > 0 &&
             heavy_only_sends_much(&draft->snapshot->deferrals.heavy))
        text_format(text, "%s unusually much.",
                    topic->grade == FLOOD_OF_ONE ? "One login sends" : "Several logins send");
    else if (topic->kind == TOPIC_READING)
        add_reading(draft, topic, text);
    else if (warned_disk(draft, topic) != NO_RESOURCE)
        add_volume_warning(draft, topic, text);
    else if (topic->kind == TOPIC_FAULT && detail_of(draft, topic).size > 0)
        text_add_span(text, first_sentence(detail_of(draft, topic)));
    else if (!topic_is_momentary(topic) && topic->kind != TOPIC_FLOW && topic->kind != TOPIC_LEVEL)
        text_format(text, "%s%s%s.", wordings[topic->kind].before,
                    fault < FAULT_COUNT ? fault_kinds[fault].subject : topic->name,
                    wordings[topic->kind].grades[has_crashed ? topic->worst : topic->grade]);
}

/* Of topics that are as new, the earlier kind leads, and then the higher grade. */
static bool comes_before(const News *news, const Topic *a, const Topic *b)
{
    /* The keeper's findings only come with other news. */
    if (topic_is_momentary(a) != topic_is_momentary(b))
        return topic_is_momentary(b);
    if (news_is_worse(news, a) != news_is_worse(news, b))
        return news_is_worse(news, a);
    return a->kind != b->kind ? a->kind < b->kind : a->grade > b->grade;
}

static const Topic *lead_of(const News *news)
{
    const Topic *lead = NULL;
    for (const Topic *topic = news->topics; topic < news->topics + news->count; topic++)
        if (topic->sent_changes > 0 && (!lead || comes_before(news, topic, lead)))
            lead = topic;
    return lead;
}

static void weigh_news(Alert *alert, const Plan *plan, const News *news, const Topic *lead)
{
    bool has_recovered = false, has_dropped_one = false;
    alert->is_all_well = true;
    for (const Topic *topic = news->topics; topic < news->topics + news->count; topic++) {
        alert->changes = max_u64(alert->changes, topic->sent_changes);
        if (topic_is_momentary(topic))
            continue;
        /* The report forgets Exchange's High while its level cannot be read. */
        if (topic->kind == TOPIC_FLOW && topic->grade == FLOW_EXCHANGE_HIGH)
            alert->health = HEALTH_CRITICAL;
        alert->is_all_well &= topic->grade == 0 && topic->changes == topic->sent_changes;
        alert->was_missed |=
            topic->sent_changes > 0 && topic->worst > max_u64(topic->grade, topic->told);
        has_recovered |= topic->sent_changes > 0 && topic->kind != TOPIC_SERVICE;
        has_dropped_one |= topic->kind == TOPIC_RESOURCE && topic->sent_changes > 0 &&
                           plan_find(plan, span_of(topic->name)) == NO_RESOURCE;
    }
    const bool is_forecast =
        lead->kind == TOPIC_RESOURCE && lead->grade == GRADE_NEAR && lead->told <= GRADE_NEAR;
    alert->event = alert->is_all_well && has_recovered && !has_dropped_one ? "recovery"
                   : is_forecast                                           ? "forecast"
                                 : wordings[lead->kind].event;
}

static const Topic *sent_topic(const Draft *draft, TopicKind kind)
{
    EACH_SENT(it, draft)
    if (it->kind == kind)
        return it;
    return NULL;
}

static void add_cleaning(const Draft *draft, Text *text)
{
    if (*draft->news->cleaning)
        text_add(text, draft->news->cleaning);
    else
        text_format(text, "%s.", wordings[TOPIC_RESCUE].grades[1]);
}

/* What senders meet, without what the rest of the line says better. "" if that is not known. */
static const char *mail_words(const Report *report, bool stands_alone)
{
    if (stands_alone || report->flow != FLOW_OPEN || report->is_stuck || report->refuses_heavy ||
        report->holds_in_doubt)
        return report->headline;
    if (report->guard == GUARD_EXCHANGE && !report->has_exchange_level)
        return "";
    return report->guard == GUARD_ENFORCED ? flow_words[FLOW_OPEN] : report->headline;
}

/* The news, the drive and what senders meet. News of one volume must not pass for another's. */
static void add_first_line(const Draft *draft, Text *text)
{
    const Report *report = draft->report;
    const ResourceReport *worst = report_next_volume(report, NULL);
    const Topic *lead = draft->lead;
    const size_t size = text->size;
    if (draft->disk)
        add_disk(draft->disk, text);
    else if (lead && lead->kind == TOPIC_RESCUE)
        add_cleaning(draft, text);
    else if (lead && !(lead->kind == TOPIC_STUCK && report->is_stuck && report->flow == FLOW_OPEN))
        add_topic(draft, lead, text);
    if (is_short(worst) && draft->disk != worst) {
        text_add(text, text->size > size ? " " : "");
        add_disk(worst, text);
    }
    const char *mail = mail_words(report, text->size == size);
    if (*mail)
        text_format(text, "%s%s.", text->size > size ? " " : "", mail);
}

/* True if the alert is about a volume, and the report's main cause and first step are not. */
static bool needs_disks_own_cause(const Draft *draft)
{
    const HeavySenders *heavy = &draft->snapshot->deferrals.heavy;
    return draft->disk && (draft->disk != report_next_volume(draft->report, NULL) ||
                           (heavy->waiting > 0 && !heavy->fills_disk));
}

static bool only_sends_much(const Draft *draft)
{
    return draft->lead && heavy_only_sends_much(&draft->snapshot->deferrals.heavy);
}

static void add_cause(const Draft *draft, Text *text)
{
    const Snapshot *snapshot = draft->snapshot;
    const Report *report = draft->report;
    const Topic *lead = draft->lead;
    const Span detail = lead ? detail_of(draft, lead) : span_of("");
    bool only_repeats_a_disk = false;
    EACH_RESOURCE (it, report)
        only_repeats_a_disk |= it->has_volume && span_starts(span_of(report->main_cause), it->name);
    if (only_sends_much(draft) && lead->kind == TOPIC_FLOOD) {
        queue_words_of_flood(&snapshot->deferrals.heavy, NAMES_SHOWN, text);
    } else if (leads_with_warning(draft)) {
        volume_warning_add_cause(snapshot, warned_disk(draft, lead), warning_of(lead), text);
    } else if (lead && detail.size > 0) {
        const size_t told = lead->kind == TOPIC_FAULT ? first_sentence(detail).size : 0;
        text_add_span(text, (Span){detail.data + told, detail.size - told});
    } else if (sent_topic(draft, TOPIC_TOP_SENDER) && top_sender_words_has_any(snapshot) &&
               !sent_topic(draft, TOPIC_FLOOD)) {
        top_sender_words_of(&snapshot->top_senders, 0, NAMES_SHOWN, text);
    } else if (needs_disks_own_cause(draft)) {
        const PassVolume *known = pass_find_volume(&snapshot->keeper.pass, draft->disk->volume);
        const Facts *facts = &snapshot->facts[draft->disk - report->resources];
        if (known && facts->has_cause)
            pass_words_cause(known, facts->cause_age_ms, text);
    } else if (*report->main_cause && !only_repeats_a_disk) {
        text_add(text, report->main_cause);
    } else if (sent_topic(draft, TOPIC_GROWTH)) {
        pass_words_cause(&snapshot->keeper.finding, draft->now - snapshot->keeper.found_at, text);
    }
    /* The first finding is the level. */
    Span findings = span_of(report->findings);
    span_cut(&findings, "\n");
    if (text->size == 0 && report->health != HEALTH_OK && report->level == LEVEL_NORMAL &&
        !draft->disk && (!lead || lead->grade == 0) && findings.size > 0)
        text_format(text, "Needs attention: %.*s.", (int)strcspn(findings.data, "\n"),
                    findings.data);
}

static void add_step(const Draft *draft, Text *text)
{
    const Report *report = draft->report;
    const char *who = strstr(report->next_steps, "To see who sends");
    const bool asks_who =
        sent_topic(draft, TOPIC_TOP_SENDER) || *draft->snapshot->top_senders.error;
    char buffer[SENTENCE_SIZE];
    Text password = TEXT_ON(buffer);
    if (only_sends_much(draft))
        queue_words_first_step(draft->snapshot, report->guard, &password);
    if (only_sends_much(draft) && draft->lead->kind == TOPIC_FLOOD) {
        text_add(text, password.data);
    } else if (who && asks_who && !sent_topic(draft, TOPIC_FLOOD) && !draft->disk) {
        text_add_span(text, (Span){who, strcspn(who, "\n")});
    } else if (leads_with_warning(draft)) {
        volume_warning_add_step(draft->snapshot, warned_disk(draft, draft->lead),
                                warning_of(draft->lead), text);
    } else if (needs_disks_own_cause(draft)) {
        const Span volume = path_trim(span_of(draft->disk->volume));
        text_format(text, "To see what grew on %.*s, run: bpctl space \"%.*s\"", SPAN_ARGS(volume),
                    SPAN_ARGS(volume));
    } else if (sent_topic(draft, TOPIC_FLOOD) || strcmp(password.data, report->first_step) != 0) {
        text_add(text, report->first_step);
    }
    /* Half a command is worse than none. */
    if (text->size > STEP_MOST || (text->size == 0 && report->health != HEALTH_OK)) {
        text_truncate(text, 0);
        text_add(text, EXPLAIN_STEP);
    }
}

/* Takes back what was added since `size` if it has been said, and else puts a space after it. */
static void keep_if_new(Text *text, size_t size, const char *first_line, const char *cause)
{
    const char *added = text->data + size;
    if (strstr(text->data, added) < added || strstr(first_line, added) || strstr(cause, added))
        text_truncate(text, size);
    else
        text_add(text, " ");
}

/* What came and went before it could be told. */
static void add_missed(const Draft *draft, const Topic *topic, Text *text)
{
    const ResourceReport *it = resource_of(draft->report, topic);
    const Level worst = topic->worst == GRADE_HIGH ? LEVEL_HIGH : LEVEL_MEDIUM;
    if (topic->worst <= max_u64(topic->grade, topic->told))
        return;
    if (topic->kind == TOPIC_FLOW)
        text_format(text, "At worst: %s.", flow_words[topic->worst]);
    else if (topic->kind == TOPIC_RESOURCE && topic->worst > GRADE_NEAR &&
             !(it && it->level >= worst))
        text_format(text, "%s was %s.", it && it->has_volume ? it->volume : topic->name,
                    level_names[worst]);
}

static void add_other_news(const Draft *draft, const char *first_line, const char *cause,
                           Text *text)
{
    EACH_SENT(it, draft)
    {
        const size_t size = text->size;
        add_missed(draft, it, text);
        keep_if_new(text, size, first_line, cause);
    }
    EACH_SENT(it, draft)
    {
        const size_t size = text->size;
        add_topic(draft, it, text);
        keep_if_new(text, size, first_line, cause);
    }
    if (draft->lead && draft->lead->changes > 2 && news_is_damped(draft->lead, draft->now) &&
        !topic_is_momentary(draft->lead))
        text_format(text, "It has changed %" PRIu64 " times since it was last told.",
                    draft->lead->changes);
}

/* Without its age, an old census would pass for a new one. */
static void add_keeping_age(Text *text, const char *line, size_t most)
{
    const char *found = strstr(line, PASS_WORDS_AGE);
    const Span age = span_of(found ? found : "");
    const size_t size = text->size;
    brief_add(text, span_trim((Span){line, strlen(line) - age.size}), excess_u64(most, age.size));
    if (text->size > size)
        text_add_line(text, age, age.size);
}

void alert_compose(Alert *alert, AlertPurpose purpose, const News *news, const Snapshot *snapshot,
                   const char *host, uint64_t now)
{
    static Report report;
    /* A heartbeat goes to a monitor, which has no use for a sender's name. */
    report_make(&report, snapshot, now,
                REPORT_WHOLE | (purpose == ALERT_AS_HEARTBEAT ? 0 : REPORT_NAMES));
    *alert = (Alert){.purpose = purpose,
                     .event = "test",
                     .level = report.level,
                     .health = report.health,
                     .time = snapshot->time};
    Text name = TEXT_ON(alert->host), label = TEXT_ON(alert->label);
    text_add(&name, host);
    text_add(&label, snapshot->plan->config->text[KEY_AlertLabel]);

    const Topic *lead = purpose == ALERT_OF_NEWS ? lead_of(news) : NULL;
    const ResourceReport *disk = lead ? resource_of(&report, lead) : NULL;
    const Draft draft = {snapshot, &report, news, lead, is_short(disk) ? disk : NULL, now};
    if (lead)
        weigh_news(alert, snapshot->plan, news, lead);

    static char buffers[ALERT_LINES_MOST][SENTENCE_SIZE];
    Text first = TEXT_ON(buffers[0]), cleaning = TEXT_ON(buffers[1]), cause = TEXT_ON(buffers[2]),
         others = TEXT_ON(buffers[3]), step = TEXT_ON(buffers[4]);
    text_add_line(&first, span_of(host), HOST_SHOWN);
    if (label.size > 0) {
        text_add(&first, " (");
        text_add_line(&first, span_of(label.data), LABEL_SHOWN);
        text_add(&first, ")");
    }
    text_add(&first,
             purpose == ALERT_AS_TEST ? ": This is a test of BackPressure's alerts. " : ": ");
    add_first_line(&draft, &first);
    if (lead && lead->kind != TOPIC_RESCUE && sent_topic(&draft, TOPIC_RESCUE)) {
        text_add(&cleaning, "Last cleaning: ");
        add_cleaning(&draft, &cleaning);
    }
    add_cause(&draft, &cause);
    add_other_news(&draft, first.data, cause.data, &others);
    add_step(&draft, &step);

    Text text = TEXT_ON(alert->text);
    const size_t step_size = step.size > 0 ? step.size + 1 : 0;
    const Text *const lines[] = {&first, &cause, &cleaning, &others};
    for (size_t i = 0; i < COUNT_OF(lines); i++) {
        const size_t size = text.size;
        const size_t kept =
            step_size + (lines[i] == &cause ? min_u64(cleaning.size + 1, CLEANING_KEPT) : 0);
        add_keeping_age(&text, lines[i]->data, excess_u64(ALERT_BYTES_MOST, size + kept + 1));
        text_add(&text, text.size > size ? "\n" : "");
    }
    text_add_line(&text, span_of(step.data), STEP_MOST);
    text_add(&text, step.size > 0 ? "\n" : "");
}

void alert_add_headline(const Alert *alert, size_t most, Text *text)
{
    Span lines = span_of(alert->text);
    brief_add(text, span_cut(&lines, "\n"), most);
}
