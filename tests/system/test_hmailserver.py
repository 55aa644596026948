"""The shipped hMailServer scripts, under Wine's script host."""
from harness.connected import CONNECT, NO_RESOURCES, ScriptedService, fire_event, http_reply, serve
from test_mail_servers import ServerCase, delay

SCRIPTS = {language: (CONNECT / f"hmailserver/BackPressure.{language}").read_text() for language in ("vbs", "js")}
HANDLERS = {"vbs": "Option Explicit\nSub OnSMTPData(oClient, oMessage)\n%s\nBackPressureCheck oClient, oMessage\nEnd Sub",
            "js": "function OnSMTPData(oClient, oMessage) {\n%s\nBackPressureCheck(oClient, oMessage);\n}\n"}
ACCEPT_HANDLERS = {
    "vbs": "Option Explicit\nSub OnAcceptMessage(c, m)\n"
           "If BackPressureWraps(c, m) Then Exit Sub\n%s\nExit Sub\nEnd Sub\n",
    "js": "function OnAcceptMessage(c, m) {\nif (BackPressureWraps(c, m)) return;\n%s\nreturn;\n}\n"}
PASSED, REFUSED = (0, ""), (3, NO_RESOURCES.decode())


class ScriptCase(ServerCase):
    language = "vbs"

    def fire(self, before="", **event):
        handlers = HANDLERS[self.language] % before + SCRIPTS[self.language]
        return fire_event(self.wine, handlers, language=self.language, **event)

    def accept(self, own_code="", **event):
        handlers = ACCEPT_HANDLERS[self.language] % own_code + SCRIPTS[self.language]
        return fire_event(self.wine, handlers, language=self.language, event="OnAcceptMessage", **event)


class WithTheServiceTest(ScriptCase):
    def test_only_an_accepted_message_counts(self):
        service = serve(self, {})
        self.assertEqual([self.fire(), self.fire(), self.accept()], [PASSED] * 3)
        self.assert_becomes(lambda: [service.json("senders")[it] for it in ("messages", "bytes")], [1, 40960])

    def test_it_refuses_strangers_then_all_and_passes_once_the_service_stops(self):
        service = serve(self, {"VersionBucketsHistoryDepth": 0, "TrustedServers": "192.0.2.7",
                               "AuthoritativeDomains": "own.test"})
        self.assertEqual(self.fire(), PASSED)
        service.report(150)
        self.assertEqual([self.fire(), self.fire(sender=""), self.fire(sender="a&auth=1&b=\0é@other.test")], [REFUSED] * 3)
        self.assertEqual([self.fire(username="alice"), self.fire(ip="192.0.2.7"), self.fire(sender="a@own.test")],
                         [PASSED] * 3)
        service.report(250)
        self.assertEqual(self.fire(username="alice"), REFUSED)
        service.stop()
        self.assertEqual(self.fire(), PASSED)

    def test_a_delay_passes(self):
        serve(self, delay(59))
        self.assertEqual(self.fire(), PASSED)


class WithAScriptedServiceTest(ScriptCase):
    def setUp(self):
        self.service = self.closing(ScriptedService())
        self.service.answers["/decide"] = http_reply(200, ScriptedService.REFUSAL)

    def question(self, **event):
        self.assertEqual(self.fire(**event), REFUSED)
        return self.service.questions.pop()

    def test_a_strangers_text_stays_text_and_it_never_asks_to_be_held(self):
        sender = '"a b"&auth=1&hold=1#%41+@x.test'
        for given, asked in ((sender, sender), ("éÿ\r\n\0@x.test", "?????@x.test"), ("a" * 257, ""), ("", "<>")):
            self.assertEqual(self.question(ip="2001:db8::1", sender=given),
                             [("ip", "2001:db8::1"), ("from", asked), ("reports", "1")])

    def test_an_unfinished_login_does_not_count_where_the_server_can_tell(self):
        logins = [self.question(username="alice", authenticated=known)[3:-1] for known in (None, True, False)]
        self.assertEqual(logins,
                         [[("login", "alice"), ("verified", "0")], [("login", "alice"), ("verified", "1")], []])

    def test_the_admins_handler_runs_once_and_what_it_rejects_is_not_reported(self):
        self.assertEqual(self.accept('Result.Value = 2\nResult.Message = Result.Message + "No"'), (2, "No"))
        self.assertEqual(self.service.reports, [])

    def test_a_message_is_reported_and_passes_though_the_service_hangs(self):
        self.assertEqual(self.accept(), PASSED)
        self.assertEqual(self.service.reports,
                         [[("ip", "192.0.2.9"), ("from", "a@other.test"), ("recipients", "3"), ("size", "40960"),
                           ("files", "{0A1B2C3D-1111-2222-3333-444455556666}.eml")]])

    def test_the_admins_own_verdict_stands(self):
        self.assertEqual(self.fire('Result.Value = 2\nResult.Message = "Go away"'), (2, "Go away"))

    def test_mail_passes_after_any_error(self):
        for answer in (http_reply(500, ScriptedService.REFUSAL), http_reply(200, ""), http_reply(200, "<html>"), b"", None):
            with self.subTest(answer):
                self.service.answers["/decide"] = answer
                self.assertEqual(self.fire(), PASSED)
                self.assertTrue(self.service.questions.pop())


class JScriptTest(WithAScriptedServiceTest):
    language = "js"
