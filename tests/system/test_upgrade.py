"""From earlier releases to this one: their real packages, and the files that they wrote."""
import shutil

import test_installer as installer
from harness.released import FIXTURES, released_package
from harness.service import ON_D
from harness.wine import BIN, wait_for, windows_path


def contents(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


class UpgradeTest(installer.InstallerCase):
    def released(self, *properties, folder="Program Files/BackPressure", version="1.0.0"):
        service, package = self.product(folder), released_package(version)
        self.addCleanup(service.msiexec, "/x", package=package)
        self.assertEqual(service.msiexec("/i", "START_SERVICE=0", *properties, package=package), 0)
        return service

    def pressure_events(self, since):
        return [event.id for event in self.wine.events()[since:] if 15004 <= event.id <= 15007]

    def test_an_upgrade_keeps_the_config_state_traces_and_service_settings(self):
        disk = self.volume()
        disk.fill(95)
        path_before = self.path()
        service = self.released(r"INSTALLFOLDER=C:\Guard", folder="Guard")
        service.write_config(**ON_D)
        config = service.config.read_bytes()
        traces = service.folder / "state/traces"
        service.start().until("level", "High")
        service.stop()
        recorded = contents(traces)
        self.assertTrue(recorded)
        self.choose(installer.MANUAL, installer.NETWORK_SERVICE)
        service.start()
        service.folder.chmod(0o777)
        seen = len(self.wine.events())

        self.assertEqual(service.msiexec("/i"), 0)
        self.assertEqual(self.service_settings(), (installer.RUNNING, installer.MANUAL, installer.NETWORK_SERVICE))
        for name in ("backpressure.exe", "bpctl.exe", "bpevents.dll"):
            self.assertTrue((service.folder / name).read_bytes() == (BIN / name).read_bytes(), name)
        self.assertEqual(service.folder.stat().st_mode & 0o002, 0)
        self.assertEqual(self.path(), path_before + ["C:\\Guard\\"])
        self.assertEqual(service.config.read_bytes(), config)
        self.assertLessEqual(recorded.items(), contents(traces).items())
        self.assertIn("High", service.bpctl("history", "--csv").stdout)
        self.assertEqual(self.wine.render("MSExchangeTransport", 50001), "BackPressure stopped.")
        # It knows that High was logged, so its first word is of the fall.
        disk.fill(0)
        self.assert_becomes(lambda: self.pressure_events(seen)[:1], [15005])

        # The old version is gone, so that one uninstall removes all.
        self.assertEqual(service.msiexec("/x"), 0)
        self.assert_becomes(service.state, None)
        self.assertFalse((service.folder / "backpressure.exe").exists())
        self.assertEqual(self.path(), path_before)

    def test_an_upgrade_from_1_1_0_keeps_its_record_and_can_undo_its_last_change(self):
        self.volume().fill(95)
        service = self.released(version="1.1.0")
        service.write_config(**ON_D)
        before = service.config.read_bytes()
        service.start().until("level", "High")
        old = self.wine.run(windows_path(service.folder / "bpctl.exe"), "set", "BatchPointHighThreshold", "4321")
        self.assertEqual(old.returncode, 0, old.stderr)
        service.stop()
        recorded = contents(service.folder / "state/traces")

        self.assertEqual(service.msiexec("/i"), 0)
        service.until("BatchPoint.high", 4321)
        self.assertNotEqual(service.ask("status")["version"], "1.1.0")
        self.assertTrue((service.folder / "manual/index.html").exists())
        self.assertTrue(self.wine.registry(r"HKLM\SYSTEM\CurrentControlSet\Services\BackPressureKeeper"))
        self.assertLessEqual(recorded.items(), contents(service.folder / "state/traces").items())
        self.assertEqual(service.bpctl("history", "--csv").stdout.count(",High,"), 2)
        self.assertEqual((service.bpctl("undo").returncode, service.config.read_bytes()), (0, before))

    def test_a_failed_upgrade_leaves_the_config_and_the_event_source(self):
        """Wine's rollback does not bring back the old programs, so this cannot start them."""
        service = self.released()
        service.write_config(BatchPointHighThreshold=4321)
        config = service.config.read_bytes()
        self.assertNotEqual(service.msiexec("/i", "START_SERVICE=0", package=self.failing(installer.PACKAGE)), 0)
        self.assertEqual(service.config.read_bytes(), config)
        self.assertNotEqual(self.wine.registry(installer.EXCHANGE), {})

    def test_the_files_that_the_release_wrote_still_open(self):
        self.volume()
        service = self.product()
        shutil.copytree(FIXTURES / "installed", service.folder)
        replay = self.bpctl("simulate", windows_path(service.folder / "state/traces"), "--csv",
                            "--config", windows_path(service.config))
        released = [line.split(",") for line in (FIXTURES / "simulate.csv").read_text().splitlines()]
        self.assertEqual([line.split(",")[:len(released[0])] for line in replay.stdout.splitlines()], released)

        # With the config broken, these settings can come only from last-good.config.
        service.config.write_text("<configuration")
        seen = len(self.wine.events())
        self.assertEqual(service.msiexec("/i"), 0)
        self.assertEqual(service.ask("status")["BatchPoint.high"], "4321")
        self.assertEqual(wait_for(lambda: self.pressure_events(seen), "an event")[0], 15005)
