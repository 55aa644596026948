"""Alerts by mail, judged by what a real Mailpit and a real Postfix took."""
import email
import email.policy
import socketserver
import tempfile
import threading
from pathlib import Path

from harness.case import WineCase
from harness.conda import conda_folder
from harness.postfix import LOGIN, Postfix, free_port, make_certificate
from harness.programs import fetch, fetch_json, serving
from harness.service import ON_D
from harness.wine import wait_for, windows_path
from test_alerts import letters, mail_to

PASSWORD = "c0rrect-h0rse"


class MailpitTest(WineCase):
    def mailpit(self, *options, port=None, name="localhost", tls=True):
        """Gives the settings that reach it, with a login and its certificate as the CA."""
        folder = Path(tempfile.mkdtemp(dir=self.wine.folder))
        certificate, key = make_certificate(folder, name)
        (folder / "logins").write_text(f"alerts:{PASSWORD}\n")
        self.api, port = free_port(), port or free_port()
        self.enterContext(serving(
            self.api, conda_folder("mailpit") / "bin/mailpit", "--listen", f"127.0.0.1:{self.api}",
            "--smtp", f"127.0.0.1:{port}", "--database", folder / "db", "--disable-version-check",
            "--smtp-disable-rdns", "--smtp-auth-file", folder / "logins",
            *(("--smtp-tls-cert", certificate, "--smtp-tls-key", key) if tls else ()), *options))
        return mail_to(port) | {"AlertMailRelay": f"localhost:{port}", "AlertMailUser": "alerts",
                                "AlertMailCaFile": windows_path(certificate)}

    def tried(self, settings, password=PASSWORD):
        service = self.console(settings)
        self.assertIn("AlertMailUser has no password", service.bpctl("alert", "--test").stdout)
        service.bpctl("set", "AlertMailPassword", password).check_returncode()
        answer = service.bpctl("alert", "--test").stdout
        self.assertNotIn(password, answer + service.output())
        return answer

    def taken(self):
        return fetch_json(self.api, "/api/v1/messages")["messages"]

    def test_starttls_with_a_login_and_a_subject_that_is_not_ascii(self):
        label = "Müller & Söhne 株式会社 on %COMPUTERNAME%"
        settings = self.mailpit("--smtp-require-starttls") | {
            "AlertLabel": label, "AlertMailFrom": "%COMPUTERNAME%@mx.test"}
        self.assertIn("mail: sent: 250", self.tried(settings))
        (taken,) = self.taken()
        computer = self.wine.run("cmd", "/c", "echo %COMPUTERNAME%").stdout.strip()
        self.assertEqual(taken["From"]["Address"], f"{computer}@mx.test")
        self.assertIn(f"({label.replace('%COMPUTERNAME%', computer)}): This is a test", taken["Subject"])
        raw = fetch(self.api, f"/api/v1/message/{taken['ID']}/raw")
        self.assertTrue(raw.isascii())
        self.assertIn("株式会社", email.message_from_string(raw, policy=email.policy.strict).get_content())

    def test_port_465_is_tls_from_the_start(self):
        self.assertIn("mail: sent: 250", self.tried(self.mailpit("--smtp-require-tls", port=465)))
        self.assertEqual(len(self.taken()), 1)

    def test_a_wrong_password_shows_the_relays_words(self):
        self.assertIn("mail: FAILED: 535 ", self.tried(self.mailpit(), "wr0ng-h0rse"))

    def test_a_password_is_not_sent_without_tls(self):
        settings = self.mailpit("--smtp-auth-allow-insecure", tls=False) | {"AlertMailCaFile": None}
        self.assertIn("offers no TLS", self.tried(settings))
        self.assertEqual(self.taken(), [])

    def test_a_password_is_not_sent_to_a_wrong_name_or_under_another_ca(self):
        wrong_name = self.mailpit(name="other.test")
        self.assertIn("certificate is not trusted, or has another name", self.tried(wrong_name))
        self.assertEqual(self.taken(), [])
        other_ca = self.mailpit() | {"AlertMailCaFile": wrong_name["AlertMailCaFile"]}
        self.assertIn("certificate is not trusted", self.tried(other_ca))
        self.assertEqual(self.taken(), [])


class Greylist(socketserver.StreamRequestHandler):
    """A policy server for Postfix that defers grey@ the first time."""

    def handle(self):
        for line in self.rfile:
            if line.startswith(b"recipient="):
                defers = b"grey@" in line and line not in self.server.seen
                self.server.seen.add(line)
            elif line == b"\n":
                self.wfile.write(b"action=450 4.2.0 Greylisted\n\n" if defers else b"action=DUNNO\n\n")


class PostfixTest(WineCase):
    def postfix(self, **settings):
        postfix = Postfix(**settings)
        self.addCleanup(postfix.close)
        return postfix

    def test_a_relay_that_demands_starttls_needs_no_setting(self):
        postfix = self.postfix(smtpd_tls_security_level="encrypt")
        self.assertIn("mail: sent: 250", self.console(mail_to(postfix.port)).bpctl("alert", "--test").stdout)
        self.assertIn("with ESMTPS ", next(letters(postfix))["Received"])

    def test_a_login(self):
        certificate, key = make_certificate(self.wine.folder, "localhost")
        postfix = self.postfix(smtpd_tls_cert_file=certificate, smtpd_tls_key_file=key,
                               smtpd_relay_restrictions="permit_sasl_authenticated, reject")
        service = self.console(mail_to(postfix.port) | {"AlertMailRelay": f"localhost:{postfix.port}"})
        self.assertIn("got 554 5.7.1", service.bpctl("alert", "--test").stdout)
        service.bpctl("set", "AlertMailUser", LOGIN[0], "AlertMailPassword", LOGIN[1],
                      "AlertMailCaFile", windows_path(certificate)).check_returncode()
        self.assertIn("mail: sent: 250", service.bpctl("alert", "--test").stdout)
        self.assertIn("with ESMTPSA ", next(letters(postfix))["Received"])

    def test_a_greylisted_recipient_is_tried_again_and_the_other_is_not(self):
        policy = self.enterContext(socketserver.ThreadingTCPServer(("127.0.0.1", 0), Greylist))
        policy.seen, policy.daemon_threads = set(), True
        threading.Thread(target=policy.serve_forever, args=(0.05,), daemon=True).start()
        self.addCleanup(policy.shutdown)
        postfix = self.postfix(
            smtpd_recipient_restrictions=f"check_policy_service inet:127.0.0.1:{policy.server_address[1]}")
        self.volume().fill(95)
        service = self.console(ON_D | mail_to(postfix.port, "ops@mx.test,grey@mx.test"))
        wait_for(lambda: len(postfix.stored()) == 2, "the second try")
        self.assertEqual(sorted([name for name in (b"ops", b"grey") if b"R%c%s@" % (len(name) + 8, name) in data]
                                for data in map(Path.read_bytes, postfix.stored())), [[b"grey"], [b"ops"]])
        self.assert_becomes(lambda: service.values("fault"), [])
