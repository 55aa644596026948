#include "monitor/senders/tally.h"

#include <stdlib.h>
#include <string.h>

enum { TOP_BY_MESSAGES = 10, TOP_BY_BYTES = 5 };

#define EACH_SLICE(slice, tally, period)                                                           \
    for (TallySlice * (slice) = (tally)->slices; (slice) < (tally)->slices + TALLY_SLICES;         \
         (slice)++)                                                                                \
        if ((slice)->number >= (period).from / TALLY_SLICE_MS &&                                   \
            (slice)->number <= (period).to / TALLY_SLICE_MS && is_used(slice))

static bool is_used(const TallySlice *slice)
{
    return slice->total.messages + slice->total.refused + slice->total.bytes > 0;
}

static Sketch by_messages(TallySlice *slice, NameKind kind)
{
    return (Sketch){slice->counters[kind], TALLY_BY_MESSAGES};
}

static Sketch by_bytes(TallySlice *slice, NameKind kind)
{
    return (Sketch){slice->counters[kind] + TALLY_BY_MESSAGES, TALLY_BY_BYTES};
}

static bool has_much(uint64_t part, uint64_t whole, uint64_t least)
{
    return part >= least && part >= whole / 20;
}

void tally_add(Tally *tally, const Identity *identity, Load load, bool stands_out[NAME_KIND_COUNT],
               uint64_t now)
{
    const uint64_t number = now / TALLY_SLICE_MS;
    TallySlice *slice = &tally->slices[number % TALLY_SLICES];
    tally->arrived += load.messages;
    if (slice->number != number && is_used(slice))
        memset(slice, 0, sizeof *slice);
    slice->number = number;
    load_add(&slice->total, &load);
    for (NameKind kind = 0; kind < NAME_KIND_COUNT; kind++) {
        SenderName name;
        stands_out[kind] = false;
        if (!identity_name(identity, kind, &name))
            continue;
        const SketchCounter *counter =
            sketch_add(by_messages(slice, kind), &name, load.messages + load.refused, &load);
        sketch_add(by_bytes(slice, kind), &name, load.bytes, &load);
        stands_out[kind] =
            counter && (has_much(counter->load.recipients, slice->total.recipients, 5) ||
                        has_much(counter->load.bytes, slice->total.bytes, 10 * MB));
    }
}

void tally_list_file(Tally *tally, Span name)
{
    mutex_lock(&tally->mutex);
    followed_list(&tally->shares.followed, name);
    mutex_unlock(&tally->mutex);
}

void tally_end_count(Tally *tally, uint64_t now)
{
    mutex_lock(&tally->mutex);
    followed_end_count(&tally->shares.followed, &tally->accounts, now);
    mutex_unlock(&tally->mutex);
}

Load tally_total(Tally *tally, Period period)
{
    Load total = {0};
    mutex_lock(&tally->mutex);
    EACH_SLICE (slice, tally, period)
        load_add(&total, &slice->total);
    mutex_unlock(&tally->mutex);
    return total;
}

/* Each of the two sketches gives a least figure, so the greater is one too. */
static Load load_in_slice(TallySlice *slice, NameKind kind, const SenderName *name)
{
    const SketchCounter *counted = sketch_find(by_messages(slice, kind), name);
    const SketchCounter *weighed = sketch_find(by_bytes(slice, kind), name);
    const Load a = counted ? counted->load : (Load){0}, b = weighed ? weighed->load : (Load){0};
    return (Load){max_u64(a.messages, b.messages), max_u64(a.recipients, b.recipients),
                  max_u64(a.bytes, b.bytes), max_u64(a.refused, b.refused)};
}

/* Adds a row for each name, whose messages_most is what it has above the floor. Returns that. */
static uint64_t list_slice(TallySlice *slice, NameKind kind, TallyList *list)
{
    const uint64_t floor = sketch_floor(by_messages(slice, kind));
    for (size_t i = 0; i < COUNT_OF(slice->counters[kind]); i++) {
        const SketchCounter *it = &slice->counters[kind][i];
        const bool is_by_messages = i < TALLY_BY_MESSAGES;
        if (it->weight > 0 && (is_by_messages || !sketch_find(by_messages(slice, kind), &it->name)))
            list->rows[list->count++] = (TallyRow){it->name, load_in_slice(slice, kind, &it->name),
                                                   is_by_messages ? it->weight - floor : 0};
    }
    return floor;
}

static int compare(uint64_t a, uint64_t b)
{
    return (a > b) - (a < b);
}

static int by_name(const void *first, const void *second)
{
    const SenderName *a = &((const TallyRow *)first)->name, *b = &((const TallyRow *)second)->name;
    const int order = strcmp(a->text, b->text);
    return order ? order : compare(a->hash, b->hash);
}

static int busiest_first(const void *first, const void *second)
{
    const Load *a = &((const TallyRow *)first)->load, *b = &((const TallyRow *)second)->load;
    const int order = compare(b->messages + b->refused, a->messages + a->refused);
    return order ? order : by_name(first, second);
}

void tally_list(Tally *tally, NameKind kind, Period period, TallyList *list)
{
    uint64_t floors = 0;
    list->count = 0;
    mutex_lock(&tally->mutex);
    EACH_SLICE (slice, tally, period)
        floors += list_slice(slice, kind, list);
    mutex_unlock(&tally->mutex);
    qsort(list->rows, list->count, sizeof *list->rows, by_name);
    size_t kept = 0;
    for (size_t i = 0; i < list->count; i++) {
        const TallyRow row = list->rows[i];
        if (kept == 0 || !sender_names_equal(&list->rows[kept - 1].name, &row.name))
            list->rows[kept++] = (TallyRow){.name = row.name, .messages_most = floors};
        load_add(&list->rows[kept - 1].load, &row.load);
        list->rows[kept - 1].messages_most += row.messages_most;
    }
    list->count = kept;
    qsort(list->rows, list->count, sizeof *list->rows, busiest_first);
}

/* Marks the rows with the most bytes. */
static void mark_largest(const TallyList *list, bool is_large[TALLY_ROWS_MOST])
{
    for (size_t marked = 0; marked < min_u64(TOP_BY_BYTES, list->count); marked++) {
        size_t largest = list->count;
        for (size_t i = 0; i < list->count; i++)
            if (!is_large[i] && (largest == list->count ||
                                 list->rows[i].load.bytes > list->rows[largest].load.bytes))
                largest = i;
        is_large[largest] = true;
    }
}

void tally_list_keep_top(TallyList *list, const Load *total)
{
    bool is_large[TALLY_ROWS_MOST] = {false};
    mark_largest(list, is_large);
    size_t kept = 0;
    for (size_t i = 0; i < list->count; i++)
        if (i < TOP_BY_MESSAGES || is_large[i] ||
            list->rows[i].messages_most * 100 >= total->messages + total->refused)
            list->rows[kept++] = list->rows[i];
    list->count = kept;
}
