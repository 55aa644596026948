"""Floods of each kind at real servers, while other senders write now and then."""

import contextlib
import smtplib
import subprocess
import time
from collections import namedtuple
from functools import partial

from harness.conda import conda_folder
from harness.connected import CONNECT, Haraka, run_script, serve, vb_objects
from harness.hook import Hook
from harness.postfix import LOGIN, Postfix, connect, through
from harness.servers import HOST
from harness.wine import wait_for, windows_path
from test_mail_servers import ServerCase

Mail = namedtuple("Mail", "ip sender login recipients", defaults=("", 1))
FAR = "198.51.100.9"  # 127.0.0.0/8 is never taken for one sender
MEDIUM, HIGH = 100, 400
NO_LIMITS = {"smtpd_client_event_limit_exceptions": "0.0.0.0/0"}
# Each flood gives its nth message, and the names that the admin is to be told.
FLOODS = {
    "three logins": (lambda n: Mail(f"127.0.2.{n % 3 + 1}", f"{n}@spam.test", f"user{n % 3}"), "user0 user1 user2"),
    "two spellings": (lambda n: Mail("127.0.2.1", f"{n}@spam.test", ("bob", "bob@corp.test")[n % 2]), "bob"),
    "changing envelopes": (lambda n: Mail(FAR, f"{n}@spam{n}.test"), FAR),
}


def outsider(n):
    return Mail(f"127.0.1.{n % 50 + 1}", f"user@other{n % 50}.test")


def by_smtp(port, log_in, mail, **options):
    """The reply's code."""
    with contextlib.closing(connect(port, source=mail.ip, **options)) as session:
        if mail.login:
            log_in(session, mail.login)
        try:
            session.sendmail(mail.sender, [f"to{n}@{HOST}" for n in range(mail.recipients)], "A: b\r\n\r\ntext\r\n")
        except smtplib.SMTPResponseException as refusal:
            return refusal.smtp_code
    time.sleep(0.01)
    return 250


def explains(service, wanted):
    told = " ".join(service.bpctl("explain").stdout.split())
    return all(words in told for words in wanted)


class FloodCase(ServerCase):
    def setUp(self):
        self.disk = self.volume(megabytes=400)
        subprocess.run(["ip", "address", "replace", FAR, "dev", "lo"], check=True)  # in the test's own network

    @contextlib.contextmanager
    def guarded(self, start, spool, scale=1):
        """With no history, outsiders are refused as soon as the queue is held against them."""
        marks = {"Normal": 50, "Medium": MEDIUM, "High": HIGH}
        settings = {f"SubmissionQueue{name}Threshold": mark * scale for name, mark in marks.items()}
        with Hook() as hook:
            settings |= {
                "Rules": "General",
                "SubmissionQueueDirectory": "D:\\" + "\\".join(spool.relative_to(self.disk.path).parts),
                "SubmissionQueueHistoryDepth": 0,
                "HeavySenderMinimum": 20,
                "AlertWebhookFile": windows_path(self.file("hook.txt", hook.url)),
            }
            service = start(settings)
            try:
                yield service, hook
            finally:
                service.kill()
                for file in spool.iterdir():
                    file.unlink()

    def postfix(self, main_cf=None, **console):
        """Gives what starts the service, the spool, and what sends one Mail."""
        postfix = self.closing(Postfix(self.disk.path, relay_domains=HOST, **NO_LIMITS, **main_cf or {}))
        milter, port = through("milter", postfix)

        def start(settings):
            service = self.console(settings | milter, **console)
            service.until("milter.listening", "true")
            return service

        return start, postfix.spool / "incoming", partial(by_smtp, port, lambda it, name: it.login(name, LOGIN[1]))

    def haraka(self, prepare=None):
        """Gives the same as `postfix`."""
        haraka = self.closing(Haraka(self.disk.path / "Haraka"))
        haraka.add_plugin()
        if prepare:
            prepare(haraka)
        haraka.start_under_wine(self.wine, conda_folder("node") / "node.exe")
        send = partial(by_smtp, 25, lambda it, name: it.docmd("XLOGIN", name))
        return partial(serve, self), haraka.folder / "queue", send

    def hmailserver(self):
        """Gives the same, but what it gives last sends a list of Mail. Only that of "news" is delivered."""
        # One host fires every event, since starting one takes longer than a flood allows.
        server = f"""{(CONNECT / "hmailserver/BackPressure.vbs").read_text()}
            {vb_objects()}
            Set files = CreateObject("Scripting.FileSystemObject")
            Set replies = files.CreateTextFile("D:\\log")
            Sub OnAcceptMessage(c, m)
                If BackPressureWraps(c, m) Then Exit Sub
            End Sub
            Sub Receive(ip, sender, login, recipients, id)
                standInC.IPAddress = ip : standInC.Username = login
                standInM.FromAddress = sender : standInM.Recipients.Count = recipients
                Result.Value = 0 : Result.Message = ""
                If BackPressureRefuses(standInC, standInM) Then replies.WriteLine 453 : Exit Sub
                standInM.Filename = "D:\\Queue\\{{" & id & "}}.eml"
                files.CreateTextFile(standInM.Filename).Close
                OnAcceptMessage standInC, standInM
                If login = "news" Then files.DeleteFile standInM.Filename
                replies.WriteLine 250
            End Sub\n"""

        def play(mails):
            events = "".join(
                f'Receive "{it.ip}", "{it.sender}", "{it.login}", {it.recipients}, "{time.monotonic_ns()}"\n'
                for it in mails
            )
            run_script(self.wine, self.wine.folder / "flood.vbs", f"{server}{events}replies.Close")
            return [int(code) for code in (self.disk.path / "log").read_text().split()]

        return partial(serve, self), self.disk.path / "Queue", play


class FloodTest(FloodCase):
    def assert_floods_are_stopped(self, start, spool, play):
        """`play` sends a list of Mail, and gives the replies' codes."""
        for kind, (flood, names) in FLOODS.items():
            with self.subTest(kind), self.guarded(start, spool) as (service, hook):
                mails = [outsider(n) if n % 10 == 0 else flood(n) for n in range(250)]
                codes = play(mails)
                self.assertEqual(set(codes[::10]), {250})
                if len(names.split()) == 1:
                    self.assertEqual({code // 100 for code in codes[-9:]}, {4}, codes)
                # A flood of seconds may be mail on its way out, so the last name can take a few more.
                wanted = [*(f'"{name}' for name in names.split()), "whose mail waits"]
                wait_for(lambda service=service, wanted=wanted: explains(service, wanted), f"{wanted}")
                self.assertEqual({code // 100 for code in play([flood(n) for n in range(9)])}, {4})
                self.assertIn(len(list(spool.iterdir())), range(MEDIUM, HIGH))
                hook.expect("made the queue about")
                self.assertNotIn("told apart", str(hook.alerts))
                # The flood is over, and its mail still waits.
                self.assertEqual(set(play([outsider(n) for n in range(10)])), {250})
                self.assertTrue(explains(service, wanted))
        with self.subTest("many recipients"), self.guarded(start, spool, scale=10) as (service, hook):
            codes = play([Mail("127.0.2.1", "a@spam.test", "carol", 100)] * 30 + [outsider(0)])
            hook.expect('"carol"')
            waiting = len(list(spool.iterdir()))
            self.assertLess(waiting, 10 * HIGH)
            # It is deferred only where the server keeps a file for each recipient, and so is short.
            self.assertEqual((codes[-2] // 100, codes[-1]), (4 if waiting > 31 else 2, 250))

    def test_postfix_through_the_milter(self):
        start, spool, send = self.postfix()
        self.assert_floods_are_stopped(start, spool, lambda mails: list(map(send, mails)))

    def test_a_refusal_outlasts_a_kill(self):
        state = self.wine.folder / "flood-state"
        state.mkdir()
        start, spool, send = self.postfix(state=windows_path(state))
        thief = Mail("127.0.2.1", "a@spam.test", "carol")

        with self.guarded(start, spool) as (service, _):
            self.assertTrue(any(send(thief) != 250 for _ in range(HIGH)))
            wait_for(lambda: any(b"\theavy\t" in it.read_bytes() for it in state.glob("waiting.txt")), "the save")
            service.kill()
            service.start().until("milter.listening", "true")
            service.until("level", "Medium")
            waiting = len(list(spool.iterdir()))
            self.assertEqual((send(thief), send(outsider(0))), (452, 250))
            self.assertEqual(len(list(spool.iterdir())), waiting + 1)

    def test_a_forger_that_moves_does_not_get_the_owner_refused(self):
        start, spool, send = self.postfix()
        owner = Mail("127.0.4.1", "ceo@partner.test")

        def owner_passes():
            others = set(spool.iterdir())
            self.assertEqual(send(owner), 250)
            for delivered in set(spool.iterdir()) - others:
                delivered.unlink()

        with self.guarded(start, spool):
            for _ in range(5):
                owner_passes()
            for address in ("127.0.3.1", "127.0.3.2", "127.0.3.3"):
                self.assertTrue(any(send(owner._replace(ip=address)) != 250 for _ in range(HIGH)))
                owner_passes()

    def test_haraka_on_node_for_windows(self):
        start, spool, send = self.haraka()
        self.assert_floods_are_stopped(start, spool, lambda mails: list(map(send, mails)))

    def test_the_hmailserver_script(self):
        self.assert_floods_are_stopped(*self.hmailserver())
