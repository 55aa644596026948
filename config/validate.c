#include "config/validate.h"

#include "config/address.h"
#include "config/messages.h"

typedef struct {
    Config *config;
    const bool *rejected;
} Checker;

/* Requires low + gap <= high. */
static void require_order(const Checker *checker, Key low, Key high, uint64_t gap)
{
    static const char *const relations[] = {"at most", "below", "at least 2 below"};
    Config *config = checker->config;
    if (checker->rejected[low] || checker->rejected[high] ||
        config->number[low] + gap <= config->number[high])
        return;
    config_error(config, config->origin[config_is_set(config, low) ? low : high],
                 "%s (%s%s) must be %s %s (%s%s)", keys[low].name, config->text[low],
                 config_is_set(config, low) ? "" : " by default", relations[gap], keys[high].name,
                 config->text[high], config_is_set(config, high) ? "" : " by default");
}

/* A threshold of 0 is derived later, and needs only room between its neighbours. */
static void require_rising(const Checker *checker, Key first, Key second, Key third)
{
    const uint64_t *number = checker->config->number;
    if (number[first] && number[second])
        require_order(checker, first, second, 1);
    if (number[second] && number[third])
        require_order(checker, second, third, 1);
    if (number[first] && !number[second] && number[third] && !checker->rejected[second])
        require_order(checker, first, third, 2);
}

/* The first of the keys that is not 0, or NO_KEY. */
static Key first_used(const Config *config, const Key thresholds[MARK_COUNT])
{
    for (Mark mark = 0; mark < MARK_COUNT; mark++)
        if (config->number[thresholds[mark]])
            return thresholds[mark];
    return NO_KEY;
}

static void check_free_space(const Checker *checker, const Key bytes[MARK_COUNT],
                             const Key percentages[MARK_COUNT])
{
    Config *config = checker->config;
    const Key used = first_used(config, bytes);
    const Key rival = first_used(config, percentages);
    if (used == NO_KEY)
        return;
    if (rival != NO_KEY)
        config_error(config, config->origin[used],
                     "%s and %s are both set; a disk takes thresholds in bytes or in percent, so "
                     "set the other kind to 0",
                     keys[used].name, keys[rival].name);
    for (Mark mark = 0; mark < MARK_COUNT; mark++)
        if (!config->number[bytes[mark]] && !checker->rejected[bytes[mark]])
            config_error(config, config->origin[used],
                         "%s is set, so %s must be too: the three go together", keys[used].name,
                         keys[bytes[mark]].name);
    require_rising(checker, bytes[MARK_HIGH], bytes[MARK_MEDIUM], bytes[MARK_NORMAL]);
}

static void require_for_gate(const Checker *checker, Key key, const char *what)
{
    Config *config = checker->config;
    if (!config->number[key] && !checker->rejected[key])
        config_error(config, config->origin[KEY_SmtpGateListen],
                     "SmtpGateListen is set, so %s must be too: %s", keys[key].name, what);
}

static void require_apart_from_gate(Config *config, Key key)
{
    Endpoint other, listener;
    Span rest = span_of(config->text[KEY_SmtpGateListen]);
    if (!endpoint_parse(span_of(config->text[key]), &other))
        return;
    while (endpoint_parse(span_cut(&rest, ","), &listener))
        if (endpoint_reaches(&other, &listener)) {
            config_error(config, config->origin[key],
                         "%s (%s) is where the gate itself listens; give it another port",
                         keys[key].name, config->text[key]);
            return;
        }
}

static void check_gate(const Checker *checker)
{
    Config *config = checker->config;
    if (!config->number[KEY_SmtpGateListen])
        return;
    require_for_gate(checker, KEY_SmtpGateBackend, "the mail server's address and port");
    require_for_gate(checker, KEY_SmtpGateForwardClient, "Proxy, XClient or None");
    if (config->number[KEY_SmtpGateForwardClient] == FORWARD_NONE &&
        !config->number[KEY_SmtpGateBackendIsNotTrusting] &&
        !checker->rejected[KEY_SmtpGateBackendIsNotTrusting])
        config_error(
            config, config->origin[KEY_SmtpGateForwardClient],
            "SmtpGateForwardClient is None, so every sender gets the gate's address, which "
            "may make an open relay; if the backend grants that address neither relay nor "
            "XCLIENT, set SmtpGateBackendIsNotTrusting to true");
    require_apart_from_gate(config, KEY_SmtpGateBackend);
    require_apart_from_gate(config, KEY_MilterListen);
}

void config_validate(Config *config, const bool rejected[KEY_COUNT])
{
    static const Key free_space[][MARK_COUNT] = {THRESHOLD_KEYS(DatabaseDiskSpaceFree),
                                                 THRESHOLD_KEYS(DatabaseLoggingDiskSpaceFree)};
    /* The disks come first, in the order of free_space. */
    static const Key rising[][MARK_COUNT] = {
        THRESHOLD_KEYS(PercentageDatabaseDiskSpaceUsed),
        THRESHOLD_KEYS(PercentageDatabaseLoggingDiskSpaceUsed),
        THRESHOLD_KEYS(PercentagePrivateBytesUsed),
        THRESHOLD_KEYS(VersionBuckets),
        THRESHOLD_KEYS(BatchPoint),
        THRESHOLD_KEYS(SubmissionQueue),
    };
    const Checker checker = {config, rejected};
    for (size_t i = 0; i < COUNT_OF(rising); i++)
        require_rising(&checker, rising[i][MARK_NORMAL], rising[i][MARK_MEDIUM],
                       rising[i][MARK_HIGH]);
    for (size_t i = 0; i < COUNT_OF(free_space); i++)
        check_free_space(&checker, free_space[i], rising[i]);
    require_order(&checker, KEY_SMTPBaseThrottlingDelayInterval,
                  KEY_SMTPStartThrottlingDelayInterval, 0);
    require_order(&checker, KEY_SMTPStartThrottlingDelayInterval,
                  KEY_SMTPMaxThrottlingDelayInterval, 0);
    check_gate(&checker);
}
