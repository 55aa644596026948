/* http.h needs winsock2.h before windows.h. */
#include <winsock2.h>

#include "service/setup/win32/reservation.h"

#include "config/base/text.h"
#include "config/installation.h"

#include <http.h>
#include <wchar.h>

/* GX is the right to listen, without the right to delegate. `netsh http add urlacl` writes the
 * same. */
#define MAY_LISTEN L"(A;;GX;;;" SERVICE_SID L")"
#define SERVICE_ALONE L"D:" MAY_LISTEN

typedef struct {
    wchar_t text[sizeof "http://+:65535/"];
} Url;

/* A query's answer. Its strings lie in `room`. */
typedef union {
    HTTP_SERVICE_CONFIG_URLACL_SET entry;
    char room[8192];
} Found;

static Url url_of(uint16_t port)
{
    Url url;
    swprintf(url.text, COUNT_OF(url.text), L"http://+:%u/", (unsigned)port);
    return url;
}

static DWORD open_api(void)
{
    return HttpInitialize((HTTPAPI_VERSION)HTTPAPI_VERSION_1, HTTP_INITIALIZE_CONFIG, NULL);
}

/* Returns `error`. */
static DWORD close_api(DWORD error)
{
    HttpTerminate(HTTP_INITIALIZE_CONFIG, NULL);
    return error;
}

static DWORD find(HTTP_SERVICE_CONFIG_URLACL_QUERY query, Found *found)
{
    ULONG size;
    return HttpQueryServiceConfiguration(NULL, HttpServiceConfigUrlAclInfo, &query, sizeof query,
                                         found, sizeof *found, &size, NULL);
}

static DWORD find_port(uint16_t port, Found *found)
{
    Url url = url_of(port);
    return find((HTTP_SERVICE_CONFIG_URLACL_QUERY){HttpServiceConfigQueryExact, {url.text}, 0},
                found);
}

static bool is_ours_alone(const Found *found)
{
    return wcscmp(found->entry.ParamDesc.pStringSecurityDescriptor, SERVICE_ALONE) == 0;
}

static DWORD release(Found *found)
{
    return HttpDeleteServiceConfiguration(NULL, HttpServiceConfigUrlAclInfo, &found->entry,
                                          sizeof found->entry, NULL);
}

bool http_url_is_reserved(uint16_t port)
{
    Found found;
    if (open_api() != NO_ERROR || close_api(find_port(port, &found)) != NO_ERROR)
        return false;
    const wchar_t *rights = found.entry.ParamDesc.pStringSecurityDescriptor;
    /* GA is what netsh writes for delegate=yes. */
    return wcsstr(rights, MAY_LISTEN) || wcsstr(rights, L"(A;;GA;;;" SERVICE_SID L")");
}

DWORD http_reserve_url(uint16_t port)
{
    if (http_url_is_reserved(port))
        return NO_ERROR;
    Url url = url_of(port);
    wchar_t rights[] = SERVICE_ALONE;
    HTTP_SERVICE_CONFIG_URLACL_SET entry = {{url.text}, {rights}};
    const DWORD error = open_api();
    return error ? error
                 : close_api(HttpSetServiceConfiguration(NULL, HttpServiceConfigUrlAclInfo, &entry,
                                                         sizeof entry, NULL));
}

DWORD http_release_url(uint16_t port)
{
    Found found;
    DWORD error = open_api();
    if (error)
        return error;
    error = find_port(port, &found);
    if (error == NO_ERROR && is_ours_alone(&found))
        error = release(&found);
    return close_api(error == ERROR_FILE_NOT_FOUND ? NO_ERROR : error);
}

DWORD http_release_all_urls(void)
{
    HTTP_SERVICE_CONFIG_URLACL_QUERY query = {.QueryDesc = HttpServiceConfigQueryNext};
    Found found;
    DWORD error = open_api();
    if (error)
        return error;
    while (error == NO_ERROR) {
        error = find(query, &found);
        if (error == NO_ERROR && is_ours_alone(&found)) {
            /* The token is a position in the list, which the next entry now takes. */
            error = release(&found);
        } else if (error == NO_ERROR || error == ERROR_INSUFFICIENT_BUFFER) {
            error = NO_ERROR; /* an entry too long for `found` is not ours */
            query.dwToken++;
        }
    }
    return close_api(error == ERROR_NO_MORE_ITEMS ? NO_ERROR : error);
}
