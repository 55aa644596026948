#include "monitor/space/id_set.h"

#include <stdlib.h>

enum { PAGE_IDS = 8192, BUCKETS = 4096, PAGES_MOST = 32768 };

struct IdPage {
    IdPage *next;
    uint64_t number;
    uint8_t bits[PAGE_IDS / 8];
};

bool id_set_add(IdSet *set, uint64_t id)
{
    if (!set->pages)
        set->pages = calloc(BUCKETS, sizeof(IdPage *));
    if (!set->pages)
        return true;
    IdPage **link = &set->pages[id / PAGE_IDS % BUCKETS];
    while (*link && (*link)->number != id / PAGE_IDS)
        link = &(*link)->next;
    if (!*link && set->count < PAGES_MOST) {
        *link = calloc(1, sizeof **link);
        set->count++;
    }
    if (!*link)
        return true;
    (*link)->number = id / PAGE_IDS;
    uint8_t *byte = &(*link)->bits[id % PAGE_IDS / 8];
    const uint8_t before = *byte;
    *byte |= (uint8_t)(1U << id % 8);
    return *byte != before;
}

void id_set_free(IdSet *set)
{
    for (size_t i = 0; set->pages && i < BUCKETS; i++)
        while (set->pages[i]) {
            IdPage *page = set->pages[i];
            set->pages[i] = page->next;
            free(page);
        }
    free(set->pages);
    *set = (IdSet){0};
}
