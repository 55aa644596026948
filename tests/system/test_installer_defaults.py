"""What an install chooses unasked, beside Exchange and without it."""
import re
import shutil

from harness.service import PACKAGE, config_text
from harness.wine import ROOT, windows_path
from test_bpctl_setup import EXCHANGE
from test_installer import InstallerCase


class DefaultsTest(InstallerCase):
    def exchange(self):
        """A stand-in whose queue is on E:. Gives its config."""
        self.volume("E", 2000)
        home = self.wine.prefix / "drive_c/V15"
        (home / "Bin").mkdir(parents=True)
        self.addCleanup(shutil.rmtree, home)
        self.wine.run("reg", "add", EXCHANGE, "/v", "MsiInstallPath", "/d", "C:\\V15\\", "/f")
        self.addCleanup(self.wine.run, "reg", "delete", EXCHANGE, "/f")
        self.wine.run("sc", "create", "MSExchangeTransport", "binPath=", r"C:\V15\transport.exe")
        self.addCleanup(self.wine.run, "sc", "delete", "MSExchangeTransport")
        (home / "Bin/EdgeTransport.exe.config").write_text(config_text({"QueueDatabasePath": r"E:\Queue"}))
        return home / "Bin/EdgeTransport.exe.config"

    def test_a_queue_without_rules_gets_the_general_ones_where_there_is_no_exchange(self):
        service = self.product()
        code, log = self.logged(service, "QUEUE_PATH=C:\\windows")
        self.assertEqual((code, service.json("status")["rules"]), (0, "General"))
        self.assertIn("Rules=General is set too", log)

    def test_beside_exchange_a_queue_without_rules_keeps_exchanges(self):
        self.exchange()
        service = self.product()
        self.assertEqual(service.msiexec("/i", "QUEUE_PATH=C:\\windows"), 0)
        self.assertEqual(service.json("status")["rules"], "Exchange2010")

    def test_a_shared_config_and_exchanges_both_apply(self):
        self.exchange()
        shared = windows_path(self.file("shared.config", config_text({"BatchPointHighThreshold": 4321})))
        service = self.product()
        for properties in ([f"BASE_CONFIG={shared}"], []):
            self.assertEqual(service.msiexec("/i", *properties), 0)
            self.assertEqual(service.bpctl("set", "BaseConfigFile", shared).returncode, 0)
            self.assertEqual(service.bpctl("setup").returncode, 0)
            settings = service.json("config")["settings"]
            self.assertEqual((settings["QueueDatabasePath"], settings["BatchPointHighThreshold"]), (r"E:\Queue", 4321))
            self.assertEqual(service.ask("status")["DatabaseDisk.volume"], "E:")
            self.assertEqual(service.msiexec("/x"), 0)
            service.config.unlink()

    def test_a_closed_file_is_opened_to_the_service_and_a_closed_folder_gets_its_command(self):
        """Wine makes an access list of the file's mode."""
        self.exchange().chmod(0o600)
        (self.wine.prefix / "dosdevices/e:/Queue").chmod(0o700)
        code, log = self.logged(self.product())
        self.assertEqual(code, 0)
        self.assertIn(r"Bin\EdgeTransport.exe.config was closed to the service, which may now read it", log)
        self.assertIn(r'icacls "E:\Queue" /grant', log)

    def test_the_readmes_own_lines_wait_for_the_installer_and_show_a_failure(self):
        lines = re.search("```\n(.*?msiexec.*?)```", (ROOT / "README.md").read_text(), re.S)[1]
        self.assertRegex(lines, "^start /wait msiexec")
        self.product()
        downloads = self.wine.folder / "downloads"
        downloads.mkdir()
        for package, has_failed in ((self.failing(PACKAGE), True), (PACKAGE, False)):
            shutil.copy(package, downloads / "BackPressure.msi")
            batch = self.file("readme.bat", f"cd /d {windows_path(downloads)}\n{lines}".replace("\n", "\r\n"))
            done = self.wine.run("cmd", "/c", windows_path(batch))
            self.assertEqual("\nThe install failed" in done.stdout, has_failed, done.stdout + done.stderr)
        self.assertIn("no mail server was found", done.stderr)
