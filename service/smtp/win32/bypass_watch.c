#include "service/smtp/win32/bypass_watch.h"

#include "service/io/sockets.h"

#include "config/win32/system.h"
#include "service/io/worker.h"
#include "service/smtp/bypass.h"

#include <iphlpapi.h>
#include <stdlib.h>
#include <string.h>

/* It looks sooner while there is a fault, so that the admin sees the cure work. */
enum { CALM_INTERVAL_MS = 60000, FAULTY_INTERVAL_MS = 5000, TRIES_MOST = 5 };

static void read_tables(Worker *worker);
static void on_tables(Worker *worker);
static void on_due(Timer *timer);

static struct {
    const CoreLink *core;
    Timer due;
    bool has_thread;
    bool is_stale; /* the settings changed while the worker was reading */
    /* Windows walks every connection to list the listeners, which is too slow for the loop. */
    Worker worker;
    MIB_TCPTABLE_OWNER_PID *v4;
    MIB_TCP6TABLE_OWNER_PID *v6;
    DWORD error;
} watch = {.due.fire = on_due, .worker = {.run = read_tables, .done = on_tables}};

/* The caller frees it. NULL if the family is not installed, or with watch.error set. */
static void *read_table(ULONG family)
{
    DWORD size = 4096;
    DWORD error = ERROR_INSUFFICIENT_BUFFER;
    for (int i = 0; i < TRIES_MOST && error == ERROR_INSUFFICIENT_BUFFER; i++) {
        void *table = malloc(size);
        error =
            table ? GetExtendedTcpTable(table, &size, TRUE, family, TCP_TABLE_OWNER_PID_LISTENER, 0)
                  : ERROR_NOT_ENOUGH_MEMORY;
        if (error == NO_ERROR)
            return table;
        free(table);
    }
    if (error != ERROR_NOT_SUPPORTED)
        watch.error = error;
    return NULL;
}

static void read_tables(Worker *worker)
{
    (void)worker;
    watch.error = NO_ERROR;
    watch.v4 = read_table(AF_INET);
    watch.v6 = read_table(AF_INET6);
}

static const char *gates(void)
{
    return link_config(watch.core)->text[KEY_SmtpGateListen];
}

/* Describes the listener if it is the first that bypasses the gate. */
static void judge(Address address, DWORD network_port, DWORD process, Text *sentence)
{
    const Endpoint other = {address, ntohs((u_short)network_port)};
    if (sentence->size > 0 || process == GetCurrentProcessId() ||
        !bypass_takes_mail(gates(), &other))
        return;
    text_format(sentence, "Process %lu listens on port %u of ", process, (unsigned)other.port);
    address_format(sentence, &address);
    text_add(sentence, ", so mail to that address bypasses the gate. Make it listen only at "
                       "SmtpGateBackend, or name the gate's addresses in SmtpGateListen.");
}

static void conclude(Text *sentence, DWORD error)
{
    if (sentence->size == 0 && error != NO_ERROR && *gates()) {
        text_add(sentence, "The service cannot tell whether mail bypasses the gate: ");
        text_add_error(sentence, error);
        text_add(sentence, ".");
    }
    watch.core->set_fault(watch.core, FAULT_BYPASS, sentence->data);
    timer_after(&watch.due, watch.is_stale       ? 0
                            : sentence->size > 0 ? FAULTY_INTERVAL_MS
                                                 : CALM_INTERVAL_MS);
}

static void on_tables(Worker *worker)
{
    (void)worker;
    char buffer[NOTE_SIZE];
    Text sentence = TEXT_ON(buffer);
    for (DWORD i = 0; watch.v4 && i < watch.v4->dwNumEntries; i++) {
        const MIB_TCPROW_OWNER_PID *row = watch.v4->table + i;
        judge(address_from_v4((const uint8_t *)&row->dwLocalAddr), row->dwLocalPort,
              row->dwOwningPid, &sentence);
    }
    for (DWORD i = 0; watch.v6 && i < watch.v6->dwNumEntries; i++) {
        const MIB_TCP6ROW_OWNER_PID *row = watch.v6->table + i;
        Address address;
        memcpy(address.bytes, row->ucLocalAddr, sizeof address.bytes);
        judge(address, row->dwLocalPort, row->dwOwningPid, &sentence);
    }
    free(watch.v4);
    free(watch.v6);
    conclude(&sentence, watch.error);
}

static void on_due(Timer *timer)
{
    (void)timer;
    watch.is_stale = watch.worker.busy;
    if (!*gates()) {
        watch.core->set_fault(watch.core, FAULT_BYPASS, "");
    } else if (!watch.has_thread && !worker_start(&watch.worker)) {
        const DWORD error = GetLastError();
        char buffer[NOTE_SIZE];
        Text sentence = TEXT_ON(buffer);
        conclude(&sentence, error);
    } else if (!watch.worker.busy) {
        watch.has_thread = true;
        worker_submit(&watch.worker);
    }
}

void bypass_watch_update(const CoreLink *core)
{
    watch.core = core;
    timer_after(&watch.due, 0);
}
