#include "service/keeper/keeper.h"

#include "monitor/clean/clean_rules.h"
#include "monitor/probes/fixed_volumes.h"
#include "service/clean/keeper_folder.h"
#include "service/clean/trust.h"

#include <stdatomic.h>
#include <string.h>

static atomic_bool is_stopping;
static struct {
    const Plan *settings;
    Pass *pass;
    bool may_clean;
} current;

void keeper_ask_to_stop(void)
{
    is_stopping = true;
}

bool keeper_goes_on(void)
{
    return !is_stopping;
}

void keeper_complain(Pass *pass, const char *problem)
{
    if (!*problem || strstr(pass->problem, problem))
        return;
    Text text = {pass->problem, sizeof pass->problem, strlen(pass->problem), false};
    text_join(&text, " ", problem);
    text_add(&text, span_ends(span_of(problem), span_of(".")) ? "" : ".");
    text_mark_cut(&text, "...");
}

static PassClock read_clock(void)
{
    DWORD boot = 0, size = sizeof boot;
    RegGetValueW(HKEY_LOCAL_MACHINE,
                 L"SYSTEM\\CurrentControlSet\\Control\\Session Manager\\Memory "
                 L"Management\\PrefetchParameters",
                 L"BootId", RRF_RT_REG_DWORD, NULL, &boot, &size);
    return (PassClock){wall_clock_ms(), GetTickCount64(), boot};
}

static void clean(bool only_for_room)
{
    Pass *pass = current.pass;
    const uint64_t number = pass->number;
    const uint64_t elapsed = excess_u64(wall_clock_ms(), pass->clock.time);
    pass_advance(pass, read_clock());
    if (current.may_clean && pass->pause_ms > 0)
        keeper_complain(pass, "The clock has jumped forward, or the computer was off for days, so "
                              "files may look older than "
                              "they are. Cleaning pauses for a day. If the date is right, bpctl "
                              "clean works meanwhile.");
    else if (current.may_clean)
        keeper_clean(current.settings, pass, only_for_room ? 0 : elapsed, only_for_room);
    /* The admin hears of this without waiting for a census. The last write of the pass reports a
     * failure. */
    if (pass->number != number)
        (void)keeper_write_pass(pass);
}

static void make_room(void)
{
    clean(true);
}

bool keeper_pass(Pass *pass)
{
    char buffer[PASS_WORDS_SIZE];
    Path config;
    Text why = TEXT_ON(buffer), path = TEXT_ON(config.text);
    keeper_folder_make();
    keeper_read_pass(pass);
    *pass->problem = '\0';
    path_beside_program(&path, CONFIG_FILE_NAME);
    Plan *settings = plan_load(&system_config_io, config.text, MAY_BE_MISSING);
    if (!settings || settings->config->errors.count > 0) {
        keeper_complain(pass, settings ? "Nothing is cleaned while the config has an error."
                                       : "There is not enough memory.");
    } else {
        probe_other_volumes(settings);
        current.settings = settings;
        current.pass = pass;
        current.may_clean =
            clean_rules_are_on(settings->config) && trust_config(settings->config, &why);
        keeper_complain(pass, why.data);
        clean(false);
        keeper_take_censuses(settings, pass, make_room);
    }
    plan_free(settings);
    return keeper_write_pass(pass) == ERROR_SUCCESS;
}
