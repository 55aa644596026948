#include "monitor/trace/changes.h"

#include <stdlib.h>
#include <string.h>

static const char *after(const char *string)
{
    return string + strlen(string) + 1;
}

static char *add_pair(char *next, const char *name, const char *value)
{
    const char *const both[] = {name, value};
    for (size_t i = 0; i < COUNT_OF(both); i++) {
        const size_t length = strlen(both[i]) + 1;
        memcpy(next, both[i], length);
        next += length;
    }
    return next;
}

static char *copy_pairs(const Plan *plan)
{
    const Config *config = plan->config;
    size_t size = 1 + plan->others.count * sizeof *plan->others.all;
    EACH_KEY (key, config)
        size += strlen(config->name[key]) + strlen(config->text[key]) + 2;
    char *pairs = calloc(size, 1);
    if (!pairs)
        return NULL;
    char *next = pairs;
    EACH_KEY (key, config)
        next = add_pair(next, config->name[key], config->text[key]);
    for (size_t i = 0; i < plan->others.count; i++)
        next = add_pair(next, plan->others.all[i].name, plan->others.all[i].path);
    return pairs;
}

/* NULL if there is no such key. */
static const char *value_in(const char *pairs, const char *key)
{
    for (const char *name = pairs; *name; name = after(after(name)))
        if (span_is(span_of(name), key))
            return after(name);
    return NULL;
}

static void add_change(Text *note, const char *key, const char *was, const char *is)
{
    if (strcmp(was, is) == 0)
        return;
    text_join(note, "; ", key);
    text_add(note, " from ");
    text_add_excerpt(note, span_of(*was ? was : "unset"));
    text_add(note, " to ");
    text_add_excerpt(note, span_of(*is ? is : "unset"));
}

void changes_describe(Changes *changes, const Plan *plan, Text *note)
{
    char *pairs = copy_pairs(plan);
    if (pairs && changes->pairs) {
        for (const char *name = pairs; *name; name = after(after(name))) {
            const char *was = value_in(changes->pairs, name);
            add_change(note, name, was ? was : "", after(name));
        }
        for (const char *name = changes->pairs; *name; name = after(after(name)))
            if (!value_in(pairs, name))
                add_change(note, name, after(name), "");
        text_mark_cut(note, "... and more");
    }
    changes_free(changes);
    changes->pairs = pairs;
}

void changes_free(Changes *changes)
{
    free(changes->pairs);
    changes->pairs = NULL;
}
