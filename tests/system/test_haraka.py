"""The shipped plug-in, in real Haraka."""
import smtplib
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from harness.connected import NO_RESOURCES, RECIPIENT, ScriptedService, Haraka, http_reply, send, serve
from harness.postfix import STRANGER, TRUSTED, connect
from harness.service import ON_D
from harness.wine import MB
from test_mail_servers import ServerCase, delay

AUTHENTICATED = "127.0.0.8"
REFUSED = (452, NO_RESOURCES)


class HarakaCase(ServerCase):
    def haraka(self, config=None):
        haraka = self.closing(Haraka(Path(tempfile.mkdtemp(dir=self.wine.folder))))
        haraka.add_plugin()
        haraka.configure(config or {})
        return haraka.start()


class WithTheServiceTest(HarakaCase):
    def test_it_refuses_strangers_then_all_and_passes_once_the_service_stops(self):
        haraka = self.haraka()
        service = serve(self, {"VersionBucketsHistoryDepth": 0, "TrustedServers": TRUSTED,
                               "AuthoritativeDomains": "own.test"})
        self.assertEqual(send(25)[0], 250)
        service.report(150)
        self.assertEqual([send(25), send(25, ""), send(25, "a&auth=1&b=@other.test")], [REFUSED] * 3)
        self.assertEqual([send(25, source=TRUSTED)[0], send(25, source=AUTHENTICATED)[0], send(25, "a@own.test")[0]],
                         [250] * 3)
        service.report(250)
        self.assertEqual(send(25, source=AUTHENTICATED), REFUSED)
        service.stop()
        self.assertEqual(send(25)[0], 250)
        self.assertEqual(len(haraka.stored()), 5)

    def test_a_delay_outlasts_harakas_usual_patience(self):
        haraka = self.haraka({"plugin_timeout": 2})
        serve(self, delay(6))
        began = time.monotonic()
        self.assertEqual(send(25)[0], 250)
        self.assertGreater(time.monotonic() - began, 5.9, haraka.output())

    def test_a_held_sender_is_refused_if_things_got_worse(self):
        self.haraka()
        service = serve(self, delay(8) | {"VersionBucketsHistoryDepth": 0})
        with ThreadPoolExecutor() as pool:
            held = pool.submit(send, 25)
            service.until("http.held", 1)
            service.report(250)
            self.assertEqual(held.result(), REFUSED)

    def test_a_message_that_would_fill_the_disk(self):
        self.volume(megabytes=20)
        self.haraka()
        serve(self, ON_D | {"WeighMessageSize": "true"})
        self.assertEqual([send(25, options=[f"SIZE={size * MB}"])[0] for size in (1, 19)], [250, 452])


class WithAScriptedServiceTest(HarakaCase):
    def test_a_strangers_text_stays_text_on_the_port_in_the_ini(self):
        self.haraka({"backpressure.ini": "port=15005"})
        service = self.closing(ScriptedService(15005))
        service.answers["/decide"] = http_reply(200, ScriptedService.REFUSAL)
        sender = "a&auth=1&hold=0#%41+@x.test"
        self.assertEqual(send(25, sender, ["SIZE=12&auth"]), REFUSED)
        self.assertEqual(service.questions,
                         [[("ip", STRANGER), ("from", sender), ("auth", "0"), ("size", "12"), ("hold", "1"),
                           ("reports", "1")]])

    def test_only_a_queued_message_is_reported_and_its_250_does_not_wait(self):
        haraka, service = self.haraka(), self.closing(ScriptedService())
        service.answers["/decide"] = http_reply(200, "accept\n")
        with connect(25) as session:
            with self.assertRaises(smtplib.SMTPRecipientsRefused):
                session.sendmail("payroll@x.test", "a@elsewhere.test", "text")
            session.sendmail("a@x.test", [RECIPIENT, "a@elsewhere.test", f"b{RECIPIENT}"], "A: b\r\n\r\ntext\r\n")
            self.assertNotIn("not counted", haraka.output())
        report = [("ip", STRANGER), ("from", "a@x.test"), ("auth", "0"), ("recipients", "2"), ("size", "17"),
                  ("files", "")]
        self.assert_becomes(lambda: service.reports, [report])
        self.assert_becomes(lambda: "the message is not counted" in haraka.output(), True)

    def test_mail_passes_after_any_error(self):
        self.haraka()
        service = self.closing(ScriptedService())
        for answer in (http_reply(500, ScriptedService.REFUSAL), http_reply(200, ScriptedService.REFUSAL)[:-3],
                       http_reply(200, "<html>"), b"nonsense\r\n\r\n", b"", None):
            with self.subTest(answer):
                service.answers["/decide"] = answer
                self.assertEqual(send(25)[0], 250)
                self.assertTrue(service.questions.pop())

    def test_it_gives_up_before_haraka_would_answer_450(self):
        haraka = self.haraka({"backpressure.timeout": 10})
        self.closing(ScriptedService()).answers["/health"] = http_reply(200, "")
        self.assertEqual(send(25)[0], 250)
        self.assertIn("no answer within config/backpressure.timeout", haraka.output())
