#include "monitor/rules/plan_checks.h"

#include "config/base/path.h"
#include "config/families.h"
#include "config/messages.h"
#include "config/validate.h"
#include "monitor/senders/identity.h"

/* A threshold of 0 is derived later, and needs only room between its neighbours. */
static void require_rising(Config *config, Key first, Key second, Key third)
{
    const uint64_t *number = config->number;
    if (number[first] && number[second])
        config_require_order(config, first, second, 1);
    if (number[second] && number[third])
        config_require_order(config, second, third, 1);
    if (number[first] && !number[second] && number[third] && !config->rejected[second])
        config_require_order(config, first, third, 2);
}

/* The first of the keys that is not 0, or NO_KEY. */
static Key first_used(const Config *config, const Key trio[MARK_TRIO])
{
    for (Mark mark = 0; mark < MARK_TRIO; mark++)
        if (config->number[trio[mark]])
            return trio[mark];
    return NO_KEY;
}

static void check_sizes(Config *config, const Rule *rule)
{
    const Key *sizes = rule->sizes;
    const Key used = first_used(config, sizes);
    if (used != NO_KEY && !config->number[sizes[MARK_HIGH]] && !config->rejected[sizes[MARK_HIGH]])
        config_error(config, config->origin[used], "%s is set, so %s must be too",
                     config->name[used], config->name[sizes[MARK_HIGH]]);
    require_rising(config, sizes[MARK_NORMAL], sizes[MARK_MEDIUM], sizes[MARK_HIGH]);
    for (Mark mark = 0; mark < MARK_TRIO && sizes[mark] != NO_KEY; mark++)
        if (config->rejected[rule->thresholds[mark]])
            config_error(config, config->origin[rule->thresholds[mark]],
                         "to give that threshold as a size, such as 1800MB, set %s in its place",
                         config->name[sizes[mark]]);
}

void plan_check_rule(Config *config, const Rule *rule)
{
    check_sizes(config, rule);
    const Key *trio = rule->thresholds;
    const Key *bytes = rule->free_space;
    const Key used = first_used(config, bytes);
    const Key rival = first_used(config, trio);
    /* A meter's keys can replace any of a count's defaults, so transitions_apply orders those. */
    if (!rule->meter || rule->measure != MEASURE_COUNT)
        require_rising(config, trio[MARK_NORMAL], trio[MARK_MEDIUM], trio[MARK_HIGH]);
    if (used == NO_KEY)
        return;
    if (rival != NO_KEY)
        config_error(config, config->origin[used],
                     "%s and %s are both set; a disk takes thresholds in bytes or in percent, so "
                     "set the other kind to 0",
                     config->name[used], config->name[rival]);
    for (Mark mark = 0; mark < MARK_TRIO; mark++)
        if (!config->number[bytes[mark]] && !config->rejected[bytes[mark]])
            config_error(config, config->origin[used],
                         "%s is set, so %s must be too: the three go together", config->name[used],
                         config->name[bytes[mark]]);
    require_rising(config, bytes[MARK_HIGH], bytes[MARK_MEDIUM], bytes[MARK_NORMAL]);
}

static void check_disk_thresholds(Config *config, const Resource *resource)
{
    const Key *trio = resource->tuners;
    for (Mark mark = 0; mark < MARK_TRIO && !resource->in_bytes; mark++)
        if (config->number[trio[mark]] && !config_is_percentage(config, trio[mark])) {
            config_error(config, config->origin[trio[mark]],
                         "%s is free space, and another threshold of that disk is a percentage; "
                         "write them all one way",
                         config->name[trio[mark]]);
            return;
        }
    require_rising(config, trio[resource->in_bytes ? MARK_HIGH : MARK_NORMAL], trio[MARK_MEDIUM],
                   trio[resource->in_bytes ? MARK_NORMAL : MARK_HIGH]);
}

bool plan_check_disk(Config *config, size_t disk, const Resource *resource)
{
    const Key path = key_of_disk(disk, DISK_PATH);
    Key named = NO_KEY;
    for (DiskField field = DISK_FIELD_COUNT; field-- > 0;)
        if (config_is_set(config, key_of_disk(disk, field)))
            named = key_of_disk(disk, field);
    if (named == NO_KEY || config->rejected[path])
        return false;
    if (rule_find(span_of(resource->name)))
        config_error(config, config->origin[named],
                     "%s is the name of a built-in resource; give the disk another",
                     resource->name);
    else if (!*resource->target)
        config_error(config, config->origin[named], "the disk %s has no folder; set %s",
                     resource->name, config->name[path]);
    check_disk_thresholds(config, resource);
    return true;
}

static bool has_folder(Span path, const char *name)
{
    while (path.size > 0)
        if (span_is(span_cut(&path, "\\/"), name))
            return true;
    return false;
}

static void check_version(const Plan *plan)
{
    Config *config = plan->config;
    for (Key key = KEY_FIRST; key < KEY_COUNT && !*config->text[KEY_Rules]; key++) {
        const Span path = span_of(config->text[key]);
        if (key_table[key].type == TYPE_PATH && has_folder(path, "V15") &&
            (has_folder(path, "TransportRoles") || has_folder(path, "Exchange Server"))) {
            config_warning(config, config->origin[key],
                           "%s is a path of Exchange 2013 or later, but Exchange 2010's rules "
                           "apply; set Rules to Exchange2013 or Exchange2016",
                           config->name[key]);
            return;
        }
    }
}

/* As far as a path tells: its drive, or its server and share. */
static Span root_of(const char *path)
{
    Span rest = span_of(path);
    for (int parts = span_starts(rest, "\\\\") ? 4 : 1; parts > 0; parts--)
        span_cut(&rest, "\\/");
    return (Span){path, (size_t)(rest.data - path)};
}

/* Exchange's stock config sets the key, so it is worth a word only on a volume of its own. */
static void check_temporary_path(const Plan *plan)
{
    Config *config = plan->config;
    const char *path = config->text[KEY_TemporaryStoragePath];
    for (const Resource *it = plan->resources; it < plan->resources + plan->count; it++)
        if (it->measure == MEASURE_DISK && path_is_same(root_of(it->target), root_of(path)))
            return;
    if (*path && !*config->text[KEY_Rules])
        config_warning(config, config->origin[KEY_TemporaryStoragePath],
                       "TemporaryStoragePath is on a volume that %s's rules do not watch; set "
                       "Rules, or add it as Disk.Temp.Path",
                       plan->set->names[0]);
}

static void check_unused_rule(const Plan *plan, const Rule *rule)
{
    Config *config = plan->config;
    const Key percentage = first_used(config, rule->thresholds);
    const Key key =
        percentage != NO_KEY
            ? percentage
            : first_used(config, rule->measure == MEASURE_DISK ? rule->free_space : rule->sizes);
    if (plan_find(plan, span_of(rule->name)) == NO_RESOURCE && config_is_set(config, key))
        config_warning(config, config->origin[key],
                       "%s is not applied: under %s there is no %s until %s has a value of its own",
                       config->name[key], plan->set->names[0], rule->name,
                       config->name[rule->target]);
}

/* As in news@example,com. */
static bool lacks_its_dot(Span who, Span rest)
{
    const bool has_at = span_has(who, '@');
    span_cut(&who, "@");
    const Span next = span_cut(&rest, ",");
    return has_at && !span_has(who, '.') && next.size > 0 && !span_has(next, '@');
}

static void check_exemptions(Config *config)
{
    for (Span rest = span_of(config->text[KEY_HeavySenderExempt]); rest.size > 0;) {
        const Span who = span_cut(&rest, ",");
        char buffer[2 * WHO_MOST];
        Text meant = TEXT_ON(buffer);
        const char *slip = lacks_its_dot(who, rest) ? "the comma after it may be meant for a dot"
                                                    : who_read(who, &meant);
        if (who_fault(who))
            config_error(config, config->origin[KEY_HeavySenderExempt],
                         "HeavySenderExempt has \"%.*s\": %s", SPAN_ARGS(who), who_fault(who));
        else if (slip)
            config_warning(config, config->origin[KEY_HeavySenderExempt],
                           "HeavySenderExempt has \"%.*s\": %s", SPAN_ARGS(who), slip);
    }
}

void plan_check_fit(const Plan *plan)
{
    check_exemptions(plan->config);
    check_version(plan);
    check_temporary_path(plan);
    for (size_t i = 0; i < plan->set->rule_count; i++)
        check_unused_rule(plan, &plan->set->rules[i]);
}
