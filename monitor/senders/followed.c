#include "monitor/senders/followed.h"

#include <math.h>

enum {
    WORD_LEAST = 6,
    /* A file can be made after its report, and a count can miss one that is being moved. */
    MISSES_MOST = 3,
    /* Mail that takes longer to leave has waited. */
    PASSES_WITHIN_S = 60,
    /* A sender's pace of leaving is that of about so long. */
    PACE_S = 6
};
_Static_assert(ACCOUNTS_MOST <= 1 << 10, "FollowedFile has room for an owner");

static bool is_of_word(char c)
{
    return is_digit(c) || (ascii_lower(c) >= 'a' && ascii_lower(c) <= 'z') || c == '-';
}

/* False if none is left. */
static bool take_word(Span *text, uint64_t *hash)
{
    while (text->size > 0) {
        Span word = {text->data, 0};
        while (word.size < text->size && is_of_word(word.data[word.size]))
            word.size++;
        *text = span_skip(*text, min_u64(word.size + 1, text->size));
        if (word.size >= WORD_LEAST) {
            *hash = name_hash(word);
            return true;
        }
    }
    return false;
}

static uint16_t *list_of(Followed *followed, uint64_t word)
{
    return &followed->lists[(word >> 32) % FOLLOWED_LISTS];
}

static FollowedFile *find(Followed *followed, uint64_t word)
{
    uint16_t place = *list_of(followed, word);
    while (place > 0 && followed->all[place - 1].word != word)
        place = followed->all[place - 1].next;
    return place > 0 ? &followed->all[place - 1] : NULL;
}

static void append(Followed *followed, FollowedFile file)
{
    uint16_t *list = list_of(followed, file.word);
    file.next = *list;
    followed->all[followed->count++] = file;
    *list = (uint16_t)followed->count;
}

/* A server may use a name again once its file has gone. */
static void put(Followed *followed, FollowedFile file)
{
    FollowedFile *known = find(followed, file.word);
    if (known) {
        file.next = known->next;
        *known = file;
    } else if (followed->count < FOLLOWED_MOST) {
        append(followed, file);
    }
}

void followed_add(Followed *followed, Span names, size_t owner, Provenance from, uint64_t now)
{
    FollowedFile file = {
        .reported_s = (uint32_t)(now / SECOND), .from = from, .owner = owner & 0x3ff};
    while (take_word(&names, &file.word))
        put(followed, file);
}

size_t followed_words_of(const Followed *followed, size_t owner, uint64_t words[], size_t most)
{
    size_t count = 0;
    for (size_t i = 0; i < followed->count && count < most; i++)
        if (followed->all[i].owner == owner)
            words[count++] = followed->all[i].word;
    return count;
}

void followed_inherit(Followed *followed, uint64_t word, size_t owner)
{
    put(followed, (FollowedFile){word, .owner = owner & 0x3ff});
}

void followed_list(Followed *followed, Span name)
{
    FollowedFile *file = NULL;
    for (uint64_t word; followed->count > 0 && !file && take_word(&name, &word);)
        file = find(followed, word);
    if (file)
        file->is_listed = true;
}

static double age_s_of(const FollowedFile *file, uint64_t now)
{
    return file->reported_s > 0 ? (double)excess_u64(now / SECOND, file->reported_s) : HUGE_VAL;
}

/* Notes what the count shows of one file. False if it is to be forgotten. */
static bool review(Followed *followed, FollowedFile *file, Account *owner, uint64_t now)
{
    /* Its account has made way for another. */
    if (file->reported_s < owner->opened_at / SECOND)
        return false;
    const double age_s = age_s_of(file, now);
    const bool has_left = file->waits && !file->is_listed;
    if (has_left && age_s > PASSES_WITHIN_S) {
        followed->left_late++;
    } else if (has_left) {
        owner->files.left++;
        owner->files.passed++;
        owner->files.longest_s = fmax(owner->files.longest_s, age_s);
    }
    file->waits = file->is_listed;
    file->is_listed = false;
    file->misses = file->waits ? 0 : (file->misses + 1U) & 3U;
    if (file->misses < MISSES_MOST)
        return true;
    if (file->from.tag != 0 && age_s <= PASSES_WITHIN_S)
        origins_open(&owner->origins[STORE_QUEUE], file->from)->gone++;
    followed->gone++;
    followed->ordinary_gone += !owner->has_flooded;
    return false;
}

/* A file may be on its way out if it is little older than the sender's others were as they left,
 * and they leave fast enough to take it soon, or as many have just left. */
static void count_own(const Followed *followed, Accounts *accounts, double covered_s, uint64_t now)
{
    EACH_ACCOUNT (it, accounts)
        if (it->key.kind == ACCOUNT_MAILBOX)
            origins_begin_count(&it->origins[STORE_QUEUE]);
    for (const FollowedFile *file = followed->all; file < followed->all + followed->count; file++) {
        Account *owner = &accounts->all[file->owner];
        OwnFiles *own = &owner->files;
        const double age_s = file->waits ? age_s_of(file, now) : HUGE_VAL;
        const bool is_young = age_s < PASSES_WITHIN_S * followed->patience,
                   may_pass = age_s <= own->longest_s * 5 / 4;
        own->waiting += file->waits;
        own->young += is_young;
        own->passing += may_pass;
        if (file->from.tag != 0 && file->waits) {
            MailOrigin *origin = origins_find(&owner->origins[STORE_QUEUE], file->from);
            origin->files++;
            origin->passing += (float)(is_young || may_pass);
        }
    }
    EACH_ACCOUNT (it, accounts)
        it->files.passing =
            fmin(it->files.passing,
                 fmax(it->files.passed, it->files.left / covered_s * PASSES_WITHIN_S));
}

void followed_end_count(Followed *followed, Accounts *accounts, uint64_t now)
{
    const double elapsed = (double)excess_u64(now, followed->counted_at);
    const double kept = fmax(0, 1 - elapsed / (double)HEAVY_PERIOD_MS),
                 covered_s = fmax(PACE_S, elapsed / (double)SECOND);
    followed->counted_at = now;
    followed->left_late *= kept;
    EACH_ACCOUNT (it, accounts)
        it->files = (OwnFiles){.left = it->files.left * (1 - elapsed / (double)SECOND / covered_s),
                               .passed = it->files.passed * kept,
                               .longest_s = it->files.longest_s * kept};
    const FollowedFile *const end = followed->all + followed->count;
    for (const FollowedFile *file = followed->all; file < end; file++)
        *list_of(followed, file->word) = 0;
    followed->count = 0;
    for (FollowedFile *file = followed->all; file < end; file++)
        if (review(followed, file, &accounts->all[file->owner], now))
            append(followed, *file);
    count_own(followed, accounts, covered_s, now);
}
