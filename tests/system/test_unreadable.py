"""A resource that cannot be read refuses no mail, and nothing takes that for a recovery."""
import json

from harness.case import WineCase
from harness.cleaning import put
from harness.hook import Hook
from harness.service import ON_D
from harness.wine import wait_for, windows_path

FELL, UNREADABLE, READABLE, REFUSAL_CHANGED = 15005, 50005, 50006, 50016


class UnreadableTest(WineCase):
    def alerting(self, settings, **options):
        hook = self.enterContext(Hook())
        settings = settings | {"AlertWebhookFile": windows_path(self.file("hook.txt", hook.url))}
        return self.console(settings, **options).connected(), hook

    def settled(self, service, hook):
        """The alerts so far. A test alert goes the same way, so none that was due is still to come."""
        service.bpctl("alert", "--test").check_returncode()
        return [alert["message"] for alert in hook.alerts if alert["event"] != "test"]

    def test_a_folder_in_doubt_has_not_recovered_because_its_drive_goes(self) -> None:
        disk = self.volume()
        service, hook = self.alerting(ON_D | {"ResourceMonitoringInterval": "00:00:01"})
        (disk.path / "Queue").rmdir()
        hook.expect("may be unguarded")
        disk.link.unlink()
        healths = set()
        while (status := service.ask("status"))["DatabaseDisk.unreadable"] != "true":
            healths.add(status["health"])
        self.assertEqual(healths, {"WARNING"})
        hook.expect("cannot be read")
        self.assertNotIn("measured again", str(hook.alerts))

    def test_no_value_stands_in_for_another_folders(self) -> None:
        self.volume().fill(95)
        service = self.console(ON_D | {"ResourceMonitoringInterval": "00:00:30"})
        service.until("internet.action", "reject")
        service.reconfigure(QueueDatabasePath=r"E:\Queue")
        status = service.ask("status")
        self.assertEqual((status["DatabaseDisk.unreadable"], status["internet.action"]), ("true", "accept"))

    def test_a_volume_that_changes_its_name_is_still_said_to_be_watched(self) -> None:
        self.volume().fill(99)
        service, hook = self.alerting({"Rules": "General", "UnwatchedVolumes": "C:"})
        hook.expect("D: has")
        service.reconfigure(**ON_D)
        hook.expect("All mail is refused")
        self.assertNotIn("no longer watched", str(self.settled(service, hook)))

    def test_a_full_disk_that_goes_has_not_recovered_until_it_is_read_again(self) -> None:
        disk = self.volume()
        disk.fill(95)
        state = self.wine.folder / "gone"
        state.mkdir()
        service, hook = self.alerting(ON_D, state=windows_path(state))
        hook.expect("All mail is refused")
        disk.link.unlink()
        status = service.until("DatabaseDisk.unreadable", "true")
        self.assertEqual(status["internet.action"], "accept")
        self.assertEqual(hook.expect("cannot be read")["health"], "CRITICAL")
        wait_for(lambda: UNREADABLE in service.event_ids(), "the event")
        self.assertNotIn(FELL, service.event_ids())
        self.assertIn(REFUSAL_CHANGED, service.event_ids())
        self.assertEqual(status["DatabaseDisk.last_level"], "High")
        self.assertIn('backpressure_resource_last_level{resource="DatabaseDisk"} 2', service.bpctl("metrics").stdout)
        self.assertEqual(service.bpctl("check").returncode, 2)
        self.assertTrue(service.bpctl("check", "--format", "checkmk").stdout.startswith("2 "))
        self.assertEqual(json.loads(service.bpctl("check", "--format", "prtg").stdout)["prtg"]["result"][0]["value"], 2)
        for command in ("status", "explain", "history"):
            wait_for(lambda command=command: "unreadable" in service.bpctl(command).stdout, command)
        page = self.wine.folder / "gone.html"
        service.bpctl("history", "--html", windows_path(page))
        self.assertRegex(page.read_text(), r"<tr><td><b>D:\\Queue</b><td><span [^>]*><i></i>Unreadable")

        self.assertIn("\nDatabaseDisk is unreadable; cannot measure", service.bpctl("explain").stdout)

        told = self.settled(service, hook)
        service.stop()
        service.start().connected().until("DatabaseDisk.unreadable", "true")
        wait_for(lambda: UNREADABLE in service.event_ids(), "the event")
        self.assertEqual(self.settled(service, hook), told)
        self.assertNotIn(FELL, service.event_ids())
        self.assertNotIn("recovery", [alert["event"] for alert in hook.alerts])

        disk.fill(0)
        disk.link.symlink_to(disk.path)
        wait_for(lambda: {FELL, READABLE} <= set(service.event_ids()), "the recovery's events")
        wait_for(lambda: hook.alerts[-1]["event"] == "recovery", "the recovery's alert")

    def test_a_watcher_hears_of_it(self) -> None:
        disk = self.volume()
        watcher = self.connect(self.console(ON_D))
        watcher.ask("watch")
        disk.link.unlink()
        while watcher.receive().get("DatabaseDisk.unreadable") != "true":
            pass

    def test_a_stuck_queue_that_cannot_be_read_is_not_said_to_move(self) -> None:
        spool = self.volume().path / "Spool"
        spool.mkdir()
        service = self.console({"SubmissionQueueDirectory": r"D:\Spool", "SubmissionQueueStuckAfter": "1s"})
        service.until("SubmissionQueue.value", 0)
        for number in range(30):
            put(spool / f"{number}.eml", days=1)
        wait_for(lambda: 50021 in service.event_ids(), "a stuck queue")
        spool.rename(spool.with_name("Away"))
        wait_for(lambda: UNREADABLE in service.event_ids(), "the event")
        self.assertNotIn(50022, service.event_ids())
        spool.mkdir()
        wait_for(lambda: 50022 in service.event_ids(), "the end")

    def test_a_flood_has_not_ended_because_its_queue_cannot_be_read(self) -> None:
        spool, hook = self.volume().path / "Spool", self.enterContext(Hook())
        spool.mkdir()
        service = self.console({
            "Rules": "General", "SubmissionQueueDirectory": r"D:\Spool", "SubmissionQueueStuckAfter": "00:00:00",
            "SubmissionQueueNormalThreshold": 50, "SubmissionQueueMediumThreshold": 100, "HeavySenderMinimum": 10,
            "AlertWebhookFile": windows_path(self.file("hook.txt", hook.url))})
        for number in range(200):
            service.ask("decide source=exchange login=alice")
            put(spool / f"{number}.eml")
        hook.expect("mail piles up")
        spool.rename(spool.with_name("Away"))
        hook.expect("cannot be read")
        wait_for(lambda: service.ask("decide source=exchange login=alice")["action"] != "reject", "mail to pass")
        service.bpctl("alert", "--test")
        self.assertNotIn(50020, service.event_ids())
        self.assertEqual([alert for alert in hook.alerts if "stands out any more" in alert["message"]], [])
        spool.mkdir()
        hook.expect("stands out any more")
        wait_for(lambda: 50020 in service.event_ids(), "the end")
