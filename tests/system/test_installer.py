"""The real package, under msiexec."""
import re
import shutil
import stat
import subprocess
from unittest import mock

from harness.case import WineCase
from harness.service import PACKAGE, Installed, config_text
from harness.wine import BUILD, TEST_BIN, wait_for, windows_path

LATER = BUILD / "windows/tests/Later.msi"
KEEPER = r"HKLM\SYSTEM\CurrentControlSet\Services\BackPressureKeeper"
SOURCES = r"HKLM\SYSTEM\CurrentControlSet\Services\EventLog\Application"
EXCHANGE = SOURCES + r"\MSExchangeTransport"
STOPPED, RUNNING = "1", "4"
AUTOMATIC, MANUAL, DISABLED = "2", "3", "4"
NETWORK_SERVICE = r"NT AUTHORITY\NetworkService"


class InstallerCase(WineCase):
    def product(self, *folder):
        service = Installed(self.wine, *folder)
        self.addCleanup(shutil.rmtree, service.folder, ignore_errors=True)
        self.addCleanup(service.msiexec, "/x")
        return service

    def path(self):
        key = r"HKLM\SYSTEM\CurrentControlSet\Control\Session Manager\Environment"
        values = {name.upper(): value for name, value in self.wine.registry(key).items()}
        return [folder for folder in values["PATH"][1].split(";") if folder]

    def choose(self, start, account):
        self.wine.run(TEST_BIN / "winapi.exe", "choose", start, account).check_returncode()

    def service_settings(self):
        state = self.wine.query("service")
        return state["state"], state["start"], state["account"]

    def failing(self, package):
        """A copy of the package that fails after its last change to the machine."""
        copy = shutil.copy(package, self.wine.folder / "failing.msi")
        subprocess.run(["msibuild", copy, "-q", "INSERT INTO CustomAction (Action, Type, Source, Target) "
                        "VALUES ('Fail', 3106, 'ProgramFiles64Folder', 'cmd.exe /c exit 1')", "-q",
                        "INSERT INTO InstallExecuteSequence (Action, Sequence) VALUES ('Fail', 6450)"], check=True)
        return copy

    def logged(self, service, *properties):
        """Installs, and returns the exit code and msiexec's log."""
        log = self.wine.folder / "msiexec.log"
        code = service.msiexec("/i", "/l*", windows_path(log), *properties)
        return code, log.read_text(errors="replace")


class InstallerTest(InstallerCase):
    def test_install_repair_uninstall(self):
        path_before = self.path()
        service = self.product()
        self.assertEqual(service.msiexec("/i"), 0)
        self.assertEqual(self.service_settings(), (RUNNING, AUTOMATIC, r"NT AUTHORITY\LocalService"))
        self.assertEqual(list(service.folder.glob("*.tmp")), [])
        self.assertEqual(service.json("status")["config_errors"], [])
        self.assertEqual(self.path(), path_before + ["C:\\Program Files\\BackPressure\\"])
        self.assertEqual(self.wine.registry(EXCHANGE)["EventMessageFile"],
                         ("expand", r"C:\Program Files\BackPressure\bpevents.dll"))
        self.assertIn("Expat", (service.folder / "LICENSE-Expat.txt").read_text())
        self.assertTrue((service.folder / "backpressure.h").exists())
        keeper = self.wine.registry(KEEPER)
        self.assertEqual((keeper["Start"][1], keeper["ObjectName"][1]), (3, "LocalSystem"))

        service.write_config(BatchPointHighThreshold=4321)
        (service.folder / "bpctl.exe").unlink()
        self.assertEqual(service.msiexec("/i", "REINSTALL=ALL", "REINSTALLMODE=omus"), 0)
        self.assertEqual(service.bpctl("reload").returncode, 0)
        service.until("BatchPoint.high", 4321)

        for name in ("warnings", "usual", "waiting"):
            (service.folder / f"state/{name}.txt").write_text(f"BackPressure {name} 1\r\n")
        self.assertEqual(service.msiexec("/x"), 0)
        self.assert_becomes(service.state, None)
        self.assertEqual({file.name for file in service.folder.rglob("*")
                          if file.is_file() and file.parent.name != "traces"} - {"journal.log"}, {service.config.name})
        self.assertEqual(self.wine.registry(KEEPER), {})
        self.assertEqual(self.path(), path_before)
        for key in (EXCHANGE, SOURCES + r"\BackPressure", r"HKLM\Software\BackPressure"):
            self.assertEqual(self.wine.registry(key), {})

    def test_upgrade_keeps_the_folder_and_config(self):
        service = self.product("郵件 工具/Back Pressure")
        self.addCleanup(service.msiexec, "/x", package=LATER)
        self.assertEqual(service.msiexec("/i", r'INSTALLFOLDER="C:\郵件 工具\Back Pressure"'), 0)
        service.write_config(BatchPointHighThreshold=4321)
        edited = service.config.read_bytes()
        self.assertEqual(service.msiexec("/i", r"QUEUE_PATH=C:\other", package=LATER), 0)
        self.assertEqual(service.config.read_bytes(), edited)
        self.assertEqual(service.ask("status")["BatchPoint.high"], "4321")
        self.assertTrue((service.folder / "state/last-good.config").exists())
        self.assertFalse(Installed(self.wine).folder.exists())
        self.assertEqual("".join(self.path()).count("Back Pressure"), 1)
        self.assertEqual(self.wine.render("MSExchangeTransport", 50001), "BackPressure stopped.")

    def test_a_downgrade_is_refused(self):
        """From a fresh install: in removing an old version, Wine 8 forgets the new one's upgrade code."""
        service = self.product()
        self.addCleanup(service.msiexec, "/x", package=LATER)
        self.assertEqual(service.msiexec("/i", package=LATER), 0)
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

    def test_repair_and_upgrade_keep_a_disabled_service_and_its_account(self):
        service = self.product()
        self.addCleanup(service.msiexec, "/x", package=LATER)
        self.assertEqual(service.msiexec("/i", "START_SERVICE=0"), 0)
        self.choose(DISABLED, NETWORK_SERVICE)
        for properties, package in ((["REINSTALL=ALL"], PACKAGE), ([], LATER)):
            self.assertEqual(service.msiexec("/i", *properties, package=package), 0)
            self.assertEqual(self.service_settings(), (STOPPED, DISABLED, NETWORK_SERVICE))

    def test_a_failed_first_install_removes_only_a_config_that_it_made(self):
        service = self.product()
        failing = self.failing(PACKAGE)
        self.assertNotEqual(service.msiexec("/i", "START_SERVICE=0", package=failing), 0)
        self.assertEqual([file.name for file in service.folder.rglob("*")], [])
        self.assertEqual(self.wine.registry(EXCHANGE), {})

        service.folder.mkdir(exist_ok=True)
        service.write_config(BatchPointHighThreshold=4321)
        # As after a power cut during an earlier install.
        (service.folder / "setup-added-config.tmp").touch()
        self.assertNotEqual(service.msiexec("/i", "START_SERVICE=0", package=failing), 0)
        self.assertIn("4321", service.config.read_text())

    def test_a_folder_outside_program_files_is_closed_to_users(self):
        """Wine turns an access list into a file mode."""
        service = self.product("Open")
        service.folder.mkdir()
        service.write_config()
        for path in (service.folder, service.config):
            path.chmod(0o777)
        self.assertEqual(service.msiexec("/i", r"INSTALLFOLDER=C:\Open"), 0)
        self.assertEqual([path.stat().st_mode & stat.S_IWOTH for path in (service.folder, service.config)], [0, 0])
        self.assertEqual(service.json("status")["config_errors"], [])

    def test_a_folder_that_another_program_uses_is_refused_and_keeps_its_rights(self):
        service = self.product("Mail")
        (service.folder / "Queue").mkdir(parents=True)
        service.folder.chmod(0o777)
        code, log = self.logged(service, r"INSTALLFOLDER=C:\Mail")
        self.assertNotEqual(code, 0)
        self.assertIn("for BackPressure alone, but C:\\Mail\\ holds Queue.", log)
        self.assertEqual([path.name for path in service.folder.iterdir()], ["Queue"])
        self.assertEqual(stat.S_IMODE(service.folder.stat().st_mode), 0o777)

    def calls(self, *words):
        return self.calls_of("msiexec", *words, "/qn", "START_SERVICE=0")

    def calls_of(self, *words):
        """What a program asks of the firewall and of the groups. Wine keeps neither, but traces the calls."""
        with mock.patch.dict(self.wine.env, WINEDEBUG="-all,fixme+hnetcfg,fixme+netapi32"):
            trace = self.wine.run(*words).stderr
        return (dict(re.findall(r"netfw_rules?_(put_\w+|Add|Remove) \w+, (.*?)\r?$", trace, re.M)),
                re.findall(r'NetLocalGroup(Add|Del)Members ?\(\(null\) L"Performance Monitor Users"', trace))

    def test_the_firewall_rule_and_the_group_come_and_go_with_the_product(self):
        self.product()
        rule, group = self.calls("/i", windows_path(PACKAGE), "FIREWALL_RULE=1")
        self.assertIn("Add", rule)
        tcp, inbound, allow = "6", "1", "1"
        self.assertEqual(
            [rule[f"put_{name}"] for name in ("ApplicationName", "ServiceName", "Protocol", "Direction", "Action")],
            [r'L"C:\\Program Files\\BackPressure\\backpressure.exe"', 'L"BackPressure"', tcp, inbound, allow])
        self.assertEqual(group, ["Add"])
        self.assertEqual(self.calls("/i", windows_path(PACKAGE), "REINSTALL=ALL")[0], {})
        self.assertEqual(self.calls("/x", windows_path(PACKAGE)), ({"Remove": rule["put_Name"]}, ["Del"]))

    def test_a_rollback_removes_the_rule_and_the_membership_that_it_added(self):
        self.product()
        failing = windows_path(self.failing(PACKAGE))
        rule, group = self.calls("/i", failing, "FIREWALL_RULE=1")
        self.assertEqual((list(rule)[-2:], group), (["Add", "Remove"], ["Add", "Del"]))
        self.assertEqual(self.calls("/i", failing, "FIREWALL_RULE=0"), ({}, ["Add", "Del"]))

    def test_a_missing_firewall_is_logged_and_fails_no_install(self):
        service = self.product()
        with mock.patch.dict(self.wine.env, WINEDLLOVERRIDES=self.wine.env["WINEDLLOVERRIDES"] + ";hnetcfg=d"):
            code, log = self.logged(service, "FIREWALL_RULE=1")
            self.assertEqual((code, service.state()), (0, "RUNNING"))
            done = service.stop().bpctl("set", "MilterListen", "192.0.2.1:8891")
        self.assertIn("BackPressure: Cannot add the firewall rule: ", log)
        self.assertEqual(done.returncode, 0)
        self.assertRegex(done.stderr, "firewall rule cannot be added.*netsh advfirewall")

    def opens(self, service, *words):
        return "Add" in self.calls_of(service.folder / "bpctl.exe", *words)[0]

    def test_the_firewall_stays_closed_until_bpctl_is_asked_for_a_port_beyond_loopback(self):
        service = self.product()
        self.assertEqual(self.calls("/i", windows_path(PACKAGE))[0], {})
        gate = ("SmtpGateBackend=127.0.0.1:9", "SmtpGateForwardClient=None", "SmtpGateBackendIsNotTrusting=true",
                "--force")
        setup = ("setup", "--queue", "C:\\windows")
        for expected, *words in (
            (False, "set", "MilterListen=127.0.0.1:8891", "SmtpGateListen=127.0.0.2:25,[::1]:25", *gate),
            (False, *setup),
            (False, "set", "MilterListen=192.0.2.1:8891", "--dry-run"),
            (False, "set", "MilterListen=192.0.2.1:8891", "--config", "C:\\other.config"),
            (True, "set", "MilterListen=192.0.2.1:8891"),
            (False, "set", "AlertLabel=Acme"),
            (False, "unset", "MilterListen"),
            (True, "undo"),
            (True, "set", "SmtpGateListen=127.0.0.1:25,[::]:25", "--force"),
            (False, *setup, "--dry-run"),
            (True, *setup),
        ):
            self.assertEqual(self.opens(service, *words), expected, words)

    def test_an_install_opens_the_firewall_for_a_port_that_its_properties_ask_for(self):
        service = self.product()
        asking = windows_path(self.file("asking.config", config_text({"MilterListen": "192.0.2.1:8891"})))
        install = ("/i", windows_path(PACKAGE))
        self.assertIn("Add", self.calls(*install, f"BASE_CONFIG={asking}")[0])
        self.assertEqual(self.calls(*install, "REINSTALL=ALL")[0], {})
        service.msiexec("/x")
        shutil.rmtree(service.folder)
        self.assertEqual(self.calls(*install)[0], {})
        self.assertIn("Add", self.calls(*install, "REINSTALL=ALL", f"POLICY={asking}")[0])

    def test_bpctl_too_leaves_the_firewall_alone_after_firewall_rule_0(self):
        service = self.product()
        self.calls("/i", windows_path(PACKAGE), "FIREWALL_RULE=0")
        self.calls("/i", windows_path(PACKAGE), "REINSTALL=ALL")
        self.assertFalse(self.opens(service, "set", "MilterListen=192.0.2.1:8891"))
        self.assertIn("FIREWALL_RULE=0", service.bpctl("set", "MilterListen=192.0.2.1:8892").stderr)
        service.msiexec("/x")
        self.assertIn("Add", self.calls("/i", windows_path(PACKAGE))[0])
        self.assertTrue(self.opens(service, "set", "MilterListen=192.0.2.1:8893"))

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
