#include "eventlog/events.h"
#include "eventlog/exchange_event.h"
#include "tests/unit/check.h"

#define PRESSED "The following resources are under pressure:\n"

static ExchangeReport report;

/* All that is said of the input, or why it cannot be read. */
static const char *said(const char *input, Reading volume)
{
    static char buffer[8192];
    Text text = TEXT_ON(buffer);
    if (!exchange_event_read(span_of(input), &report, &text))
        return buffer;
    const Plan *defaults = settings("Rules=Exchange2016");
    exchange_event_headline(&report, &text);
    exchange_event_mail(&report, &text);
    for (size_t i = 0; i < report.count; i++) {
        exchange_event_cause(&report.resources[i], volume, defaults, &text);
        exchange_event_remedy(&report.resources[i], volume, defaults, &text);
    }
    return buffer;
}

static const Reading elsewhere = {.state = READING_ABSENT};

TEST(our_own_report_reads_back)
{
    static Snapshot snapshot;
    snapshot.plan = settings("");
    step_with(&snapshot, DATABASE_DISK, 97);
    Text event = SCRATCH(8192);
    text_add(&event, "The resource pressure increased from Normal to Medium.");
    event_report(&snapshot, &event);
    const char *text = said(event.data, elsewhere);
    assert_has(text, "internet, pickup, replay is refused; mail from exchange, store is not");
    assert_has(text, "until Queue database path is below 95%");
    assert_int_equal(report.count, USUAL_COUNT);
    assert_has(report.notes, "DatabaseDisk is Medium");
}

TEST(a_volume_here_supplies_the_figures)
{
    const char *event = "Event ID: 15006\n" PRESSED "Used disk space (\"Q:\\Logs (new)\")\n";
    assert_has(said(event, (Reading){READING_TAKEN, 920 * GB, 1000 * GB}), "92% used");
    assert_has(said(event, (Reading){READING_TAKEN, 920 * GB - 1, 1000 * GB}),
               "free 40 GB on the volume of Q:\\Logs (new), to go below 88%");
    assert_has(said(event, elsewhere), "does not tell whether mail");
}

TEST(translations_give_figures_and_direction)
{
    const char *text = said(
        "Kennung: 15005\nPfad (\"Q:\\\") = 93 % [Mittel] [Gut=90% Mittel=92% Hoch=94%]", elsewhere);
    assert_has(text, "the pressure fell");
    assert_has(text, "is Medium at 93%");
    assert_has(text, "below 90%");
}

TEST(an_events_xml_gives_its_levels)
{
    assert_has(
        said("<Event><EventID>15005</EventID><Data>High</Data><Data>Low</Data></Event>", elsewhere),
        "fell from High to Normal.No mail is refused");
}

TEST(diagnostics_give_each_meter_and_what_is_paused)
{
    const char *words = said(
        "[PS] C:\\> Get-ExchangeDiagnosticInfo\r\n"
        "<Diagnostics><ResourceThrottling><AggregateUse>Medium</AggregateUse>\r\n"
        " <ResourceMeter Resource='UsedDiskSpace[Q:\\R&amp;D]'>\r\n"
        "  <CurrentResourceUse> Medium </CurrentResourceUse><Pressure>93</Pressure>\r\n"
        "  <PressureTransitions>[PressureTransitions: MediumToHigh=97 HighToMedium=95\r\n"
        "   LowToMedium=92 MediumToLow=88]</PressureTransitions></ResourceMeter>\r\n"
        " <ResourceMeter Resource='QueueLength[SubmissionQueue]'>\r\n"
        "  <CurrentResourceUse>Low</CurrentResourceUse><Pressure>12</Pressure></ResourceMeter>\r\n"
        " <ResourceLevelObserver Name='Pickup'><Paused>true</Paused></ResourceLevelObserver>\r\n"
        " <ResourceLevelObserver Name='Dns'><Paused>false</Paused></ResourceLevelObserver>\r\n"
        "</ResourceThrottling></Diagnostics>\r\n[PS] C:\\> <",
        elsewhere);
    const ExchangeResource *disk = &report.resources[0], *queue = &report.resources[1];
    const uint64_t marks[MARK_COUNT] = {88, 92, 97, 95};
    assert_lacks(words, "of the XML");
    assert_true(report.is_diagnostic && !report.is_switched_off);
    assert_int_equal(report.level, LEVEL_MEDIUM);
    assert_int_equal(report.count, 2);
    assert_string_equal(disk->path, "Q:\\R&D");
    assert_true(disk->pressed && disk->in_percent && disk->level == LEVEL_MEDIUM);
    assert_int_equal(disk->value, 93);
    assert_memory_equal(disk->marks, marks, sizeof marks);
    assert_true(queue->rule && !queue->pressed && !queue->in_percent);
    assert_int_equal(queue->value, 12);
    assert_string_equal(report.disabled, "Pickup\n");
}

TEST(a_blank_line_ends_a_wrapped_value_in_the_list_of_meters)
{
    said("Resource           : PrivateBytes\nCurrentResourceUse : High\n\n"
         "                         stray\nPressure           : 80\n",
         elsewhere);
    assert_true(report.count == 1 && report.resources[0].level == LEVEL_HIGH);
    assert_int_equal(report.resources[0].value, 80);
}

TEST(what_cannot_be_explained_says_why)
{
    static const char *const rows[][2] = {
        {"", "no event"},
        {"\r\nEvent ID: 7036", "line 2: this is event 7036"},
        {"Event ID: 15004\rEvent ID: 15005", "line 2: a second event"},
        {"x = 9 [High] [Normal=1 Med", "line 1: the figures are cut short"},
        {"<Diagnostics><error>Denied</error></Diagnostics>", "no resource meters (Denied)"},
        {"<Diagnostics><ResourceMeter Resource='A'/></Diagnostics>", "A has no level"},
        {"<Diagnostics>\n<a>", "line 2 of the XML"}};
    for (size_t i = 0; i < COUNT_OF(rows); i++)
        assert_has(said(rows[i][0], elsewhere), rows[i][1]);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(our_own_report_reads_back),
        cmocka_unit_test(a_volume_here_supplies_the_figures),
        cmocka_unit_test(translations_give_figures_and_direction),
        cmocka_unit_test(an_events_xml_gives_its_levels),
        cmocka_unit_test(diagnostics_give_each_meter_and_what_is_paused),
        cmocka_unit_test(a_blank_line_ends_a_wrapped_value_in_the_list_of_meters),
        cmocka_unit_test(what_cannot_be_explained_says_why),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
