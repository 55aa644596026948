#include "monitor/senders/regulars.h"

#include <inttypes.h>

/* Two, since a flood may begin in the last moments of the first. */
enum { CALM_HOURS_LEAST = 2, IDLE_HOURS_MOST = 14 * 24 };

/* A longer file is written less often. */
enum { LINES_A_MINUTE = 256 };

#define EACH_REGULAR(it, regulars)                                                                 \
    for (size_t set = 0; set < REGULARS_SETS; set++)                                               \
        for (Regular * (it) = (regulars)->sets[set]; (it) < (regulars)->sets[set] + REGULARS_WAYS; \
             (it)++)                                                                               \
            if ((it)->tag != 0)

static uint32_t tag_of(uint64_t address)
{
    return (uint32_t)(address >> 32) | 1;
}

static AddressAge age_of(const Regulars *regulars, const Regular *it)
{
    return it->first_minute > regulars->known_until ? ADDRESS_NEW
           : it->calm_hours < CALM_HOURS_LEAST      ? ADDRESS_RECENT
                                                    : ADDRESS_USUAL;
}

/* Its own place, or else a free one; or NULL. */
static Regular *place_of(Regulars *regulars, uint64_t address)
{
    Regular *set = regulars->sets[address % REGULARS_SETS], *vacant = NULL;
    for (Regular *it = set; it < set + REGULARS_WAYS; it++) {
        if (it->tag == tag_of(address))
            return it;
        vacant = it->tag == 0 ? it : vacant;
    }
    return vacant;
}

void regulars_note(Regulars *regulars, uint64_t address)
{
    Regular *it = place_of(regulars, address);
    if (it && it->tag == 0) {
        regulars->newest = regulars->minutes + 1;
        *it = (Regular){tag_of(address), .first_minute = regulars->newest};
    } else if (it) {
        it->idle_hours = 0;
    }
}

AddressAge regulars_age_of(const Regulars *regulars, uint64_t address)
{
    const Regular *set = regulars->sets[address % REGULARS_SETS];
    for (const Regular *it = set; it < set + REGULARS_WAYS; it++)
        if (it->tag == tag_of(address))
            return age_of(regulars, it);
    return ADDRESS_NEW;
}

void regulars_end_minute(Regulars *regulars, MinuteKind kind)
{
    /* The last mail of this minute may not have been counted yet. */
    if (kind == MINUTE_CALM)
        regulars->known_until = regulars->minutes;
    regulars->minutes++;
    if (kind != MINUTE_PILED)
        return;
    EACH_REGULAR (it, regulars)
        *it = age_of(regulars, it) == ADDRESS_NEW ? (Regular){0} : *it;
}

void regulars_end_hour(Regulars *regulars, bool was_calm)
{
    EACH_REGULAR (it, regulars) {
        const bool is_recent = age_of(regulars, it) == ADDRESS_RECENT;
        it->calm_hours += is_recent;
        if ((is_recent && !was_calm) || ++it->idle_hours > IDLE_HOURS_MOST)
            *it = (Regular){0};
    }
}

bool regulars_need_saving(const Regulars *regulars)
{
    return min_u64(regulars->known_until, regulars->newest) > regulars->saved_until &&
           regulars->minutes >= regulars->next_save;
}

void regulars_write(Regulars *regulars, Text *text)
{
    uint32_t count = 0;
    EACH_REGULAR (it, regulars)
        if (age_of(regulars, it) != ADDRESS_NEW) {
            text_format(text, REGULARS_LINE_NAME "\t%" PRIu64 "\t%u\t%u\r\n",
                        (uint64_t)it->tag << 32 | set, it->calm_hours, it->idle_hours);
            count++;
        }
    regulars->saved_until = regulars->known_until;
    regulars->next_save = regulars->minutes + count / LINES_A_MINUTE;
}

bool regulars_read(Regulars *regulars, Span fields)
{
    uint64_t address, calm_hours, idle_hours;
    if (!span_to_number(span_cut(&fields, "\t"), &address) ||
        !span_to_number(span_cut(&fields, "\t"), &calm_hours) || calm_hours > CALM_HOURS_LEAST ||
        !span_to_number(fields, &idle_hours) || idle_hours > IDLE_HOURS_MOST)
        return false;
    Regular *it = place_of(regulars, address);
    if (it)
        *it = (Regular){tag_of(address), 0, (uint16_t)calm_hours, (uint16_t)idle_hours};
    return true;
}
