/* Prints the microseconds that counting one message's sender takes at worst: every name is new, so
   each sketch is searched to its end. */
#include "config/win32/system.h"
#include "monitor/rules/plan.h"
#include "monitor/senders/charge.h"

#include <stdio.h>

enum { SENDERS = 4096, MESSAGES = 100 * SENDERS };

int main(void)
{
    static Tally tally;
    static Phrase names[SENDERS];
    const Plan *plan = plan_load(&system_config_io, NULL, MAY_BE_MISSING);
    tally.mutex = system_mutex();
    for (unsigned i = 0; i < SENDERS; i++) {
        Text name = TEXT_ON(names[i].text);
        text_format(&name, "somebody%u@example.com", i);
    }
    LARGE_INTEGER began, ended, frequency;
    QueryPerformanceFrequency(&frequency);
    QueryPerformanceCounter(&began);
    for (unsigned i = 0; plan && i < MESSAGES; i++) {
        const Span name = span_of(names[i % SENDERS].text);
        const Identity identity = {
            name, name, true, address_from_v4((uint8_t[]){198, 51, (uint8_t)(i >> 8), (uint8_t)i}),
            false};
        charge_message(&tally, plan->config, &identity,
                       (AcceptedMail){.recipients = 1, .bytes = 10240}, i);
    }
    QueryPerformanceCounter(&ended);
    printf("%f\n",
           (double)(ended.QuadPart - began.QuadPart) * 1e6 / (double)frequency.QuadPart / MESSAGES);
    return tally.arrived != MESSAGES;
}
