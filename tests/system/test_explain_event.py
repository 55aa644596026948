"""bpctl explain --event, with no service."""
import json

from harness.case import WineCase

REPORT = """The following resources are under pressure:
Used disk space ("C:\\windows")
Used disk space ("C:\\郵件\\data")
Overall Resources

The following components are disabled due to back pressure:
Inbound mail submission from the Internet
"""
EVENT = f"""Log Name:      Application
Event ID:      15004
Level:         Error
Description:
The resource pressure increased from Low to Medium.{REPORT}
Event Xml:
<Event><System><EventID>15004</EventID></System><EventData><Data>{REPORT}</Data></EventData>
</Event>
"""


class ExplainEventTest(WineCase):
    def explain(self, content):
        return self.bpctl("explain", "--event", self.file("event.txt", content), "--json")

    def test_an_event_however_it_was_saved(self):
        windows = EVENT.replace("\n", "\r\n")
        for saved in (EVENT, EVENT.replace(" ", "\u00a0"),
                      windows.encode("utf-16"), EVENT.replace("\n", "\r").encode("utf-8-sig")):
            told = json.loads(self.explain(saved).stdout)
            self.assertEqual((told["event"], told["level"]), (15004, "Medium"))
            self.assertEqual([name for name, it in told["refused"].items() if it], ["internet"])
            here, missing = told["resources"]
            self.assertGreater(here["size_here"], 0)
            self.assertIn("Medium is at", told["causes"][0])
            self.assertEqual((missing["path"], missing["size_here"]), ("C:\\郵件\\data", None))

    def test_a_character_that_spans_two_reads_is_whole(self):
        saved = EVENT.replace("郵件", "😀")
        padding = "\n" * (32766 - saved.index("😀"))
        told = json.loads(self.explain((padding + saved).encode("utf-16")).stdout)
        self.assertEqual(told["resources"][1]["path"], "C:\\😀\\data")

    def test_failures_print_no_level(self):
        for content, cause in (("<Diagnostics><error>Denied</error></Diagnostics>", "Denied"),
                               ("x" * 300_000, "more than 262144 characters")):
            done = self.explain(content)
            self.assertEqual((done.returncode, done.stdout), (1, ""))
            self.assertRegex(done.stderr, "event.txt: .*" + cause)
