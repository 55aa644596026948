#include "monitor/wording/top_sender_words.h"

#include "monitor/wording/explain.h"

#include <string.h>

/* A stranger chose the name. If PowerShell could read it as anything but text, or it may have been
   cut, it is not put in a command. */
static bool is_plain(const char *name)
{
    return strcmp(name, "<>") == 0 ||
           (!name[strspn(name, "abcdefghijklmnopqrstuvwxyz0123456789@._+=-")] &&
            strlen(name) < SENDER_NAME_MOST);
}

void top_sender_words_suspend(const SenderName *name, Text *text)
{
    const char *who = name && is_plain(name->text) ? name->text : "ADDRESS";
    text_format(text,
                "If a sender's mail is unwanted, hold what waits of it. In the Exchange Management "
                "Shell, run: Suspend-Message -Filter \"FromAddress -eq '%s'\"\n"
                "That holds no later mail, and frees no space. To undo it, run: Resume-Message "
                "-Filter \"FromAddress -eq '%s'\"\n",
                who, who);
}

static void stop_in_exchange(const Snapshot *snapshot, const TopSender *sender, Text *text)
{
    (void)snapshot;
    top_sender_words_suspend(&sender->name, text);
}

static const struct {
    const char *name;
    const char *command; /* that reads them with an administrator's rights */
    /* Adds the steps that stop the sender's mail, on a line each. NULL if `command` gives them. */
    void (*add_stop)(const Snapshot *snapshot, const TopSender *sender, Text *text);
} records[RECORDS_COUNT] = {
    [RECORDS_TRACKING_LOG] = {"Exchange's tracking log", "bpctl senders", stop_in_exchange},
    [RECORDS_QUEUE_FILES] = {"the queue's files", "bpctl queue", NULL},
};

bool top_sender_words_has_any(const Snapshot *snapshot)
{
    const TopSenders *top = &snapshot->top_senders;
    return top->count > 0 && !top_senders_are_outdated(top, snapshot->backlog.last.count);
}

void top_sender_words_of(const TopSenders *top, size_t index, Names names, Text *text)
{
    const TopSender *sender = &top->senders[index];
    text_format(text, "By %s, ", records[top->records].name);
    if (strcmp(sender->name.text, "<>") == 0) {
        text_add(text, "bounces are");
    } else if (names == NAMES_SHOWN) {
        text_format(text, "the %s \"", name_kinds[sender->kind].words);
        sender_name_show(&sender->name, text);
        text_add(text, "\" sent");
    } else {
        text_format(text, "one %s sent", name_kinds[sender->kind].words);
    }
    text_format(text, " %s of the %s messages ", count_phrase(sender->amount.messages).text,
                count_phrase(top->total.messages).text);
    if (top->records == RECORDS_TRACKING_LOG)
        text_format(text, "of the last %s", duration_phrase(top->period_ms / SECOND * SECOND).text);
    else
        text_add(text, top->is_sample ? "in a sample of those that wait" : "that wait");
    text_format(text, ": %s", size_phrase(sender->amount.bytes, ROUND_DOWN).text);
    if (sender->amount.recipients > 0)
        text_format(text, ", to %s recipients", count_phrase(sender->amount.recipients).text);
    text_add(text, ".");
}

void top_sender_words_explain(Report *report, const Snapshot *snapshot, Names names)
{
    const TopSenders *top = &snapshot->top_senders;
    const char *command = records[top->records].command;
    char buffer[2 * SENTENCE_SIZE];
    /* Most disks fill for other reasons than mail. */
    if (*top->error && (top->trouble & TROUBLE_QUEUE))
        explain_say_step(report,
                         "The service cannot read %s (%s). To see who sends, run as an "
                         "administrator: %s",
                         records[top->records].name, top->error, command);
    if (!top_sender_words_has_any(snapshot))
        return;
    for (size_t i = 0; i < top->count; i++) {
        Text cause = TEXT_ON(buffer);
        top_sender_words_of(top, i, names, &cause);
        report_add_line(report, &report->causes, span_of(buffer));
    }
    Text steps = TEXT_ON(buffer);
    if (names == NAMES_SHOWN && records[top->records].add_stop)
        records[top->records].add_stop(snapshot, &top->senders[0], &steps);
    else
        text_format(&steps, "To see who sends, and how to stop it, run as an administrator: %s",
                    command);
    /* A large share proves no flood, so these never lead an alert. */
    EACH_LINE (step, buffer)
        report_add_line(report, &report->next_steps, step);
}
