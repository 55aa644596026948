#include "monitor/rules/plan.h"

#include "config/base/path.h"
#include "config/families.h"
#include "config/messages.h"
#include "config/validate.h"
#include "monitor/clean/clean_rules.h"
#include "monitor/rules/plan_checks.h"
#include "monitor/rules/transitions.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

static const RuleSet *choose_set(Config *config)
{
    const RuleSet *set = rule_set_find(span_of(config->text[KEY_Rules]));
    if (set || !*config->text[KEY_Rules])
        return set ? set : rule_sets;
    char buffers[2][256];
    Text found = TEXT_ON(buffers[0]);
    Text names = TEXT_ON(buffers[1]);
    text_add_excerpt(&found, span_of(config->text[KEY_Rules]));
    for (set = rule_sets; set < rule_sets + rule_set_count; set++)
        for (size_t i = 0; i < COUNT_OF(set->names) && set->names[i]; i++)
            text_join(&names, ", ", set->names[i]);
    config_error(config, config->origin[KEY_Rules], "Rules is \"%s\"; expected one of %s",
                 found.data, names.data);
    return rule_sets;
}

/* False if memory runs out. */
static bool apply_defaults(Config *config, const RuleSet *set)
{
    const RuleDefault *end = set->defaults + COUNT_OF(set->defaults);
    for (const RuleDefault *it = set->defaults; it < end && it->key != NO_KEY; it++)
        if (!config_set_default(config, it->key, it->from ? config->text[it->from] : it->value))
            return false;
    return true;
}

static bool any_set(const Config *config, const Key trio[MARK_TRIO])
{
    for (Mark mark = 0; mark < MARK_TRIO; mark++)
        if (config_is_set(config, trio[mark]) && config->number[trio[mark]] > 0)
            return true;
    return false;
}

bool resource_has_keys(const Config *config, const Resource *resource)
{
    return any_set(config, resource->keys) || resource->keys[MARK_EASE] != NO_KEY;
}

static bool applies(const Config *config, const Rule *rule)
{
    const char *target = config->text[rule->target];
    if (rule->applies == APPLIES_WITH_TARGET)
        return *target && !path_is_same(span_of(target), span_of(config->text[rule->fallback]));
    return rule->applies == APPLIES_ALWAYS || *target || any_set(config, rule->thresholds);
}

static void take_keys(const Config *config, const Key trio[MARK_TRIO], Resource *resource)
{
    for (Mark mark = 0; mark < MARK_TRIO; mark++) {
        resource->given[mark] = config->number[trio[mark]];
        resource->keys[mark] = resource->given[mark] > 0 ? trio[mark] : NO_KEY;
        resource->tuners[mark] = trio[mark];
    }
}

/* A disk with no folder and no thresholds of its own shares the free-space thresholds of the disk
   whose folder it takes. */
static const Key *free_space_keys(const Plan *plan, const Rule *rule)
{
    const Config *config = plan->config;
    if (any_set(config, rule->free_space))
        return rule->free_space;
    if (*config->text[rule->target] || any_set(config, rule->thresholds))
        return NULL;
    for (const Resource *it = plan->resources; it < plan->resources + plan->count; it++)
        if (rule->fallback != NO_KEY && it->rule->target == rule->fallback &&
            any_set(config, it->rule->free_space))
            return it->rule->free_space;
    return NULL;
}

static void add_rule(Plan *plan, const Rule *rule)
{
    const Config *config = plan->config;
    const bool refuses = rule->refuses == NO_KEY || config->number[rule->refuses];
    const Key *free_space = free_space_keys(plan, rule);
    Resource resource = {
        .rule = rule,
        .name = rule->name,
        .measure = rule->measure,
        .target = config->text[*config->text[rule->target] ? rule->target : rule->fallback],
        .spool = config->text[rule->spool],
        .filter = spool_filter_read(plan->config, rule->spool_pattern, rule->spool_subfolders),
        .effect = refuses ? rule->effect : rule->otherwise,
        .refuses = rule->refuses,
        .in_bytes = free_space ||
                    (rule->formula == FORMULA_FREE_SPACE && !any_set(config, rule->thresholds)),
    };
    take_keys(config,
              free_space          ? free_space
              : resource.in_bytes ? rule->free_space
                                  : rule->thresholds,
              &resource);
    assert(plan->count < RESOURCES_MOST);
    plan->resources[plan->count++] = resource;
}

/* Sizes come before any percentage, since a base config from Exchange has those already. */
static void take_sizes(const Config *config, Resource *resource)
{
    resource->in_sizes = config->number[resource->rule->sizes[MARK_HIGH]] > 0;
    if (resource->in_sizes) {
        take_keys(config, resource->rule->sizes, resource);
        resource->keys[MARK_EASE] = NO_KEY;
    }
}

uint64_t resource_process_room(const Resource *resource, uint64_t memory, uint64_t address_space)
{
    bool heeds = resource->rule->heeds_address_space && address_space > 0;
    for (Mark mark = 0; mark < MARK_COUNT; mark++)
        heeds &= resource->in_sizes || resource->keys[mark] == NO_KEY;
    return heeds ? min_u64(memory, address_space) : memory;
}

/* A config from before the key MailServer tells by its rules, or by the process that it names. */
static const MailServer *choose_server(Config *config, const RuleSet *set)
{
    const MailServer *named = mail_server_find(span_of(config->text[KEY_MailServer]));
    if (named)
        return named;
    if (*config->text[KEY_MailServer]) {
        char buffer[512];
        Text names = TEXT_ON(buffer);
        text_add(&names, "one of ");
        mail_servers_list(&names);
        config_reject_value(config, KEY_MailServer, config->origin[KEY_MailServer],
                            config->text[KEY_MailServer], names.data);
    }
    if (span_starts(span_of(set->names[0]), "Exchange"))
        return mail_server_find(span_of("Exchange"));
    for (const MailServer *it = mail_servers; it < mail_servers + mail_server_count; it++)
        if (it->process && span_is(span_of(it->process), config->text[KEY_MonitoredProcessName]))
            return it;
    return mail_server_find(span_of("Other"));
}

static void add_disk(Plan *plan, size_t disk)
{
    const Config *config = plan->config;
    const Key trio[MARK_TRIO] = {key_of_disk(disk, DISK_NORMAL), key_of_disk(disk, DISK_MEDIUM),
                                 key_of_disk(disk, DISK_HIGH)};
    const Key refuses = key_of_disk(disk, DISK_REFUSES);
    Resource resource = {
        .rule = &rule_for_added_disks,
        .name = config->instances[FAMILY_DISK][disk],
        .measure = MEASURE_DISK,
        .target = config->text[key_of_disk(disk, DISK_PATH)],
        .spool = "",
        .effect =
            config->number[refuses] ? rule_for_added_disks.effect : rule_for_added_disks.otherwise,
        .refuses = refuses,
        .in_bytes = true,
    };
    take_keys(config, trio, &resource);
    for (Mark mark = 0; mark < MARK_TRIO; mark++)
        resource.in_bytes &= !config_is_percentage(config, trio[mark]);
    assert(plan->count < RESOURCES_MOST);
    if (plan_check_disk(plan->config, disk, &resource))
        plan->resources[plan->count++] = resource;
}

Plan *plan_make(const ConfigIo *io, Config *config)
{
    Plan *plan = config ? calloc(1, sizeof *plan) : NULL;
    const RuleSet *set = plan ? choose_set(config) : NULL;
    if (!plan || !apply_defaults(config, set) ||
        (config->number[KEY_EnforcementUndecided] &&
         !config_set_default(config, KEY_EnforceDecisions, "false"))) {
        config_free(config);
        free(plan);
        return NULL;
    }
    plan->config = config;
    plan->set = set;
    plan->server = choose_server(config, set);
    for (const Rule *rule = set->rules; rule < set->rules + set->rule_count; rule++) {
        plan_check_rule(config, rule);
        if (applies(config, rule))
            add_rule(plan, rule);
    }
    transitions_apply(plan, io);
    for (size_t i = 0; i < plan->count; i++)
        take_sizes(config, &plan->resources[i]);
    for (size_t disk = 0; disk < DISKS_MOST && config->instances[FAMILY_DISK][disk]; disk++)
        add_disk(plan, disk);
    config_validate(config);
    clean_rules_check(config);
    other_volumes_check(config);
    plan_check_fit(plan);
    return plan;
}

Plan *plan_load(const ConfigIo *io, const char *path, Presence presence)
{
    return plan_make(io, config_load(io, path, presence));
}

static void add_other_volumes(Plan *plan)
{
    for (size_t i = 0; i < plan->others.count; i++) {
        assert(plan->count < RESOURCES_MOST);
        plan->resources[plan->count++] = (Resource){.rule = &rule_for_added_disks,
                                                    .name = plan->others.all[i].name,
                                                    .measure = MEASURE_DISK,
                                                    .target = plan->others.all[i].path,
                                                    .spool = "",
                                                    .effect = EFFECT_WARNS,
                                                    .in_bytes = true};
    }
}

void plan_watch_volumes(Plan *plan, const FixedVolumes *fixed,
                        void (*volume_of)(const char *folder, Text *root))
{
    if (!*plan->config->text[KEY_Rules] || plan->config->errors.count > 0)
        return;
    char buffer[(DISKS_MOST + 4) * MOUNT_PATH_SIZE];
    Text named = TEXT_ON(buffer);
    size_t room = DISKS_MOST;
    for (const Resource *it = plan->resources; it < plan->resources + plan->count; it++) {
        char root_buffer[MOUNT_PATH_SIZE];
        Text root = TEXT_ON(root_buffer);
        room -= it->rule == &rule_for_added_disks;
        /* A share is no fixed volume, and may hang. */
        if (it->measure == MEASURE_DISK && !span_starts(span_of(it->target), "\\\\"))
            volume_of(it->target, &root);
        text_format(&named, "%s\n", root.data);
    }
    other_volumes_choose(&plan->others, plan->config, fixed, span_of(named.data), room);
    add_other_volumes(plan);
}

void plan_copy_volumes(Plan *plan, const OtherVolumes *others)
{
    plan->others = *others;
    add_other_volumes(plan);
}

/* The count of holders is the one part of a plan that changes. */
const Plan *plan_hold(const Plan *plan)
{
    ((Plan *)plan)->holders++;
    return plan;
}

void plan_free(const Plan *plan)
{
    if (!plan || ((Plan *)plan)->holders-- > 0)
        return;
    config_free(plan->config);
    free((Plan *)plan);
}

size_t plan_find(const Plan *plan, Span name)
{
    for (size_t i = 0; i < plan->count; i++)
        if (span_is(name, plan->resources[i].name))
            return i;
    return NO_RESOURCE;
}

size_t plan_queue(const Plan *plan)
{
    for (size_t i = 0; i < plan->count; i++)
        if (plan->resources[i].rule->is_queue)
            return i;
    return NO_RESOURCE;
}

/* By swaps, so that it needs no memory. */
void plan_carry(const Plan *old, const Plan *plan, void *items, size_t item_size)
{
    unsigned char *bytes = items;
    size_t bound_for[RESOURCES_MOST];
    for (size_t i = 0; i < RESOURCES_MOST; i++)
        bound_for[i] =
            i < old->count ? plan_find(plan, span_of(old->resources[i].name)) : NO_RESOURCE;
    for (size_t i = 0; i < old->count; i++)
        for (size_t to; (to = bound_for[i]) != NO_RESOURCE && to != i && bound_for[to] != to;) {
            for (size_t at = 0; at < item_size; at++) {
                const unsigned char byte = bytes[i * item_size + at];
                bytes[i * item_size + at] = bytes[to * item_size + at];
                bytes[to * item_size + at] = byte;
            }
            bound_for[i] = bound_for[to];
            bound_for[to] = to;
        }
    for (size_t i = 0; i < max_u64(old->count, plan->count); i++)
        if (bound_for[i] != i)
            memset(bytes + i * item_size, 0, item_size);
}
