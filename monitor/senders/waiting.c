#include "monitor/senders/waiting.h"

#include "config/base/stored_lines.h"
#include "monitor/senders/heavy.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

#define FIRST_LINE "BackPressure waiting 1"
#define FILE_LINE "file\t"
#define ORIGIN_LINE "at\t"

static const char *const standing_names[] = {
    [STANDS_CLEAR] = "clear", [STANDS_PROLIFIC] = "prolific", [STANDS_FILLING] = "heavy"};

/* Less is not worth a write each minute. */
static bool has_busy_hour(const Account *it, const Config *config)
{
    const uint64_t mark = heavy_hourly_mark(config, it->key.kind);
    return mark > 0 && it->in_hour > mark / 4 && !it->is_exempt;
}

static bool is_in_doubt(const Account *it)
{
    return it->is_much_doubted && !account_fills_any(it) && it->key.kind != ACCOUNT_NOBODY;
}

static void take_sender(Waiting *waiting, const Tally *tally, Account *it, uint64_t now)
{
    if (waiting->count == WAITING_SENDERS_MOST)
        return;
    WaitingSender *sender = &waiting->senders[waiting->count++];
    *sender = (WaitingSender){it->key, it->standing,
                              .respite_ends_in_ms = excess_u64(it->respite_ends_at, now)};
    for (Store store = 0; store < STORE_COUNT; store++) {
        origins_keep(&it->origins[store], &sender->origins);
        if ((account_is_heavy(it) && it->fills[store]) || (store == STORE_QUEUE && is_in_doubt(it)))
            sender->amounts[store] =
                min_u64((uint64_t)llround(it->shares[store].blamed), waiting->stores[store].level);
    }
    for (size_t age = 0; age < HOUR_SLICES; age++)
        sender->slices[age] = account_recipients_of_age(it, age, now);
    if (account_is_heavy(it) && it->fills[STORE_QUEUE])
        sender->files =
            followed_words_of(&tally->shares.followed, (size_t)(it - tally->accounts.all),
                              waiting->words + waiting->files, WAITING_FILES_MOST - waiting->files);
    waiting->files += sender->files;
}

/* A presumption is left out: it is no evidence, and its test cannot go on after a gap. */
void waiting_take(Waiting *waiting, Tally *tally, const Config *config, uint64_t time, uint64_t now)
{
    mutex_lock(&tally->mutex);
    waiting->time = time;
    waiting->count = waiting->files = 0;
    for (Store store = 0; store < STORE_COUNT; store++) {
        waiting->stores[store].identity = tally->shares.gauges[store].identity;
        waiting->stores[store].level = (uint64_t)tally->shares.gauges[store].level;
    }
    EACH_ACCOUNT (it, &tally->accounts)
        if (account_is_heavy(it) || is_in_doubt(it))
            take_sender(waiting, tally, it, now);
    EACH_ACCOUNT (it, &tally->accounts)
        if (!account_is_heavy(it) && !is_in_doubt(it) && has_busy_hour(it, config))
            take_sender(waiting, tally, it, now);
    mutex_unlock(&tally->mutex);
}

/* Only the name of bounces can be told from its hash. */
static Account *open_account(Accounts *accounts, AccountKey key, uint64_t now)
{
    SenderName name;
    identity_name(&(Identity){.mailbox = span_of(NULL_SENDER)}, NAME_MAILBOX, &name);
    accounts->exempt_hash = 0;
    return accounts_reopen(accounts, key, key.hash == name.hash ? &name : &(SenderName){0}, now);
}

void waiting_follow_files(const Waiting *waiting, Tally *tally)
{
    const uint64_t *word = waiting->words;
    mutex_lock(&tally->mutex);
    for (const WaitingSender *it = waiting->senders; it < waiting->senders + waiting->count; it++)
        for (size_t i = 0; i < it->files; i++) {
            Account *owner = open_account(&tally->accounts, it->key, 0);
            followed_inherit(&tally->shares.followed, *word++,
                             (size_t)(owner - tally->accounts.all));
            owner->files_held++;
        }
    mutex_unlock(&tally->mutex);
}

/* The slices of the two runs are not in step, so mail is forgotten early rather than late. */
static void restore_hour(WaitingSender *sender, Accounts *accounts, uint64_t stop_ms, uint64_t now)
{
    const uint64_t older = 1 + (stop_ms + HOUR_SLICE_MS - 1) / HOUR_SLICE_MS;
    for (size_t age = 0; age + older < HOUR_SLICES; age++)
        if (sender->slices[age] > 0) {
            Account *it = open_account(accounts, sender->key, now);
            account_add_recipients_of_age(it, sender->slices[age], age + older, now);
            it->is_prolific = sender->standing == STANDS_PROLIFIC;
            it->standing = sender->standing;
        }
    memset(sender->slices, 0, sizeof sender->slices);
}

/* Only a trial begins the day of one in doubt. */
static bool was_tried(const WaitingSender *sender)
{
    return sender->standing != STANDS_FILLING && sender->respite_ends_in_ms > 0;
}

static void restore_share(const WaitingSender *sender, Store store, uint64_t level,
                          Accounts *accounts, uint64_t stop_ms, uint64_t now)
{
    Account *it = open_account(accounts, sender->key, now);
    Stake *share = &it->shares[store];
    share->held = share->surplus = share->most = (double)sender->amounts[store];
    it->since_oldest = HUGE_VAL;
    origins_restore(&it->origins[store], &sender->origins, share->held);
    it->standing = sender->standing;
    it->fills[store] = it->is_counted[store] = sender->standing == STANDS_FILLING;
    it->is_restored = it->fills[store];
    if (!it->fills[store]) {
        it->is_tried = was_tried(sender);
        it->lobby.places = LOBBY_PLACES_MOST;
        it->is_doubted = it->is_much_doubted = true;
        it->in_doubt = (double)level;
        it->brought = share->young = share->held;
    }
    it->respite_ends_at = now + excess_u64(sender->respite_ends_in_ms, stop_ms);
}

static bool restore_store(Waiting *waiting, Store store, Tally *tally, const StoreSight *sight,
                          uint64_t stop_ms, uint64_t now)
{
    Gauge *gauge = &tally->shares.gauges[store];
    const bool is_all_newer = sight->oldest_at > waiting->time;
    const bool is_lost =
        stop_ms > WAITING_LASTS_MS || gauge->has_level ||
        (sight->is_read && (is_all_newer || sight->identity != waiting->stores[store].identity));
    for (WaitingSender *it = waiting->senders; it < waiting->senders + waiting->count; it++) {
        if (it->amounts[store] > 0 && !is_lost) {
            if (!sight->is_read)
                return false;
            gauge->identity = sight->identity;
            gauge->level = (double)waiting->stores[store].level;
            restore_share(it, store, waiting->stores[store].level, &tally->accounts, stop_ms, now);
            if (store == STORE_QUEUE && was_tried(it))
                tally->shares.trial = trial_resumed(sight->amount, now);
        }
        it->amounts[store] = 0;
    }
    return true;
}

bool waiting_restore(Waiting *waiting, Tally *tally, const StoreSight sights[STORE_COUNT],
                     uint64_t time, uint64_t now)
{
    /* With the clock set back, the stop may have had any length. */
    const uint64_t stop_ms = time < waiting->time ? DAY : time - waiting->time;
    bool is_done = true;
    mutex_lock(&tally->mutex);
    for (WaitingSender *it = waiting->senders; it < waiting->senders + waiting->count; it++)
        restore_hour(it, &tally->accounts, stop_ms, now);
    for (Store store = 0; store < STORE_COUNT; store++)
        is_done &= restore_store(waiting, store, tally, &sights[store], stop_ms, now);
    mutex_unlock(&tally->mutex);
    return is_done;
}

void waiting_write(const Waiting *waiting, Text *text)
{
    text_format(text, FIRST_LINE "\r\n%s", time_phrase(waiting->time).text);
    for (Store store = 0; store < STORE_COUNT; store++)
        text_format(text, "\t%" PRIu64 "\t%" PRIu64, waiting->stores[store].identity,
                    waiting->stores[store].level);
    text_add(text, "\r\n");
    const uint64_t *word = waiting->words;
    for (const WaitingSender *it = waiting->senders; it < waiting->senders + waiting->count; it++) {
        account_key_write(it->key, text);
        text_format(text, "\t%s\t%" PRIu64, standing_names[it->standing], it->respite_ends_in_ms);
        for (Store store = 0; store < STORE_COUNT; store++)
            text_format(text, "\t%" PRIu64, it->amounts[store]);
        for (size_t age = 0; age < HOUR_SLICES; age++)
            text_format(text, "\t%" PRIu32, it->slices[age]);
        text_add(text, "\r\n");
        for (size_t i = 0; i < it->origins.count; i++)
            text_format(text, ORIGIN_LINE "%" PRIu32 "\t%" PRIu32 "\r\n", it->origins.all[i].tag,
                        it->origins.all[i].gone);
        for (size_t i = 0; i < it->files; i++)
            text_format(text, FILE_LINE "%" PRIu64 "\r\n", *word++);
    }
}

static bool take_field(Span *line, uint64_t most, uint64_t *number)
{
    return span_to_number(span_cut(line, "\t"), number) && *number <= most;
}

static bool read_stores(Waiting *waiting, Span line)
{
    bool is_whole = span_to_time(span_cut(&line, "\t"), &waiting->time);
    for (Store store = 0; store < STORE_COUNT; store++)
        is_whole = is_whole && take_field(&line, UINT64_MAX, &waiting->stores[store].identity) &&
                   take_field(&line, UINT64_MAX / 4, &waiting->stores[store].level);
    return is_whole && line.size == 0;
}

static bool read_sender(Waiting *waiting, Span line)
{
    if (waiting->count == WAITING_SENDERS_MOST)
        return false;
    WaitingSender *it = &waiting->senders[waiting->count++];
    it->files = it->origins.count = 0;
    bool is_whole = account_key_read(&line, &it->key) && it->key.kind != ACCOUNT_NOBODY;
    const int standing =
        span_index(span_cut(&line, "\t"), standing_names, COUNT_OF(standing_names));
    it->standing = standing < 0 ? STANDS_CLEAR : (SenderStanding)standing;
    is_whole = is_whole && standing >= 0 &&
               take_field(&line, HEAVY_REFUSED_MOST_MS + HEAVY_RESPITE_MS, &it->respite_ends_in_ms);
    for (Store store = 0; store < STORE_COUNT; store++)
        is_whole = is_whole && take_field(&line, waiting->stores[store].level, &it->amounts[store]);
    for (size_t age = 0; age < HOUR_SLICES; age++) {
        uint64_t recipients = 0;
        is_whole = is_whole && take_field(&line, UINT32_MAX, &recipients);
        it->slices[age] = (uint32_t)recipients;
    }
    return is_whole && line.size == 0;
}

static bool read_file(Waiting *waiting, Span line)
{
    if (waiting->count == 0 || waiting->files == WAITING_FILES_MOST)
        return false;
    waiting->senders[waiting->count - 1].files++;
    return span_to_number(line, &waiting->words[waiting->files++]);
}

static bool read_origin(Waiting *waiting, Span line)
{
    KeptOrigins *kept = waiting->count > 0 ? &waiting->senders[waiting->count - 1].origins : NULL;
    uint64_t tag, gone;
    if (!kept || kept->count == ORIGINS_MOST || !take_field(&line, UINT32_MAX, &tag) ||
        !take_field(&line, INT32_MAX, &gone))
        return false;
    kept->all[kept->count++] = (struct KeptOrigin){(uint32_t)tag, (uint32_t)gone};
    return line.size == 0;
}

static bool read_line(Waiting *waiting, Span line)
{
    return span_take(&line, FILE_LINE)     ? read_file(waiting, span_trim(line))
           : span_take(&line, ORIGIN_LINE) ? read_origin(waiting, span_trim(line))
                                           : read_sender(waiting, span_trim(line));
}

bool waiting_read(Waiting *waiting, Span text)
{
    StoredLines lines = stored_lines_open(text, FIRST_LINE);
    Span line;
    waiting->count = waiting->files = 0;
    if (stored_lines_next(&lines, &line) && !read_stores(waiting, span_trim(line)))
        lines.is_damaged = true;
    while (stored_lines_next(&lines, &line))
        if (!read_line(waiting, line))
            lines.is_damaged = true;
    if (lines.is_damaged)
        memset(waiting, 0, sizeof *waiting);
    return !lines.is_damaged;
}
