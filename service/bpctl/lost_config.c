#include "service/bpctl/lost_config.h"

#include "config/installation.h"
#include "monitor/trace/trace.h"
#include "service/bpctl/ask.h"

/* While a service rejects its config, it may name the last good one as being in force. */
bool service_uses_config(const BpReply *status, const char *path)
{
    EACH_VALUE (error, status, "config_error") {
        Span rest = span_of(error);
        if (span_take(&rest, path) && (span_starts(rest, " line ") || span_starts(rest, ":")))
            return true;
    }
    return span_is(span_of(bp_get(status, "config")), path);
}

bool draft_would_wipe_service(const Draft *draft, const BpReply *status, Text *problem)
{
    if (!status || !draft_lacks_file(draft) || !service_uses_config(status, draft->path) ||
        field_is_true(status, NULL, "defaults"))
        return false;
    char buffer[PATH_SIZE];
    Text copy = TEXT_ON(buffer);
    text_add(&copy, bp_get(status, "traces"));
    const bool has_state = copy.size > 0;
    text_truncate(&copy, excess_u64(copy.size, strlen(TRACES_FOLDER_NAME)));
    text_add(&copy, LAST_GOOD_FILE_NAME);
    draft_refuse_lost(draft, has_state ? copy.data : NULL, problem);
    return true;
}
