#include "service/core/exchange_watch.h"

#include "eventlog/win32/reader.h"
#include "monitor/probes/exchange.h"
#include "service/io/worker.h"

#include <inttypes.h>

enum { POLL_MS = 5000, PATIENCE_MS = 30000 };

static struct {
    ExchangeStatus *published;
    Timer poll;
    Worker worker;
    /* The worker's while it is busy. */
    EventReader reader;
    ExchangeStatus found;
} watch;

static void set_error(ExchangeStatus *exchange, const char *what, DWORD code)
{
    Text error = TEXT_ON(exchange->error);
    if (code == ERROR_SUCCESS)
        return;
    text_format(&error, "%s: ", what);
    text_add_error(&error, code);
}

static void look(Worker *worker)
{
    (void)worker;
    const DWORD error = exchange_transport_started(&watch.found.started);
    if (error != ERROR_SUCCESS)
        set_error(&watch.found, "the service MSExchangeTransport cannot be queried", error);
    else
        set_error(&watch.found, "the Application log cannot be read",
                  event_reader_update(&watch.reader));
    watch.found.event = watch.reader.event;
}

static void looked(Worker *worker)
{
    (void)worker;
    *watch.published = watch.found;
    timer_after(&watch.poll, POLL_MS);
}

static void on_poll(Timer *timer)
{
    if (watch.worker.busy) {
        set_error(watch.published, "Windows has not answered", ERROR_TIMEOUT);
        return;
    }
    worker_submit(&watch.worker);
    timer_after(timer, PATIENCE_MS);
}

void exchange_watch_start(ExchangeStatus *exchange)
{
    ExchangeInstall install;
    if (!exchange_discover(&install))
        return;
    Text version = TEXT_ON(exchange->version.text);
    text_format(&version, "%" PRIu32 ".%" PRIu32 ".%" PRIu32 ".%" PRIu32, install.major,
                install.minor, install.build, install.revision);
    exchange->product = install.product;
    /* So that the first event knows who enforces. If this fails, the first look says why. */
    (void)exchange_transport_started(&exchange->started);
    Text error = TEXT_ON(exchange->error);
    text_add(&error, "the Application log has not been read yet");
    watch.published = exchange;
    watch.found = *exchange;
    watch.poll.fire = on_poll;
    watch.worker = (Worker){.run = look, .done = looked};
    if (worker_start(&watch.worker))
        on_poll(&watch.poll);
    else
        set_error(exchange, "no thread could be started to read the Application log",
                  GetLastError());
}
