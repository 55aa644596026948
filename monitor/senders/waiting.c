#include "monitor/senders/waiting.h"

#include "config/base/stored_lines.h"
#include "monitor/senders/heavy.h"

#include <inttypes.h>
#include <math.h>

#define FIRST_LINE "BackPressure waiting 1"

void waiting_take(Waiting *waiting, Tally *tally, uint64_t time, uint64_t now)
{
    mutex_lock(&tally->mutex);
    const double level = tally->shares.gauges[STORE_QUEUE].level;
    *waiting = (Waiting){.time = time, .level = (uint64_t)level};
    /* A restart makes every address new, so a crowd's refusal would take in the usual ones. */
    EACH_ACCOUNT (it, &tally->accounts)
        if (it->fills[STORE_QUEUE] && !account_is_crowd(it->key.kind) &&
            waiting->count < WAITING_SENDERS_MOST)
            waiting->senders[waiting->count++] =
                (WaitingSender){it->key, (uint64_t)llround(it->shares[STORE_QUEUE].blamed),
                                excess_u64(it->respite_ends_at, now)};
    mutex_unlock(&tally->mutex);
}

/* Only that of bounces can be told from its hash. */
static SenderName name_of(AccountKey key)
{
    SenderName bounces;
    identity_name(&(Identity){.mailbox = span_of(NULL_SENDER)}, NAME_MAILBOX, &bounces);
    return key.hash == bounces.hash ? bounces : (SenderName){0};
}

void waiting_restore(const Waiting *waiting, Tally *tally, uint64_t oldest_mail, uint64_t time,
                     uint64_t now)
{
    if (waiting->count == 0 || time < waiting->time || time > waiting->time + WAITING_LASTS_MS ||
        oldest_mail > waiting->time)
        return;
    mutex_lock(&tally->mutex);
    tally->shares.gauges[STORE_QUEUE].level = (double)waiting->level;
    tally->accounts.exempt_hash = 0;
    for (size_t i = 0; i < waiting->count; i++) {
        const WaitingSender *sender = &waiting->senders[i];
        const SenderName name = name_of(sender->key);
        Account *it = accounts_open(&tally->accounts, sender->key, &name, now);
        Stake *share = &it->shares[STORE_QUEUE];
        share->held = share->surplus = share->most = (double)sender->messages;
        it->since_oldest = HUGE_VAL;
        it->fills[STORE_QUEUE] = it->is_counted[STORE_QUEUE] = true;
        it->standing = STANDS_FILLING;
        it->respite_ends_at = now + excess_u64(sender->respite_ends_in_ms, time - waiting->time);
    }
    mutex_unlock(&tally->mutex);
}

void waiting_write(const Waiting *waiting, Text *text)
{
    text_format(text, FIRST_LINE "\r\n%s\t%" PRIu64 "\r\n", time_phrase(waiting->time).text,
                waiting->level);
    for (const WaitingSender *it = waiting->senders; it < waiting->senders + waiting->count; it++) {
        account_key_write(it->key, text);
        text_format(text, "\t%" PRIu64 "\t%" PRIu64 "\r\n", it->messages, it->respite_ends_in_ms);
    }
}

static bool read_sender(Waiting *waiting, Span line)
{
    WaitingSender it;
    if (waiting->count == WAITING_SENDERS_MOST || !account_key_read(&line, &it.key) ||
        it.key.kind > ACCOUNT_ADDRESS || !span_to_number(span_cut(&line, "\t"), &it.messages) ||
        it.messages > waiting->level || !span_to_number(line, &it.respite_ends_in_ms) ||
        it.respite_ends_in_ms > HEAVY_REFUSED_MOST_MS + HEAVY_RESPITE_MS)
        return false;
    waiting->senders[waiting->count++] = it;
    return true;
}

bool waiting_read(Waiting *waiting, Span text)
{
    StoredLines lines = stored_lines_open(text, FIRST_LINE);
    Span line;
    *waiting = (Waiting){0};
    if (stored_lines_next(&lines, &line))
        lines.is_damaged |= !span_to_time(span_cut(&line, "\t"), &waiting->time) ||
                            !span_to_number(span_trim(line), &waiting->level) ||
                            waiting->level > UINT32_MAX;
    while (stored_lines_next(&lines, &line))
        if (!read_sender(waiting, span_trim(line)))
            lines.is_damaged = true;
    if (lines.is_damaged)
        *waiting = (Waiting){0};
    return !lines.is_damaged;
}
