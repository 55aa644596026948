"""Console mode: paths, live reload, starting and stopping."""
from harness.case import WineCase
from harness.service import ON_D, Console, config_text
from harness.wine import BIN, TEST_BIN, wait_for, windows_path


class ConsoleTest(WineCase):
    def test_ctrl_c_stops_it_cleanly(self):
        service = self.console()
        self.assertEqual(service.stop(), 0)
        self.assertEqual(service.event_ids()[-1], 50001)

    def test_a_bad_start_says_why(self):
        service = Console(self.wine, {"EnableResourceMonitoring": "off"})
        done = self.wine.run(*service.words)
        self.assertEqual(done.returncode, 1)
        self.assertRegex(done.stdout, r'(?s)50004 Error.* line \d+: EnableResourceMonitoring is "off"')
        service.config.unlink()
        self.assertIn("does not exist", self.wine.run(*service.words).stdout)
        self.assertEqual(self.wine.run(BIN / "backpressure.exe", "--frob").returncode, 2)
        taken = self.wine.run(*self.console().words)
        self.assertEqual(taken.returncode, 3)
        self.assertIn("cannot be created", taken.stdout)

    def test_paths_as_admins_write_them(self):
        disk = self.volume()
        disk.fill(42)
        (disk.path / "郵件 佇列").mkdir()
        (self.wine.prefix / "dosdevices/unc/server").mkdir(parents=True)
        (self.wine.prefix / "dosdevices/unc/server/share").symlink_to(disk.path)
        (self.wine.prefix / "drive_c/mounted").symlink_to(disk.path)
        self.wine.env["QUEUE_DRIVE"] = "D:"
        service = self.console(ON_D)
        for path in ("D:", "D:\\Queue\\\\", "d:/queue", "D:\\郵件 佇列", r"%QUEUE_DRIVE%\Queue",
                     r"\\server\share", r"C:\mounted\Queue", r"D:\not\there"):
            with self.subTest(path):
                service.reconfigure(QueueDatabasePath=path)
                self.assertEqual(service.ask("status")["DatabaseDisk.value"], "42")
                self.assertEqual(["wrong disk" in line for line in service.values("warning")],
                                 [True] if "there" in path else [])

    def test_two_volumes(self):
        self.volume("D")
        logs = self.volume("E")
        service = self.console(ON_D | {"QueueDatabaseLoggingPath": r"E:\Queue"})
        logs.fill(80)
        self.assertEqual(service.until("level", "Medium")["DatabaseDisk.level"], "Normal")
        self.assertEqual(service.ask("decide source=pickup")["resource"], "LogDisk")

    def test_a_saved_file_is_reloaded_and_levels_stay(self):
        base = self.file("base.config", config_text({"BatchPointHighThreshold": 5000}))
        service = self.console({"BaseConfigFile": "base.config", "VersionBucketsHistoryDepth": 3})
        service.report(150)
        service.until("internet.action", "reject")
        service.report(100)
        base.write_text(config_text({"BatchPointHighThreshold": 6000}))
        service.until("BatchPoint.high", 6000)
        renamed = self.file("new.config", config_text(service.settings | {"BatchPointHighThreshold": 7000}))
        renamed.replace(service.config)
        self.assertEqual(service.until("BatchPoint.high", 7000)["internet.action"], "reject")
        self.assertEqual(service.event_ids(50000), [15004])

    def test_an_editor_at_work_is_no_error(self):
        reads = self.file("reads", "")
        service = self.console({"BatchPointHighThreshold": 5000}, program=TEST_BIN / "hindered.exe",
                               env={"OPENINGS_LOG": windows_path(reads)})
        whole = config_text(service.settings | {"BatchPointHighThreshold": 6000})
        for stage in (service.config.unlink, lambda: service.config.write_text(whole[:100])):
            stage()
            seen = reads.read_text().count(service.config.name)
            # The first of these may have begun before the change.
            wait_for(lambda: reads.read_text().count(service.config.name) > seen + 1, "the service to look")
            self.assertEqual(service.ask("status")["BatchPoint.high"], "5000")
        service.config.write_text(whole)
        service.until("BatchPoint.high", 6000)
        self.assertNotIn(50003, service.event_ids())

    def test_a_locked_file_is_read_once_it_is_free(self):
        service = self.console()
        with self.wine.hold(TEST_BIN / "winapi.exe", "lock", windows_path(service.config)):
            service.write_config(BatchPointHighThreshold=6000)
            self.assertIn("cannot be read", wait_for(lambda: service.values("config_error"), "it")[0])
        service.until("BatchPoint.high", 6000)

    def test_reload_prints_every_error(self):
        service = self.console()
        service.write_config(BatchPointBatchSize="0", ThresholdRounding="Up")
        done = service.bpctl("reload")
        self.assertEqual(done.returncode, 1)
        self.assertRegex(done.stderr, "(?s)ThresholdRounding.*BatchPointBatchSize")

    def test_monitoring_off_accepts_and_warns(self):
        self.volume().fill(100)
        service = self.console(ON_D)
        service.reconfigure(EnableResourceMonitoring="false")
        self.assertEqual(service.ask("decide source=internet")["action"], "accept")
        self.assertIn("Monitoring is off", service.bpctl("status").stdout)
