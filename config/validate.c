#include "config/validate.h"

#include "config/base/address.h"
#include "config/base/mail_names.h"
#include "config/messages.h"

#include <string.h>

void config_require_order(Config *config, Key low, Key high, uint64_t gap)
{
    static const char *const relations[] = {"at most", "below", "at least 2 below"};
    if (config->rejected[low] || config->rejected[high] ||
        config->number[low] + gap <= config->number[high])
        return;
    config_error(config, config->origin[config_is_set(config, low) ? low : high],
                 "%s (%s%s) must be %s %s (%s%s)", config->name[low], config->text[low],
                 config_is_set(config, low) ? "" : " by default", relations[gap],
                 config->name[high], config->text[high],
                 config_is_set(config, high) ? "" : " by default");
}

static void require_for_gate(Config *config, Key key, const char *what)
{
    if (!config->number[key] && !config->rejected[key])
        config_error(config, config->origin[KEY_SmtpGateListen],
                     "SmtpGateListen is set, so %s must be too: %s", config->name[key], what);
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
                         config->name[key], config->text[key]);
            return;
        }
}

static void check_gate(Config *config)
{
    if (!config->number[KEY_SmtpGateListen])
        return;
    require_for_gate(config, KEY_SmtpGateBackend, "the mail server's address and port");
    require_for_gate(config, KEY_SmtpGateForwardClient, "Proxy, XClient or None");
    if (config->number[KEY_SmtpGateForwardClient] == FORWARD_NONE &&
        !config->number[KEY_SmtpGateBackendIsNotTrusting] &&
        !config->rejected[KEY_SmtpGateBackendIsNotTrusting])
        config_error(
            config, config->origin[KEY_SmtpGateForwardClient],
            "SmtpGateForwardClient is None, so every sender gets the gate's address, which "
            "may make an open relay; if the backend grants that address neither relay nor "
            "XCLIENT, set SmtpGateBackendIsNotTrusting to true");
    require_apart_from_gate(config, KEY_SmtpGateBackend);
    require_apart_from_gate(config, KEY_MilterListen);
}

static bool is_guarded(const Config *config, const MailerServer *relay)
{
    Endpoint target = {.port = relay->port}, ours;
    if (!address_parse(span_of(relay->host), &target.address))
        return span_is(span_of(relay->host), "localhost");
    for (Span rest = span_of(config->text[KEY_SmtpGateListen]);
         endpoint_parse(span_cut(&rest, ","), &ours);)
        if (endpoint_reaches(&target, &ours))
            return true;
    return networks_contain("127.0.0.0/8,::1", &target.address) ||
           (endpoint_parse(span_of(config->text[KEY_SmtpGateBackend]), &ours) &&
            endpoint_equal(&target, &ours));
}

static void require_mailboxes(Config *config, Key key, const char *separators)
{
    bool are_plain = strlen(config->text[key]) < PATH_SIZE;
    for (Span rest = span_of(config->text[key]); rest.size > 0;)
        are_plain &= mailer_mailbox_is_plain(span_cut(&rest, separators));
    if (!are_plain)
        config_reject_value(config, key, config->origin[key], config->text[key],
                            *separators ? "addresses such as ops@example.com, in ASCII, separated "
                                          "by commas, and 2000 characters at most"
                                        : "one address such as ops@example.com, in ASCII");
}

static void check_alert_mail(Config *config)
{
    static const Key keys[] = {KEY_AlertMailRelay, KEY_AlertMailFrom, KEY_AlertMailTo};
    Key given = NO_KEY;
    for (size_t i = COUNT_OF(keys); i-- > 0;)
        if (*config->text[keys[i]])
            given = keys[i];
    for (size_t i = 0; given != NO_KEY && i < COUNT_OF(keys); i++)
        if (!*config->text[keys[i]] && !config->rejected[keys[i]])
            config_error(config, config->origin[given], "%s is set, so %s must be too",
                         config->name[given], config->name[keys[i]]);
    require_mailboxes(config, KEY_AlertMailFrom, "");
    require_mailboxes(config, KEY_AlertMailTo, ",");

    const char *text = config->text[KEY_AlertMailRelay];
    const Origin origin = config->origin[KEY_AlertMailRelay];
    MailerServer relay;
    if (!*text)
        return;
    if (!mailer_server_parse(span_of(text), &relay))
        config_reject_value(config, KEY_AlertMailRelay, origin, text,
                            "a host and port, such as relay.example.com:25 or [2001:db8::1]:25");
    else if (is_guarded(config, &relay))
        config_warning(config, origin,
                       "AlertMailRelay (%s) is the server that we guard, or shares its computer, "
                       "so it may refuse an alert just when it matters; name another relay",
                       text);
}

/* The error does not quote the value, which is then the secret itself. */
static void check_alert_webhook(Config *config)
{
    for (Span rest = span_of(config->text[KEY_AlertWebhookFile]); rest.size > 0;) {
        const Span part = span_cut(&rest, "\\/");
        if (span_is(part, "https:") || span_is(part, "http:")) {
            config_error(config, config->origin[KEY_AlertWebhookFile],
                         "AlertWebhookFile is a URL, and any user can read a config; give the URL "
                         "to: bpctl set AlertWebhook -");
            return;
        }
    }
}

void config_validate(Config *config)
{
    config_require_order(config, KEY_SMTPBaseThrottlingDelayInterval,
                         KEY_SMTPStartThrottlingDelayInterval, 0);
    config_require_order(config, KEY_SMTPStartThrottlingDelayInterval,
                         KEY_SMTPMaxThrottlingDelayInterval, 0);
    check_gate(config);
    check_alert_mail(config);
    check_alert_webhook(config);
}
