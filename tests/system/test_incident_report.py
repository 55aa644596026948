"""The report on one incident, against what was done to a real disk and what a sender met."""

import html
import re
import time

from harness.case import WineCase
from harness.service import ON_D
from harness.wine import MB, wait_for, windows_path


class IncidentReportTest(WineCase):
    def report(self, *words):
        page = self.wine.folder / "incident.html"
        done = self.service.bpctl("history", "--html", windows_path(page), *words)
        self.assertEqual(done.returncode, 0, done.stderr)
        self.source = page.read_text()
        text = " ".join(html.unescape(re.sub(r"<style>.*</style>|<[^>]*>", " ", self.source)).split())
        return text, text.split("The administrator's note")[0].split(" Over 1 h")[0]

    def test_the_last_of_two_with_its_warning_a_restart_and_an_override(self):
        disk = self.volume()
        self.service = service = self.console(ON_D, state=windows_path(self.wine.folder / "state")).connected()
        self.assertIn(
            "no episode of pressure", service.bpctl("history", "--html", "x.html", "--episode", "last").stderr
        )
        service.report(250)
        time.sleep(1.2)
        service.report(0)
        step = iter(range(1000))
        wait_for(
            lambda: (
                disk.leave_free(90 * MB - next(step) * MB // 10)
                or time.sleep(0.1)
                or service.ask("status").get("LogDisk.medium_soon") == "true"
            ),
            "the warning",
            60,
        )
        disk.fill(95)
        service.until("level", "High")
        self.assertEqual(service.ask("decide source=internet")["action"], "reject")
        time.sleep(1)
        service.stop()
        service.start().connected()
        service.bpctl("override", "--for", "1h", "--reason", "for ann@example.com").check_returncode()
        account = service.ask("status")["override.by"]
        disk.fill(10)
        service.until("LogDisk.level", "Normal")
        service.stop()
        service.start()

        whole, top = self.report("--episode", "last", "--note", "Logs <b>moved</b>.\nTicket 12")
        self.assertRegex(
            top,
            r"All mail was refused From .* until .* The warning It came .* before\. .*"
            r"on D: reaches Medium in about .* The cause The level reached High: DatabaseDisk, LogDisk\."
            r".* What was done .*Service stopped.*Override began.*for ann@example\.com.*"
            r"What senders met Mail was refused for at least",
        )
        self.assertNotIn("VersionBuckets", top)
        self.assertIn("The administrator's note Logs <b>moved</b>. Ticket 12", whole)
        private = (account.split("\\")[-1], "ann@example.com", self.wine.run("hostname").stdout.strip())
        self.assertEqual([word for word in private if word.lower() not in whole.lower()], [])

        for words in (("--episode", "last", "--share"), ("--share",)):
            whole, _ = self.report(*words)
            self.assertIn("Override began", whole)
            self.assertEqual([word for word in (*private, "Queue\\", ".config") if word.lower() in whole.lower()], [])

        first = service.json("history")["episodes"][0]["began"]
        self.assertIn("The level reached High: VersionBuckets.", self.report("--episode", first)[1])
