#include "monitor/senders/usual.h"

#include "config/base/stored_lines.h"

#include <inttypes.h>
#include <math.h>

#define FIRST_LINE "BackPressure usual 1"
#define USUAL_KEPT_DAILY 0.9

/* An hour counts as usual only if its mail surely left, and only a day later: spam may leave for
   hours before a block list holds it up. */
void usual_end_hour(Accounts *accounts, double minimum, double gain, uint64_t now)
{
    bool is_calm = true, has_flood = false;
    EACH_ACCOUNT (it, accounts)
        has_flood |= it->has_flooded;
    EACH_ACCOUNT (it, accounts) {
        const Stake *queued = &it->shares[STORE_QUEUE];
        const bool is_suspect = it->has_flooded || it->is_much_doubted;
        const bool is_piling = is_suspect || queued->held >= minimum;
        const bool has_left = !is_piling && fmax(queued->held, fmin(queued->most, gain)) <=
                                                (double)it->hour_messages / 2;
        const bool is_ripe = it->peak_at > 0 && now >= it->peak_at + DAY;
        /* A flood holds up everyone's mail. */
        is_calm &= !(has_flood ? is_suspect : is_piling) || it->key.kind != ACCOUNT_RECENT;
        for (Stake *share = it->shares; share < it->shares + STORE_COUNT; share++) {
            if (is_ripe) {
                share->usual = fmax(share->usual * USUAL_KEPT_DAILY, share->peak);
                share->peak = 0;
            }
            share->peak = fmax(share->peak, has_left ? share->hour : 0);
            share->hour = 0;
        }
        it->peak_at = is_ripe || it->peak_at == 0 ? now : it->peak_at;
        it->has_flooded = false;
        it->hour_messages = 0;
    }
    regulars_end_hour(&accounts->regulars, is_calm);
}

double usual_end_minute(Accounts *accounts, double minimum, double held_before)
{
    const Account *it = accounts_find(accounts, (AccountKey){.kind = ACCOUNT_NEWCOMERS});
    double held = it ? it->shares[STORE_QUEUE].blamed : 0;
    EACH_ACCOUNT (envelope, accounts) {
        const Stake *share = &envelope->shares[STORE_QUEUE];
        /* A large one is no part of the crowd's share. */
        if (envelope->key.kind == ACCOUNT_MAILBOX && share->held >= minimum)
            held =
                fmax(held, origins_held_by_newcomers(&envelope->origins[STORE_QUEUE], share->held));
    }
    const bool is_piled = held >= minimum || (it && account_fills_any(it));
    regulars_end_minute(&accounts->regulars, is_piled                 ? MINUTE_PILED
                                             : held > held_before + 1 ? MINUTE_RISING
                                                                      : MINUTE_CALM);
    return held;
}

static uint64_t usual_of(const Tally *tally, const Account *it, Store store)
{
    return (uint64_t)shares_usual(&tally->shares, &it->shares[store]);
}

static size_t count_from(Tally *tally, uint64_t least)
{
    size_t count = 0;
    EACH_ACCOUNT (it, &tally->accounts)
        count += usual_of(tally, it, STORE_QUEUE) >= least;
    return count;
}

bool usual_needs_saving(Tally *tally)
{
    mutex_lock(&tally->mutex);
    const bool needs =
        regulars_need_saving(&tally->accounts.regulars) || tally->accounts.domains.is_unsaved;
    mutex_unlock(&tally->mutex);
    return needs;
}

void usual_write(Tally *tally, Text *text)
{
    text_add(text, FIRST_LINE "\r\n");
    mutex_lock(&tally->mutex);
    uint64_t least = 1;
    while (count_from(tally, least) > USUAL_SENDERS_MOST)
        least += 1 + least / 8;
    EACH_ACCOUNT (it, &tally->accounts)
        if (usual_of(tally, it, STORE_QUEUE) >= least) {
            account_key_write(it->key, text);
            text_format(text, "\t%" PRIu64 "\t%" PRIu64 "\r\n", usual_of(tally, it, STORE_QUEUE),
                        usual_of(tally, it, STORE_DISK));
        }
    logins_write(&tally->accounts.domains, text);
    regulars_write(&tally->accounts.regulars, text);
    mutex_unlock(&tally->mutex);
}

static void remember(Tally *tally, AccountKey key, const uint64_t usual[STORE_COUNT])
{
    static const SenderName not_yet_known;
    Account *it = accounts_reopen(&tally->accounts, key, &not_yet_known, tally->shares.stepped_at);
    for (Store store = 0; store < STORE_COUNT; store++)
        it->shares[store].usual = fmax(it->shares[store].usual, (double)usual[store]);
}

static bool read_line(Tally *tally, Span line)
{
    AccountKey key;
    uint64_t usual[STORE_COUNT];
    if (span_take(&line, REGULARS_LINE_NAME "\t"))
        return regulars_read(&tally->accounts.regulars, line);
    if (span_take(&line, LOGINS_LINE_NAME "\t"))
        return logins_read(&tally->accounts.domains, line);
    if (!account_key_read(&line, &key) ||
        !span_to_number(span_cut(&line, "\t"), &usual[STORE_QUEUE]) ||
        !span_to_number(line, &usual[STORE_DISK]) ||
        max_u64(usual[STORE_QUEUE], usual[STORE_DISK]) > UINT64_MAX / 4)
        return false;
    remember(tally, key, usual);
    return true;
}

bool usual_read(Tally *tally, Span text)
{
    StoredLines lines = stored_lines_open(text, FIRST_LINE);
    mutex_lock(&tally->mutex);
    for (Span line; stored_lines_next(&lines, &line);)
        if (!read_line(tally, span_trim(line)))
            lines.is_damaged = true;
    mutex_unlock(&tally->mutex);
    return !lines.is_damaged;
}
