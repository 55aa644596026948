"""The world moves under the service: each change gives an event, and none refuses mail for good."""
import contextlib
import ctypes
import os
import shutil
import socket

from harness.case import WineCase
from harness.postfix import free_port
from harness.service import ON_D, Console
from harness.soak import Soak
from harness.wine import TEST_BIN, wait_for


@contextlib.contextmanager
def hanging(folder):
    """Mounts a file system that never answers, as a dead share does not."""
    libc = ctypes.CDLL(None, use_errno=True)
    device = os.open("/dev/fuse", os.O_RDWR)
    options = f"fd={device},rootmode=40000,user_id=0,group_id=0".encode()
    if libc.mount(b"none", bytes(folder), b"fuse", 0, options) != 0:
        raise OSError(ctypes.get_errno(), "cannot mount")
    try:
        yield
    finally:
        os.close(device)
        libc.umount2(bytes(folder), 2)


class WorldTest(WineCase):
    def test_the_queue_folder_and_then_its_volume_vanish_and_return(self):
        disk = self.volume()
        disk.fill(95)
        service = self.console(ON_D)
        (disk.path / "Queue").rmdir()
        service.until_output(r"D:\Queue does not exist")
        self.assertEqual(service.ask("status")["level"], "High")
        (disk.path / "Queue").mkdir()
        wait_for(lambda: 50006 in service.event_ids(), "the folder's return")
        disk.link.unlink()
        self.assertEqual(service.until("DatabaseDisk.unreadable", "true")["store.action"], "accept")
        service.until_output(r"cannot measure D:\Queue")
        disk.link.symlink_to(disk.path)
        service.until("store.action", "reject")

    def test_the_monitored_process_restarts(self):
        program = shutil.copy(TEST_BIN / "winapi.exe", self.wine.folder / "MailServer.exe")
        with self.wine.hold(program, "hog", 1):
            service = self.console({"MonitoredProcessName": "MailServer.exe"})
        service.until_output("no process named MailServer.exe is running")
        self.assertEqual(service.until("PrivateBytes.value", "")["store.action"], "accept")
        with self.wine.hold(program, "hog", 1):
            service.until("PrivateBytes.value", 0)
            wait_for(lambda: 50006 in service.event_ids(), "the process's return")

    def test_a_probe_hangs(self):
        disk, logs = self.volume("D"), self.volume("E")
        disk.fill(89)
        service = self.console(ON_D | {"QueueDatabaseLoggingPath": r"E:\Queue"})
        with hanging(disk.path / "Queue"):
            self.assertEqual(service.until("DatabaseDisk.unreadable", "true")["internet.action"], "accept")
            service.until_output(r"no answer in time from D:\Queue")
            logs.fill(95)
            service.until("LogDisk.level", "High")
        service.until("DatabaseDisk.level", "Medium")
        with hanging(disk.path / "Queue"):
            service.until("DatabaseDisk.unreadable", "true")
            service.reconfigure(QueueDatabasePath="D:\\")
            service.until("DatabaseDisk.level", "Medium")
            self.assertEqual(service.stop(), 0)

    def test_a_spool_hangs_and_its_last_count_does_not_stand_for_good(self):
        spool = self.volume("D").path / "Queue"
        (spool / "1.eml").touch()
        service = self.console({"SubmissionQueueDirectory": r"D:\Queue"})
        service.until("SubmissionQueue.value", 1)
        with hanging(spool):
            service.until("SubmissionQueue.unreadable", "true", timeout=40)
            service.until_output(r"no answer in time from D:\Queue")
        service.until("SubmissionQueue.value", 1)

    def test_the_clock_jumps(self):
        offset = self.file("offset", "+0")
        env = self.wine.faketime_env(FAKETIME_TIMESTAMP_FILE=str(offset), FAKETIME_NO_CACHE="1")
        service = self.console({"VersionBucketsHistoryDepth": 0}, env=env)
        service.report(500)
        for number, days in enumerate(("+3d", "-3d"), 1):
            self.file("new offset", days).replace(offset)
            self.assert_becomes(lambda: service.event_ids().count(50015), number)
            streak = int(service.ask("status")["VersionBuckets.streak"])
            wait_for(lambda: int(service.ask("status")["VersionBuckets.streak"]) > streak, "an interval")
        self.assertRegex(service.output(), "(?s)moved forward by .*moved back by ")
        service.report(0)
        service.until("internet.action", "accept")

    def test_a_taken_pipe_name_does_not_keep_a_front_end_down(self):
        port = free_port()
        service = Console(self.wine, {"MilterListen": f"127.0.0.1:{port}"})
        self.addCleanup(service.kill)
        with self.wine.hold(TEST_BIN / "pipecat.exe", service.name, "squat"):
            service.start().until_output("cannot be created")
            socket.create_connection(("127.0.0.1", port)).close()
        wait_for(lambda: 50010 in service.event_ids(), "the pipe")
        self.assertEqual(service.ask("decide source=internet")["action"], "accept")

    def test_connections_alerts_reloads_and_level_changes_leak_no_handle(self):
        def least_usage():
            """A reading holds handles while it lasts, so one look can catch many. A leak is in every look."""
            looks = [run.usage() for _ in range(10)]
            return {name: min(look[name] for look in looks) for name in ("handles", "threads")}

        with contextlib.closing(Soak(self.wine)) as run:
            run.cycle(0, 300)
            first = least_usage()
            for number in range(20):
                run.service.reconfigure(BatchPointBatchSize=number + 1)
                run.alert()
            run.cycle(0, 1200)
            last = least_usage()
        self.assertGreater(first["handles"], first["threads"])
        # The pipe has from 8 to 16 spare instances, and a late reading adds a thread. A leak in anything
        # above would add 20.
        self.assertLess(last["handles"], first["handles"] + 15)
        self.assertLess(last["threads"], first["threads"] + 5)
