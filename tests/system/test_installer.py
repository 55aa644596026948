"""The real package, under msiexec."""
import shutil

from harness.case import WineCase
from harness.service import Installed, config_text
from harness.wine import BUILD, wait_for

LATER = BUILD / "windows/tests/Later.msi"
SOURCES = r"HKLM\SYSTEM\CurrentControlSet\Services\EventLog\Application"
EXCHANGE = SOURCES + r"\MSExchangeTransport"


class InstallerTest(WineCase):
    def product(self, *folder):
        service = Installed(self.wine, *folder)
        self.addCleanup(shutil.rmtree, service.folder, ignore_errors=True)
        self.addCleanup(service.msiexec, "/x")
        return service

    def path(self):
        key = r"HKLM\SYSTEM\CurrentControlSet\Control\Session Manager\Environment"
        values = {name.upper(): value for name, value in self.wine.registry(key).items()}
        return [folder for folder in values["PATH"][1].split(";") if folder]

    def test_install_repair_uninstall(self):
        path_before = self.path()
        service = self.product()
        self.assertEqual(service.msiexec("/i"), 0)
        state = self.wine.query("service")
        self.assertEqual((state["state"], state["start"], state["account"]),
                         ("4", "2", r"NT AUTHORITY\LocalService"))
        self.assertEqual(service.json("status")["config_errors"], [])
        self.assertEqual(self.path(), path_before + ["C:\\Program Files\\BackPressure\\"])
        self.assertEqual(self.wine.registry(EXCHANGE)["EventMessageFile"],
                         ("expand", r"C:\Program Files\BackPressure\bpevents.dll"))
        self.assertIn("Expat", (service.folder / "LICENSE-Expat.txt").read_text())
        self.assertTrue((service.folder / "backpressure.h").exists())

        service.write_config(BatchPointHighThreshold=4321)
        (service.folder / "bpctl.exe").unlink()
        self.assertEqual(service.msiexec("/i", "REINSTALL=ALL", "REINSTALLMODE=omus"), 0)
        self.assertEqual(service.bpctl("reload").returncode, 0)
        service.until("BatchPoint.high", 4321)

        self.assertEqual(service.msiexec("/x"), 0)
        self.assert_becomes(service.state, None)
        self.assertEqual([file.name for file in service.folder.rglob("*")
                          if file.is_file() and file.parent.name != "traces"], [service.config.name])
        self.assertEqual(self.path(), path_before)
        for key in (EXCHANGE, SOURCES + r"\BackPressure", r"HKLM\Software\BackPressure"):
            self.assertEqual(self.wine.registry(key), {})

    def test_upgrade_keeps_the_folder_and_config_and_downgrade_is_refused(self):
        service = self.product("郵件 工具/Back Pressure")
        self.addCleanup(service.msiexec, "/x", package=LATER)
        self.assertEqual(service.msiexec("/i", r'INSTALLFOLDER="C:\郵件 工具\Back Pressure"'), 0)
        service.write_config(BatchPointHighThreshold=4321)
        edited = service.config.read_bytes()
        self.assertEqual(service.msiexec("/i", r"QUEUE_PATH=C:\other", package=LATER), 0)
        self.assertEqual(service.config.read_bytes(), edited)
        self.assertEqual(service.ask("status")["BatchPoint.high"], "4321")
        self.assertFalse(Installed(self.wine).folder.exists())
        self.assertEqual("".join(self.path()).count("Back Pressure"), 1)
        self.assertEqual(self.wine.render("MSExchangeTransport", 50001), "BackPressure stopped.")
        self.assertNotEqual(service.msiexec("/i"), 0)
        self.assertEqual(service.state(), "RUNNING")

    def test_properties_fill_in_the_template(self):
        service = self.product()
        self.assertNotEqual(service.msiexec("/i", r"BASE_CONFIG=C:\missing.config"), 0)
        self.assertFalse(service.config.exists(), "a bad config would outlive the failed install")
        (self.wine.prefix / "drive_c/base.config").write_text(config_text({"BatchPointBatchSize": 7}))
        self.assertEqual(service.msiexec("/i", "START_SERVICE=0", r'QUEUE_PATH="C:\R&D 佇列"',
                                         "PROCESS_NAME=hMailServer.exe", r"BASE_CONFIG=C:\base.config"), 0)
        self.assertEqual(service.state(), "STOPPED")
        settings = service.json("config")["settings"]
        self.assertEqual(
            [settings[key] for key in ("QueueDatabasePath", "MonitoredProcessName", "BatchPointBatchSize")],
            [r"C:\R&D 佇列", "hMailServer.exe", 7])

    def claim_for_exchange(self):
        self.wine.run("reg", "add", EXCHANGE, "/v", "EventMessageFile", "/d", r"C:\Exchange\texts.dll", "/f")
        self.addCleanup(self.wine.run, "reg", "delete", EXCHANGE, "/f")
        return self.wine.registry(EXCHANGE)

    def test_exchanges_event_source_is_left_alone(self):
        before = self.claim_for_exchange()
        service = self.product()
        seen = len(self.wine.events())
        for verb, *properties in (("/i",), ("/i", "REINSTALL=ALL"), ("/x",)):
            self.assertEqual(service.msiexec(verb, *properties), 0)
            self.assertEqual(self.wine.registry(EXCHANGE), before)
        ours = wait_for(lambda: [e for e in self.wine.events()[seen:] if e.id >= 15004], "events")
        self.assertEqual({event.source for event in ours}, {"BackPressure"})

    def test_exchange_installed_after_us_keeps_the_source(self):
        service = self.product()
        self.assertEqual(service.msiexec("/i", "START_SERVICE=0"), 0)
        before = self.claim_for_exchange()
        service.start()
        self.assert_becomes(lambda: self.wine.events()[-1].source, "BackPressure")
        self.assertEqual(service.msiexec("/x"), 0)
        self.assertEqual(self.wine.registry(EXCHANGE), before)
