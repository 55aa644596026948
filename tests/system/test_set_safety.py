"""bpctl set never costs a setting, and never stops mail unasked."""
import json
import random
import smtplib
import subprocess
import time

from harness.backend import Backend
from harness.case import InstalledCase, WineCase
from harness.postfix import free_port, gate_settings
from harness.service import config_text
from harness.wine import BIN, wait_for, windows_path


class LostConfigTest(InstalledCase):
    def test_a_missing_or_empty_config_is_not_replaced_and_the_printed_command_brings_it_back(self):
        service = self.installed({"BatchPointHighThreshold": 4321})
        self.assertEqual(service.bpctl("set", "RecordTraces", "false").returncode, 0)
        last_good = service.folder / "state/last-good.config"
        wait_for(lambda: "RecordTraces" in last_good.read_text(), "the last good settings")
        kept = {path: path.read_bytes() for path in (last_good, *service.folder.glob("*.undo-*"))}
        for lose in (lambda: service.config.write_text(""), service.config.unlink, service.stop):
            lose()
            for command in ("set WeighMessageSize true", "unset RecordTraces", "setup --queue C:\\"):
                done = service.bpctl(*command.split())
                self.assertEqual(done.returncode, 1, done.stdout)
            self.assertEqual({path: path.read_bytes() for path in kept}, kept)
        batch = self.file("restore.bat", done.stderr.split("run: ")[1].splitlines()[0] + "\r\n")
        self.wine.run("cmd", "/c", windows_path(batch)).check_returncode()
        self.assertEqual(service.bpctl("set", "WeighMessageSize", "true").returncode, 0)
        self.assertEqual(service.start().ask("status")["BatchPoint.high"], "4321")


class SetSafetyTest(WineCase):
    def on(self, path, *command):
        return self.bpctl(*command, "--config", windows_path(path))

    def test_a_service_that_alone_has_the_settings_keeps_them(self):
        service = self.console({"BatchPointHighThreshold": 4321})
        service.config.unlink()
        done = service.bpctl("set", "RecordTraces", "false", "--config", windows_path(service.config))
        self.assertEqual((done.returncode, service.config.exists()), (1, False))

    def test_the_config_is_whole_at_every_moment_so_also_after_a_kill(self):
        path = self.file("killed.config", config_text({"Rules": "General"}))
        pauses, changes = random.Random(1), set()
        for number in range(60):
            writer = self.wine.start(BIN / "bpctl.exe", "set", "BatchPointBatchSize", number + 1, "--config",
                                     windows_path(path), stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL)
            while writer.poll() is None and not list(path.parent.glob("killed.config.lock")):
                pass
            kill_at = time.monotonic() + (pauses.random() / 100 if number % 2 else 30)
            while writer.poll() is None and time.monotonic() < kill_at:
                changes.add(path.read_text())
            writer.kill()
            writer.wait()
            changes.add(path.read_text())
        self.assertGreater(len(changes), 25)
        self.assertEqual([text for text in changes if "General" not in text or "</configuration>" not in text], [])

    def test_a_gate_change_that_would_stop_mail_needs_force(self):
        backend, port = Backend(), free_port()
        self.addCleanup(backend.close)
        backend.replies[b"PROXY"] = b"500 Unknown command\r\n"
        service = self.console(gate_settings(port, backend.port))
        before = service.config.read_bytes()
        for change in (("SmtpGateForwardClient", "Proxy"), ("SmtpGateBackend", f"127.0.0.1:{free_port()}")):
            done = service.bpctl("set", *change)
            self.assertEqual((done.returncode, service.config.read_bytes()), (1, before))
            self.assertRegex(done.stderr, "every sender would be turned away.*--force")
        self.assertEqual(service.bpctl("set", "SmtpGateForwardClient", "XClient").returncode, 0)
        forced = service.bpctl("set", "SmtpGateForwardClient", "Proxy", "--force")
        self.assertEqual(forced.returncode, 0)
        self.assertIn("does not take the PROXY line", forced.stderr)
        with smtplib.SMTP("127.0.0.1", port, timeout=20) as sender:
            self.assertEqual(sender.ehlo()[0], 421)

    def test_no_change_is_claimed_only_for_what_was_measured(self):
        path = self.file("measured.config", config_text({"Rules": "General", "SubmissionQueueDirectory": "C:\\"}))
        claim = "No decision changes now"
        self.assertIn(claim, self.on(path, "set", "BatchPointHighThreshold", "5000", "--dry-run").stdout)
        for key, value in (("SubmissionQueueSubfolders", "true"), ("TrustedServers", "192.0.2.1"),
                           ("SubmissionQueueHighThreshold", "5000")):
            said = self.on(path, "set", key, value, "--dry-run").stdout
            self.assertNotIn(claim, said)
            self.assertRegex(said, f"not measured.*\n  {key}\n")

    def test_a_first_front_end_brings_the_general_rules_unless_rules_were_chosen(self):
        def rules_after(settings, *change):
            path = self.file("rules.config", config_text(settings))
            said = self.on(path, "set", *change).stdout
            rules = json.loads(self.bpctl("config", windows_path(path), "--json").stdout)["settings"]["Rules"]
            self.assertEqual("Rules=General is set too" in said, rules == "General")
            return rules or None

        milter, http = ("MilterListen", "127.0.0.1:8891"), ("HttpListen", "127.0.0.1:15004")
        self.assertEqual([rules_after({}, *milter), rules_after({}, *http)], ["General"] * 2)
        self.assertEqual(rules_after({"Rules": "Exchange2013"}, *milter), "Exchange2013")
        self.assertEqual([rules_after({}, "RecordTraces", "false"), rules_after(dict([milter]), *http)], [None] * 2)

    def test_unset_keeps_a_comment_inside_the_element(self):
        around = "<configuration><appSettings>\n%s\n</appSettings></configuration>"
        for encoding in ("utf-8", "utf-16"):
            path = self.file("comment.config",
                             (around % '<add key="Rules" value="General"><!-- a --> <!--b--></add>').encode(encoding))
            self.on(path, "unset", "Rules")
            self.assertEqual(path.read_text(encoding), around % "<!-- a --><!--b-->")

    def test_a_variable_that_is_not_set_is_named(self):
        path = self.file("variable.config", config_text({"QueueDatabasePath": r"%MailInstallPath%data\Queue",
                                                         "QueueDatabaseLoggingPath": r"%SystemDrive%\100%\50%"}))
        [warning] = json.loads(self.bpctl("config", windows_path(path), "--json").stdout)["warnings"]
        self.assertRegex(warning, "line 3: the variable %MailInstallPath% is not set")
