#include "service/bpctl/lost_config.h"

#include "config/installation.h"
#include "monitor/trace/trace.h"

#include <string.h>

/* While a service rejects its config, it may name the last good one as being in force. */
bool service_uses_config(const Report *status, const char *path)
{
    EACH_LINE (error, status->config_errors)
        if (span_take(&error, path) && (span_starts(error, " line ") || span_starts(error, ":")))
            return true;
    return span_is(span_of(status->config), path);
}

bool draft_would_wipe_service(const Draft *draft, const Report *status, Text *problem)
{
    if (!status || !draft_lacks_file(draft) || !service_uses_config(status, draft->path) ||
        status->defaults)
        return false;
    char buffer[PATH_SIZE];
    Text copy = TEXT_ON(buffer);
    text_add(&copy, status->traces);
    const bool has_state = copy.size > 0;
    text_truncate(&copy, excess_u64(copy.size, strlen(TRACES_FOLDER_NAME)));
    text_add(&copy, LAST_GOOD_FILE_NAME);
    draft_refuse_lost(draft, has_state ? copy.data : NULL, problem);
    return true;
}
