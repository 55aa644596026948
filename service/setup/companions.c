#include "service/setup/companions.h"

#include "config/base/path.h"

const char companions_general_reason[] =
    "No Exchange is installed, so Rules=General is set too. Exchange 2010's rules would refuse "
    "mail on a healthy server; to have them, run: bpctl set Rules Exchange2010";

static bool has_front_end(const Config *config)
{
    return config->number[KEY_MilterListen] || config->number[KEY_SmtpGateListen] ||
           config->number[KEY_HttpListen];
}

static bool builds_on(const Config *config, const char *path)
{
    return path_is_same(span_of(config->text[KEY_BaseConfigFile]), span_of(path));
}

size_t companions_find(const Config *old, const Config *new, const char *exchange_config,
                       ConfigChange found[COMPANIONS_MOST], Text *reasons)
{
    size_t count = 0;
    if (!exchange_config && has_front_end(new) && !has_front_end(old) &&
        !config_is_set(old, KEY_Rules) && !config_is_set(new, KEY_Rules)) {
        found[count++] = (ConfigChange){"Rules", "General"};
        text_format(reasons, "%s\n", companions_general_reason);
    }
    if (exchange_config && builds_on(old, exchange_config) && !builds_on(new, exchange_config) &&
        *new->text[KEY_BaseConfigFile] && !config_is_set(new, KEY_ExchangeConfigFile)) {
        found[count++] = (ConfigChange){"ExchangeConfigFile", exchange_config};
        text_add(reasons,
                 "Exchange's own config still applies: ExchangeConfigFile now names it.\n");
    }
    return count;
}
