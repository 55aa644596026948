/* The input is state\alerts.txt. Whatever is read from it must make an alert. */
#include "service/alerts/alert.h"
#include "service/alerts/news_file.h"
#include "tests/fuzz/fuzz.h"

#include <string.h>

void fuzz(Span input)
{
    static StandInCore core;
    static News news;
    static Alert alert;
    stand_in_start(&core, settings_from(span_of("")));
    memset(&news, 0, sizeof news);
    news_read(&news, "mail", input, 0);
    news_observe(&news, &core.snapshot, false, 0);
    if (news_take(&news, 0)) {
        alert_compose(&alert, ALERT_OF_NEWS, &news, &core.snapshot, "mx", 0);
        REQUIRE(span_starts(span_of(alert.text), "mx: ") && alert.event);
    }
    ledger_free(&core.ledger);
}
