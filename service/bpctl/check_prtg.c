/* PRTG's EXE/Script Advanced sensor: https://www.paessler.com/manuals/prtg/custom_sensors */
#include "service/bpctl/check_format.h"
#include "service/bpctl/output.h"

#include <string.h>

enum {
    /* PRTG supports 50 channels. It adds Downtime itself, and we have two overall ones. */
    RESOURCE_CHANNELS_MOST = 50 - 1 - 2,
    MESSAGE_MOST = 2000
};

/* Leaves the channel's object open. */
static void open_channel(const char *name, const char *unit, uint64_t value)
{
    json_open(NULL, '{');
    json_string("channel", name);
    json_number("value", value);
    json_string("unit", unit);
}

/* Only the state has limits. PRTG keeps a channel's first limits for good, while a resource's
   thresholds change. The spaces keep these names apart from any resource's. */
static void add_overall_channels(const CheckResult *result)
{
    open_channel("Overall state", "Count", health_codes[result->health]);
    json_number("limitmode", 1);
    json_string("limitmaxwarning", "0.5");
    json_string("limitmaxerror", "1.5");
    json_close('}');
    open_channel("Mail delay", "TimeResponse", result->status->sources[SOURCE_EXCHANGE].delay_ms);
    json_close('}');
}

/* PRTG never drops a channel, so which resources get one depends on the config alone, and not on
   what can be read now. Returns how many get none. */
static size_t add_resource_channels(const Report *report)
{
    size_t resources = 0;
    size_t disks = 0;
    EACH_RESOURCE (it, report) {
        disks += it->measure == MEASURE_DISK;
        if (++resources <= RESOURCE_CHANNELS_MOST && it->has_value) {
            open_channel(it->name, it->measure == MEASURE_COUNT ? "Count" : "Percent", it->value);
            json_close('}');
        }
    }
    EACH_RESOURCE (it, report) {
        if (resources + disks <= RESOURCE_CHANNELS_MOST && it->has_volume) {
            char buffer[RESOURCE_NAME_SIZE + sizeof " free"];
            Text channel = TEXT_ON(buffer);
            text_format(&channel, "%s free", it->name);
            open_channel(channel.data, "BytesDisk", it->free);
            json_close('}');
        }
    }
    return excess_u64(resources, RESOURCE_CHANNELS_MOST);
}

static void add_message(const CheckResult *result, size_t left_out)
{
    char buffer[MESSAGE_MOST + 1];
    Text message = TEXT_ON(buffer);
    text_format(&message, "%s - %s", health_names[result->health], result->causes);
    if (left_out > 0)
        text_format(&message, "; resources without a channel: %zu", left_out);
    text_mark_cut(&message, "...");
    /* PRTG does not support a number sign in a message. */
    for (char *sign = buffer; (sign = strchr(sign, '#'));)
        *sign = ' ';
    json_string("text", message.data);
}

Exit check_print_prtg(const CheckResult *result)
{
    size_t left_out = 0;
    json_open(NULL, '{');
    json_open("prtg", '{');
    if (result->status) {
        json_open("result", '[');
        add_overall_channels(result);
        left_out = add_resource_channels(result->status);
        json_close(']');
    } else {
        json_number("error", 1);
    }
    add_message(result, left_out);
    json_close('}');
    json_close('}');
    return EXIT_FINE;
}
