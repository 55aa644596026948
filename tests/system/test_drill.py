"""bpctl drill against a real Postfix, and against servers that are wired wrongly."""
import json
import socket
import threading

from harness.case import WineCase
from harness.postfix import Postfix, connect, free_port, gate_settings, through
from harness.service import ON_D

REFUSAL = "452 4.3.1 Insufficient system resources"


class ScriptedServer:
    """Serves one session. `replies` gives a verb's reply, or a function of the sender that does."""

    def __init__(self, greeting="220-mock\r\n220 ready", **replies):
        self.heard, self.sender = [], None
        self.listener = socket.create_server(("127.0.0.1", 0))
        self.listener.settimeout(60)
        self.port = self.listener.getsockname()[1]
        self.thread = threading.Thread(target=self._serve, args=(greeting, {"DATA": "354 go on"} | replies),
                                       daemon=True)
        self.thread.start()

    def _serve(self, greeting, replies):
        with self.listener, self.listener.accept()[0] as client, client.makefile("rb") as lines:
            client.sendall(greeting.encode() + b"\r\n")
            for line in map(bytes.decode, lines):
                self.heard.append(verb := line[:4])
                if verb == "MAIL":
                    self.sender = line.split("<")[1].split(">")[0]
                reply = replies.get(verb, "250 ok")
                if (reply := reply(self.sender) if callable(reply) else reply) is None:
                    return
                client.sendall(reply.encode() + b"\r\n")

    def verbs(self):
        self.thread.join(30)
        return self.heard


class DrillCase(WineCase):
    def start(self, settings=None):
        self.volume()
        self.service = self.console(ON_D | (settings or {}))

    def drill(self, port, *words):
        done = self.service.bpctl("drill", "--smtp", f"127.0.0.1:{port}", "--json", *words)
        told = json.loads(done.stdout)
        self.assertEqual((done.returncode, told["guarded"]), (0, True) if told["result"] == "guarded" else (1, False))
        return told


class RealPostfix(DrillCase):
    def wire(self, way, **settings):
        self.postfix = Postfix()
        self.addCleanup(self.postfix.close)
        front_end, self.port = through(way, self.postfix)
        self.start(front_end | settings)

    def proves(self, name):
        told = self.drill(self.port)
        self.assertEqual((told["result"], told["front_end"], told["stage"], told["reply"]),
                         ("guarded", name, "MAIL", REFUSAL))
        self.assertRegex(self.service.bpctl("status").stdout,
                         "messages (accepted|passed on) 0, (would have been )?delayed 0, (would have been )?refused 0")
        with connect(self.port) as client:
            self.assertEqual(client.mail(told["sender"])[0], 250)

        bare = self.drill(self.postfix.port, "--to", "b@mx.test")
        self.assertEqual((bare["result"], bare["reply"][:3]), ("never_asked", "354"))
        self.assertIn(f"The {name} is listening, but", bare["causes"][0])
        self.assertNotEqual(bare["sender"], told["sender"])
        self.assertEqual(self.postfix.stored(), [])

    def test_the_milter_while_nothing_is_enforced(self):
        self.wire("milter", EnforceDecisions="false")
        self.proves("milter")
        self.assertEqual(self.service.bpctl("drill", "--smtp", f"localhost:{self.port}").stdout.splitlines(), [
            f"localhost:{self.port} is guarded.",
            f"The milter front end refused the drill's sender. The reply to MAIL was: {REFUSAL}",
            "Watching only: EnforceDecisions is false, so no real mail is delayed or refused yet."])

    def test_a_port_that_demands_starttls(self):
        postfix = Postfix(smtpd_tls_security_level="encrypt")
        self.addCleanup(postfix.close)
        self.start(through("milter", postfix)[0])
        self.assertEqual(self.drill(postfix.filtered_port)["result"], "guarded")

    def test_the_gate_during_an_override(self):
        self.wire("Proxy")
        self.service.bpctl("override", "--for", "10m")
        self.proves("gate")
        self.assertTrue(self.drill(self.port)["override"])


class Mocks(DrillCase):
    def asking(self, when_refused):
        """A connector on the pipe, which knows only the sender's domain."""
        def reply(sender):
            done = self.service.bpctl("decide", "internet", "--domain", sender.split("@")[1])
            return when_refused if done.returncode == 1 else "250 not refused"
        return reply

    def test_each_wiring_is_told_apart(self):
        self.start()
        to = ("--to", "b@mx.test")
        for replies, words, result, cause, heard in (
                ({"DATA": self.asking("453 busy")}, to, "guarded", None, "EHLO MAIL RCPT DATA QUIT"),
                ({"DATA": self.asking("453 busy")}, (), "never_asked", "needs --to", "EHLO MAIL QUIT"),
                ({"MAIL": self.asking("250 ok"), "RCPT": REFUSAL}, to, "guarded", None, "EHLO MAIL RCPT QUIT"),
                ({"MAIL": self.asking("250 ok")}, to, "ignored", "ignores the answer", "EHLO MAIL RCPT DATA"),
                ({"MAIL": self.asking("250 ok"), "RCPT": "450 greylisted"}, to, "other_refusal", "of its own",
                 "EHLO MAIL RCPT QUIT"),
                ({"MAIL": self.asking("554 no")}, (), "bounced", "would bounce", "EHLO MAIL QUIT"),
                ({"MAIL": REFUSAL}, (), "other_refusal", "without asking", "EHLO MAIL QUIT"),
                ({"MAIL": "530 STARTTLS first"}, (), "other_refusal", "TLS", "EHLO MAIL QUIT"),
                ({"EHLO": "502 what"}, to, "never_asked", "No front end is listening", "EHLO HELO MAIL RCPT DATA"),
                ({"MAIL": None}, (), "no_answer", "is running", "EHLO MAIL"),
                ({"greeting": "* OK IMAP"}, (), "no_answer", "speaks SMTP", "")):
            with self.subTest(result=result, heard=heard):
                server = ScriptedServer(**replies)
                told = self.drill(server.port, *words)
                self.assertEqual((told["result"], server.verbs()), (result, heard.split()))
                if cause:
                    self.assertIn(cause, " ".join(told["causes"]))
        self.assertIn("cannot connect", self.drill(free_port())["error"])

    def test_a_chosen_domain_is_not_refused_to_others(self):
        self.start()
        server = ScriptedServer(MAIL=self.asking(REFUSAL))
        told = self.drill(server.port, "--domain", "partner.test")
        self.assertRegex(told["sender"], "^drill-[0-9a-f]{16}@partner.test$")
        self.assertEqual(told["reply"], "250 not refused")

    def test_a_fault_of_the_service_is_given_as_a_cause(self):
        self.start(gate_settings(port := free_port(), free_port()))
        self.service.until("health", "CRITICAL")
        told = self.drill(port)
        self.assertEqual((told["result"], told["stage"]), ("other_refusal", "greeting"))
        self.assertIn("SmtpGateBackend", " ".join(told["causes"]))

    def test_a_silent_server_is_given_up(self):
        self.start()
        with socket.create_server(("127.0.0.1", 0)) as silent:
            done = self.service.bpctl("drill", "--smtp", f"127.0.0.1:{silent.getsockname()[1]}")
        self.assertEqual(done.returncode, 1)
        self.assertRegex(done.stdout, "At the greeting, no reply came in time")

    def test_misuse(self):
        self.start()
        smtp = ("--smtp", f"127.0.0.1:{free_port()}")
        for words in (("--smtp", "a b"), ("127.0.0.1:0",), (*smtp, "--to", "a@b.test>\r\nDATA"), (*smtp, "--to", "a"),
                      (*smtp, "--domain", "a b")):
            with self.subTest(words):
                self.assertEqual(self.service.bpctl("drill", *words).returncode, 2)
