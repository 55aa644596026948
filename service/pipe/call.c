#include "service/pipe/call.h"

After call_fail(const Call *call, const char *code, const char *message)
{
    reply_error(call->reply, code, message);
    return AFTER_NOTHING;
}

After call_succeed(const Call *call)
{
    fields_add_bool(call->reply, NULL, "ok", true);
    return AFTER_NOTHING;
}

bool call_number(const Call *call, const char *name, uint64_t least, uint64_t most,
                 uint64_t *number)
{
    const Span value = request_value(call->request, name);
    return (!value.data || span_to_number(value, number)) && *number >= least && *number <= most;
}

void call_add_caller(const Call *call, Text *text)
{
    text_add_excerpt(text, request_value(call->request, "by"));
    text_join(text, " ", "(");
    call->caller->identify(call->caller, text);
    text_add(text, ")");
}
