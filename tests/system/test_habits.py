"""bpctl takes what admins are used to typing, and its help leads to the installed manual."""

import json
import re
from contextlib import closing

from harness.case import InstalledCase
from harness.postfix import Postfix
from harness.servers import own_network
from harness.service import Installed


class HabitsTest(InstalledCase):
    @classmethod
    def setUpClass(cls):
        cls.enterClassContext(own_network())
        super().setUpClass()

    def test_settings_times_and_switches(self):
        service = self.installed()
        done = service.bpctl(
            "set", "ForecastWarningInterval=8h", "AlertLabel", "/srv=1", "SmtpGateTunnelGrace", "=", "30m"
        )
        self.assertEqual(done.returncode, 0, done.stderr)
        settings = json.loads(service.bpctl("config", "/json").stdout)["settings"]
        self.assertEqual(
            [settings[key] for key in ("ForecastWarningInterval", "AlertLabel", "SmtpGateTunnelGrace")],
            [8 * 3600000, "/srv=1", 30 * 60000],
        )
        self.assertEqual(service.bpctl("report", "BatchPoint", "7", "-ttl", "5m").returncode, 0)
        self.assertRegex(service.until("BatchPoint.value", 7)["BatchPoint.reporter"], "[45] min")
        self.assertNotIn("hunter", service.bpctl("set", "AlertMailPassword", "my", "hunter=2").stderr)

    def test_version_and_near_misses(self):
        service = Installed(self.wine)
        self.assertEqual(service.bpctl("version").stdout, service.bpctl("--version").stdout)
        for words, meant in (
            (["stauts"], "status"),
            (["sender"], "senders"),
            (["hist"], "history"),
            (["status", "--jsno"], "--json"),
        ):
            done = service.bpctl(*words)
            self.assertEqual((done.returncode, f"Did you mean {meant}?" in done.stderr), (2, True), done.stderr)
        self.assertNotIn("Did you mean", service.bpctl("frobnicate").stderr)

    def test_the_drill_takes_a_name_knows_port_25_and_speaks_starttls(self):
        with closing(Postfix(filtered=(25, 8891), smtpd_tls_security_level="encrypt")):
            service = self.installed({"MilterListen": "127.0.0.1:8891"})
            for words, server in (
                ([], "127.0.0.1"),
                (["localhost"], "localhost"),
                (["--smtp", "localhost"], "localhost"),
            ):
                self.assertIn(f"{server}:25 is guarded", service.bpctl("drill", *words).stdout)

    def test_each_commands_help_names_an_installed_page_and_no_link_is_broken(self):
        service = Installed(self.wine)
        manual = service.folder / "manual"
        for command in re.findall(r"^  (\w+)  ", service.bpctl("--help").stdout, re.M):
            page = re.search(r"BackPressure\\manual\\(\S+)", service.bpctl(command, "/?").stdout)[1]
            self.assertRegex((manual / page).read_text(), rf"bpctl\s+{command}\b")
        for page in manual.glob("*.html"):
            for name, anchor in re.findall(r'(?:href|src)="(?!http)([^"#]*)#?([^"]*)"', page.read_text()):
                with self.subTest(page=page.name, link=f"{name}#{anchor}"):
                    self.assertIn(f'id="{anchor}"'.encode() * bool(anchor), (manual / (name or page.name)).read_bytes())
