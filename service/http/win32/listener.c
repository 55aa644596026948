#include "service/http/win32/listener.h"

#include "config/win32/system.h"
#include "service/http/listening.h"
#include "service/http/win32/api.h"
#include "service/io/worker.h"

enum { RETRY_MS = 1000, LISTED_MOST = 256 };

/* The worker's, because the first call starts the HTTP driver through the service manager. */
static struct {
    Worker worker;
    Endpoint wanted; /* its port is 0 if HTTP is off */
    bool is_cut_off; /* by the driver's own list of addresses */
    uint16_t registered;
    DWORD error;
    bool is_initialized;
    HTTP_SERVER_SESSION_ID session;
    HTTP_URL_GROUP_ID group;
    HANDLE queue;
    bool is_bound;
} job;

static struct {
    const CoreLink *core;
    HttpHandler *handler;
    bool has_worker;
    bool is_attached;
    Timer retry;
} listener;

/* Goes on from wherever an earlier attempt failed. */
static DWORD open_queue(void)
{
    const HTTPAPI_VERSION version = HTTPAPI_VERSION_2;
    DWORD error = NO_ERROR;
    if (!job.is_initialized)
        error = HttpInitialize(version, HTTP_INITIALIZE_SERVER, NULL);
    job.is_initialized = !error;
    if (!error && !job.session)
        error = HttpCreateServerSession(version, &job.session, 0);
    if (!error && !job.group)
        error = HttpCreateUrlGroup(job.session, &job.group, 0);
    if (!error && !job.queue)
        error = HttpCreateRequestQueue(version, NULL, NULL, 0, &job.queue);
    HTTP_BINDING_INFO binding = {.Flags.Present = 1, .RequestQueueHandle = job.queue};
    if (!error && !job.is_bound)
        error =
            HttpSetUrlGroupProperty(job.group, HttpServerBindingProperty, &binding, sizeof binding);
    job.is_bound = !error;
    return error;
}

/* Where `netsh http show iplisten` lists any address, the driver listens on no other, yet takes
   our URL without a word. */
static bool is_left_out(const Address *address)
{
    union {
        HTTP_SERVICE_CONFIG_IP_LISTEN_QUERY list;
        SOCKADDR_STORAGE room[LISTED_MOST];
    } answer;
    ULONG size;
    if (HttpInitialize((HTTPAPI_VERSION)HTTPAPI_VERSION_1, HTTP_INITIALIZE_CONFIG, NULL) !=
        NO_ERROR)
        return false;
    const ULONG error = HttpQueryServiceConfiguration(NULL, HttpServiceConfigIPListenList, NULL, 0,
                                                      &answer, sizeof answer, &size, NULL);
    HttpTerminate(HTTP_INITIALIZE_CONFIG, NULL);
    if (error != NO_ERROR)
        return false;
    const SOCKADDR_STORAGE *listed = answer.list.AddrList;
    for (ULONG i = 0; i < answer.list.AddrCount; i++) {
        const Address other = endpoint_of((const SOCKADDR *)&listed[i]).address;
        if (http_address_covers(&other, address))
            return false;
    }
    return answer.list.AddrCount > 0;
}

static void register_wanted(Worker *worker)
{
    (void)worker;
    const uint16_t port = job.wanted.port;
    if (job.registered && job.registered != port)
        HttpRemoveUrlFromUrlGroup(job.group, wide(http_prefix(job.registered).text).text, 0);
    job.error = port ? open_queue() : NO_ERROR;
    if (port && !job.error && job.registered != port)
        job.error = HttpAddUrlToUrlGroup(job.group, wide(http_prefix(port).text).text, 0, 0);
    job.registered = job.error ? 0 : port;
    const Address needed = http_address_needed(&job.wanted.address);
    job.is_cut_off = job.registered && is_left_out(&needed);
}

static Endpoint configured(void)
{
    Endpoint endpoint;
    const Span setting = span_of(link_config(listener.core)->text[KEY_HttpListen]);
    return endpoint_parse(setting, &endpoint) ? endpoint : (Endpoint){0};
}

static void publish(DWORD error)
{
    const uint16_t port = job.wanted.port;
    char sentence[NOTE_SIZE], cause[NOTE_SIZE / 2];
    Text fault = TEXT_ON(sentence);
    if (error) {
        Text why = TEXT_ON(cause);
        text_add_error(&why, error);
        http_word_fault(port,
                        error == ERROR_ACCESS_DENIED ? HTTP_FAILURE_DENIED
                        : error == ERROR_SHARING_VIOLATION || error == ERROR_ALREADY_EXISTS
                            ? HTTP_FAILURE_TAKEN
                            : HTTP_FAILURE_OTHER,
                        why.data, &fault);
    } else if (job.is_cut_off) {
        http_word_cut_off(&job.wanted, &fault);
    }
    if (fault.size > 0)
        timer_after(&listener.retry, RETRY_MS);
    listener.core->activity->front_ends[FRONT_END_HTTP].listening = port && fault.size == 0;
    listener.core->set_fault(listener.core, FAULT_HTTP, fault.data);
}

static DWORD attach_queue(void)
{
    if (!job.registered || listener.is_attached)
        return NO_ERROR;
    const DWORD error = http_receiver_start(job.queue, listener.handler);
    listener.is_attached = !error;
    return error;
}

static void follow_config(Timer *timer)
{
    timer_cancel(timer);
    if (job.worker.busy)
        return;
    job.wanted = configured();
    if (!job.wanted.port && !job.registered) {
        publish(NO_ERROR);
        return;
    }
    listener.has_worker = listener.has_worker || worker_start(&job.worker);
    if (listener.has_worker)
        worker_submit(&job.worker);
    else
        publish(GetLastError());
}

static void on_registered(Worker *worker)
{
    (void)worker;
    const Endpoint wanted = configured();
    if (endpoint_equal(&wanted, &job.wanted))
        publish(job.error ? job.error : attach_queue());
    else
        follow_config(&listener.retry);
}

void http_listener_update(const CoreLink *core, HttpHandler *handler)
{
    if (!listener.core) {
        listener.core = core;
        listener.handler = handler;
        listener.retry.fire = follow_config;
        job.worker = (Worker){.run = register_wanted, .done = on_registered};
    }
    follow_config(&listener.retry);
}
