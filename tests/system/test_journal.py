"""The journal, and what the history and the page make of it."""
import csv
import shutil
import time
from pathlib import Path

from harness.service import ON_D
from harness.wine import MB, windows_path
from test_page import PageCase, pressed, trace


class JournalTest(PageCase):
    def console(self, settings=None, **options):
        return super().console(settings, state=r"D:\state", **options)

    def setUp(self):
        self.disk = self.volume()
        self.journal = self.disk.path / "state/journal.log"

    def kinds(self):
        rows = [row for row in csv.reader(self.journal.read_text().splitlines()) if len(row) > 1]
        return [row[2] for row in rows if row[2] != "state"]

    def refuse(self, count):
        self.assertEqual({self.get("/decide")[1].split()[0] for _ in range(count)}, {"reject"})

    def test_each_refusal_is_counted_across_a_restart_on_a_full_disk(self):
        service = self.serve(**ON_D, ResourceMonitoringInterval="00:00:01")
        self.get("/decide")
        self.assert_becomes(self.journal.exists, True)
        self.assert_becomes(self.kinds, ["start"])
        self.disk.leave_free(0)
        service.until("level", "High")
        self.refuse(20)
        service.stop()
        service.start().until("http.listening", "true")
        self.refuse(19)
        service.stop()
        self.assertEqual(self.journal.stat().st_size, MB)
        self.show(self.bpctl, r"D:\state\traces", "--since", "1h")
        self.assertEqual(self.browser.text("dd").split("\n")[2], "at least 39")
        self.assertEqual(self.browser.text(".log").count("Service stopped"), 2)
        self.assertIn("Not recorded", self.browser.text(".log"))

    def test_a_crash_ends_an_override_and_a_bad_config_is_noted(self):
        service = self.serve(**ON_D)
        service.ask("override seconds=600")
        service.write_config(RecordTraces="perhaps")
        service.ask("reload")
        self.assert_becomes(lambda: self.kinds()[-2:], ["override", "config_rejected"])
        service.kill()
        service.write_config(RecordTraces="false")
        service.start()
        self.assert_becomes(lambda: self.kinds()[3:], ["crash", "start", "gap"])
        self.assertRegex(service.bpctl("history").stdout, r"(?s)Override began.*without a stop.*RecordTraces is false")
        self.show(service.bpctl, "--since", "1h")
        self.assertRegex(self.browser.text(".log"), r"Override ended\s*It ended with the service")

    def test_the_worst_volume_leads_and_a_removed_disk_has_no_card(self):
        self.volume("E").fill(95)
        service = self.serve(**ON_D, **{"Disk.Old.Path": "D:\\"})
        self.assert_becomes(lambda: ">Old<" in self.get("/")[1], True)
        service.reconfigure(QueueDatabaseLoggingPath="E:\\", **{"Disk.Old.Path": None})
        service.until("level", "High")
        self.assert_becomes(lambda: "is now on E:" in self.get("/")[1], True)
        self.browser.open(f"http://127.0.0.1:{self.port}/")
        self.assertEqual(self.browser.text(".volumes b").split("\n"), ["E:", "D:"])
        self.assertNotIn("Old", self.browser.text("article h3"))

    def test_a_refresh_keeps_the_selection(self):
        service = self.serve(**ON_D)
        self.assert_becomes(lambda: "Service started" in self.get("/")[1], True)
        self.browser.open(f"http://127.0.0.1:{self.port}/")
        self.browser.value("getSelection().selectAllChildren(document.querySelector('.log b'))")
        service.ask("override seconds=600")
        time.sleep(0.5)
        self.browser.value("refresh()")
        self.assertIn("Override began", self.browser.text(".log"))
        self.assertEqual(self.browser.value("getSelection().toString()"), "Service started")
        service.stop()
        self.browser.value("refresh()")
        self.assertEqual(self.browser.text("main h1"), "Not known: the service does not answer")

    def test_rows_after_a_bad_line_are_shown(self):
        rows = trace([(20, [50], {}), (10, [95], pressed("High")), (0, [50], {"RefusedMessages": 7})]).split("\n")
        path = self.file("bad.csv", "\n".join([*rows[:2], "half a row", *rows[2:]]))
        result = self.bpctl("history", windows_path(path))
        self.assertEqual(result.returncode, 1)
        self.assertIn("bad.csv line 3", result.stderr)
        self.assertRegex(result.stdout, r"10 s +High")

    def test_history_counts_refusals_that_took_no_time_from_others(self):
        some = {"Level": "Medium", "RefusedMessages": 600}
        path = self.file("flood.csv", trace([(20, [50], {}), (10, [50], some), (5, [50], some), (0, [50], {})]))
        self.assertRegex(self.bpctl("history", windows_path(path)).stdout, r"Medium +0 s .*messages refused: 1,200")

    def test_the_page_replaces_no_config(self):
        config = self.file("a.config", "<configuration/>")
        made = windows_path(self.file("made.csv", trace([(0, [50], {})])))
        self.assertIn("not one of its pages", self.bpctl("history", made, "--html", windows_path(config)).stderr)
        self.assertEqual(config.read_text(), "<configuration/>")
        page = self.show(self.bpctl, made)
        self.assertEqual(self.bpctl("history", made, "--html", windows_path(page)).returncode, 0)

    def test_the_state_of_release_1_1_0_opens(self):
        shutil.copytree(Path(__file__).resolve().parents[1] / "fixtures/state-1.1.0", self.disk.path / "state")
        service = self.serve(**ON_D)
        self.assertEqual(service.values("fault"), [])
        episode = service.json("history")["episodes"][0]
        self.assertEqual((episode["peak"], episode["resources"]), ("High", ["VersionBuckets"]))
