#include "monitor/clean/pass_words.h"

#include <string.h>

enum { GROWERS_NAMED = 3, REASONS_NAMED = 2, PATH_SHOWN = 100 };

static void add_target(VolumeResult *result, const CleanTarget *target)
{
    const uint64_t gone = target->fates[FATE_GOES].files;
    const char *label = clean_rule_label(&target->rule), *archive = target->rule.move_to;
    Text kinds = {result->kinds, sizeof result->kinds, .size = strlen(result->kinds)};
    if (gone + target->compressed.files > 0 && !strstr(kinds.data, label))
        text_join(&kinds, " and ", label);
    if (*archive && gone > 0 && strcmp(result->archive, archive) != 0) {
        Text only = TEXT_ON(result->archive);
        text_add(&only, result->moved == 0 ? archive : "");
    }
    *(*archive ? &result->moved : &result->deleted) += gone;
    result->compressed += target->compressed.files;
    for (Fate fate = FATE_GOES + 1; fate < FATE_COUNT; fate++)
        result->stays[fate] += target->fates[fate].bytes;
    if (!*result->note && strstr(target->notes, " is left whole: ")) {
        Text note = TEXT_ON(result->note);
        text_add_span(&note, (Span){target->notes, strcspn(target->notes, "\n")});
    }
}

void volume_result_add(VolumeResult *result, const CleanPlan *plan, const CleanVolume *volume)
{
    Text root = TEXT_ON(result->root);
    text_add(&root, volume->root);
    memset(result->stays, 0, sizeof result->stays);
    *result->note = 0;
    result->gained += volume->gained;
    result->needed_room |= volume->needs_room;
    result->is_short = false;
    EACH_CHOSEN (target, plan)
        if (target->volume == volume) {
            result->is_short = volume->used >= volume->normal;
            add_target(result, target);
        }
}

static void add_deeds(const VolumeResult *result, Text *text)
{
    const struct {
        uint64_t files;
        const char *verb;
    } deeds[] = {
        {result->compressed, "compressed"}, {result->deleted, "deleted"}, {result->moved, "moved"}};
    const char *joint = " ";
    for (size_t i = 0; i < COUNT_OF(deeds); i++)
        if (deeds[i].files > 0) {
            text_format(text, "%s%s file%s %s", joint, count_phrase(deeds[i].files).text,
                        deeds[i].files == 1 ? " was" : "s were", deeds[i].verb);
            joint = ", ";
        }
    if (result->moved > 0)
        text_format(text, " to %s", *result->archive ? result->archive : "their archives");
    text_add(text, ".");
}

/* The largest reasons, since the rest would not make room. */
static void add_what_stays(const VolumeResult *result, Text *text)
{
    uint64_t stays[FATE_COUNT];
    memcpy(stays, result->stays, sizeof stays);
    for (size_t told = 0; told < REASONS_NAMED; told++) {
        Fate most = FATE_GOES;
        for (Fate fate = FATE_GOES + 1; fate < FATE_COUNT; fate++)
            most = stays[fate] > stays[most] ? fate : most;
        if (most != FATE_GOES)
            text_format(text, " Left %s: %s.", size_phrase(stays[most], ROUND_DOWN).text,
                        most == FATE_NOT_NEEDED ? "for the next pass" : fate_table[most].words);
        stays[most] = 0;
    }
    if (*result->note)
        text_format(text, " %s", result->note);
}

void pass_words_result(const VolumeResult *result, Text *text)
{
    /* One that ran short meanwhile has not yet been searched for room. */
    if (!*result->kinds && !(result->is_short && result->needed_room))
        return;
    text_add(text, text->size > 0 ? " " : "");
    if (*result->kinds) {
        text_format(text, "Freed %s of %s on %s%s", size_phrase(result->gained, ROUND_DOWN).text,
                    result->kinds, result->root,
                    result->is_short      ? ", which is not enough."
                    : result->needed_room ? ", which was short."
                                          : ".");
        add_deeds(result, text);
    } else {
        text_format(text, "Nothing more can be removed from %s by the rules.", result->root);
    }
    if (result->is_short)
        add_what_stays(result, text);
}

void pass_words_growth(const SpaceTree *tree, const GrowthSummary *summary, uint64_t since_ms,
                       Text *text)
{
    const char *root = tree->folders[0].name;
    if (summary->count == 0)
        return;
    if (since_ms > 0)
        text_format(text, "What grew on %s in the last %s:", root,
                    duration_phrase(since_ms / SECOND * SECOND).text);
    else
        text_format(text, "With no earlier census of %s, by dates the most was written in:", root);
    for (size_t i = 0; i < min_u64(summary->count, GROWERS_NAMED) &&
                       summary->rows[i].bytes >= summary->rows[0].bytes / 20;
         i++) {
        char buffer[PATH_SHOWN];
        const Span path = space_path(tree, summary->rows[i].folder, buffer, sizeof buffer);
        text_format(text, "%s %s", i > 0 ? "," : "", path.size + 1 >= sizeof buffer ? "..." : "");
        text_add_line(text, path, PATH_SHOWN);
        text_format(text, " (%s)", size_phrase(summary->rows[i].bytes, ROUND_DOWN).text);
    }
    text_add(text, ".");
}

void pass_words_cause(const PassVolume *volume, uint64_t age_ms, Text *text)
{
    text_add(text, volume->grew);
    if (age_ms >= MINUTE)
        text_format(text, PASS_WORDS_AGE "%s ago.", duration_phrase(age_ms / MINUTE * MINUTE).text);
}
