#include "service/pipe/access.h"

#include "config/win32/system.h"

#include <sddl.h>

static bool find_sid(Span item, SidBuffer *sid)
{
    char buffer[PATH_SIZE];
    Text name = TEXT_ON(buffer);
    text_add_span(&name, item);
    DWORD size = sizeof *sid;
    PSID parsed;
    if (span_starts(item, "S-1-") && ConvertStringSidToSidW(wide(name.data).text, &parsed)) {
        const bool copied = CopySid(size, sid, parsed);
        LocalFree(parsed);
        return copied;
    }
    wchar_t domain[256];
    DWORD domain_size = COUNT_OF(domain);
    SID_NAME_USE use;
    return LookupAccountNameW(NULL, wide(name.data).text, sid, &size, domain, &domain_size, &use);
}

void writers_resolve(Writers *writers, const char *list)
{
    static const WELL_KNOWN_SID_TYPE always[] = {WinLocalSystemSid, WinBuiltinAdministratorsSid};
    Text problem = TEXT_ON(writers->problem);
    writers->count = 0;
    for (size_t i = 0; i < COUNT_OF(always); i++) {
        DWORD size = sizeof(SidBuffer);
        if (CreateWellKnownSid(always[i], NULL, &writers->sids[writers->count], &size))
            writers->count++;
    }
    for (Span rest = span_of(list); rest.size > 0;) {
        const Span item = span_cut(&rest, ",");
        if (writers->count < COUNT_OF(writers->sids) &&
            find_sid(item, &writers->sids[writers->count])) {
            writers->count++;
            continue;
        }
        text_add(&problem, problem.size > 0 ? ", "
                                            : "PipeWriters names accounts that cannot be found, or "
                                              "more than 64, and these may not write: ");
        text_add_excerpt(&problem, item);
    }
}

bool token_is_writer(HANDLE token, const Writers *writers)
{
    /* Given no token, CheckTokenMembership would judge the service's own. */
    for (size_t i = 0; token && i < writers->count; i++) {
        BOOL member = FALSE;
        if (CheckTokenMembership(token, (PSID)&writers->sids[i], &member) && member)
            return true;
    }
    return false;
}

HANDLE pipe_client_token(HANDLE pipe)
{
    HANDLE token = NULL;
    if (!ImpersonateNamedPipeClient(pipe))
        return NULL;
    if (!OpenThreadToken(GetCurrentThread(), TOKEN_QUERY, TRUE, &token))
        token = NULL;
    /* Going on as the client would be worse than being restarted. */
    if (!RevertToSelf())
        ExitProcess(ERROR_CANNOT_IMPERSONATE);
    return token;
}

void pipe_client_sid(HANDLE pipe, Text *text)
{
    struct {
        TOKEN_USER user;
        SidBuffer room;
    } found;
    DWORD size;
    char *sid = NULL;
    HANDLE token = pipe_client_token(pipe);
    const bool known = token &&
                       GetTokenInformation(token, TokenUser, &found, sizeof found, &size) &&
                       ConvertSidToStringSidA(found.user.User.Sid, &sid);
    text_add(text, known ? sid : "unknown");
    LocalFree(sid);
    if (token)
        CloseHandle(token);
}
