#include "monitor/trace/incident.h"

#define MARGIN_MS (10 * MINUTE)
/* The longest ForecastWarningInterval. */
#define WARNING_LASTS_MS (2 * DAY)

static void finish(Incident *incident, bool is_open)
{
    const Episode *whole = &incident->joined;
    /* The listing gives times to the second. */
    if (incident->wanted == INCIDENT_LAST ||
        (incident->wanted >= whole->began / SECOND * SECOND && incident->wanted <= whole->ended)) {
        const uint64_t warning = incident->last_warning;
        incident->episode = *whole;
        incident->is_open = is_open;
        incident->warned = warning + WARNING_LASTS_MS >= whole->began ? warning : 0;
    }
    incident->joined.peak = LEVEL_NORMAL;
    incident->last_warning = 0;
}

void incident_search(Incident *incident, const TraceRow *row)
{
    History *history = &incident->history;
    if (!row) {
        episode_join(&incident->joined, &history->open);
        if (history->open.peak != LEVEL_NORMAL)
            finish(incident, true);
        return;
    }
    if (!row->has_record)
        return;
    const Passage passage = history_add(history, row);
    episode_join(&incident->joined, &history->ended);
    if (history->ended.peak != LEVEL_NORMAL && !passage.begins_episode)
        finish(incident, false);
    if (row->entry == ENTRY_FORECAST && history->open.peak == LEVEL_NORMAL)
        incident->last_warning = passage.time;
}

uint64_t incident_start(const Incident *incident)
{
    const uint64_t start = excess_u64(incident->episode.began, MARGIN_MS);
    return incident->warned > 0 ? min_u64(incident->warned, start) : start;
}

uint64_t incident_end(const Incident *incident)
{
    return incident->episode.ended + MARGIN_MS;
}
