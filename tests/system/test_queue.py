"""Whose mail waits: bpctl queue, the alert, and the PowerShell commands."""
import json
import shutil

from harness.cleaning import put
from harness.connected import CONNECT, Haraka, send
from harness.hook import Hook
from harness.postfix import connect
from harness.powershell import run_powershell, skip_without_powershell
from harness.queue_files import hmailserver_file
from harness.service import config_text
from harness.wine import BIN, ROOT, TEST_BIN, wait_for, windows_path
from test_mail_servers import ServerCase

THIEF, OTHER = "203.0.113.7", "192.0.2.1"


def counts(rows):
    return [(row["name"], row["messages"]) for row in rows]


class QueueTest(ServerCase):
    def setUp(self):
        self.disk = self.volume().path
        self.settings = {"Rules": "General", "MailServer": "hMailServer", "SubmissionQueueDirectory": r"D:\Data"}

    def queue(self, *words):
        config = self.file("queue.config", config_text(self.settings))
        return self.bpctl("queue", "--config", windows_path(config), *words)

    def put(self, number, address, days=0, **more):
        return put(self.disk / f"Data/{{{number:04}}}.eml", days=days, content=hmailserver_file(address, **more))

    def test_real_harakas_mail_is_listed_and_its_own_command_removes_it(self):
        haraka = self.closing(Haraka(self.disk / "Haraka"))
        haraka.configure({"outbound.ini": "", "plugins": "site\nstatus"})
        (haraka.folder / "plugins/site.js").write_text("""
            exports.hook_lookup_rdns = (next) => next(OK, 'client.test')
            exports.hook_mail = (next, connection) => { connection.relaying = true; next(OK) }
            exports.hook_send_email = (next) => next(DELAY, 3600) // so that nothing is ever sent""")
        haraka.start()
        self.settings |= {"MailServer": "Haraka", "SubmissionQueueDirectory": r"D:\Haraka\queue"}
        for sender in ("Eve@a.test", "eve@a.test", ""):
            self.assertEqual(send(25, sender, source="127.0.0.8")[0], 250)
        with connect(25, source="127.0.0.9") as session:
            session.sendmail("bob@b.test", [f"u{n}@far.test" for n in range(90)], "From: eve@a.test\r\n\r\ntext")
        size = sum(file.stat().st_size for file in (haraka.folder / "queue").iterdir())
        put(haraka.folder / "queue/.1767225600000_half_written")
        report = json.loads(self.queue("--json").stdout)
        self.assertEqual((report["messages"], report["bytes"], report["unread"]), (4, size, 0))
        self.assertEqual(counts(report["envelope_senders"]), [("eve@a.test", 2), ("<>", 1), ("bob@b.test", 1)])
        self.assertEqual(counts(report["addresses"]), [("127.0.0.8", 3), ("127.0.0.9", 1)])
        self.assertIn("STATUS QUEUE DISCARD FILE", self.queue().stdout)
        with connect(25) as session:
            for file in json.loads(self.queue("--from", "@A.test", "--json").stdout)["files"]:
                self.assertEqual(session.docmd(f"STATUS QUEUE DISCARD {file}")[0], 211)
        left = json.loads(self.queue("--json").stdout)
        self.assertEqual(counts(left["envelope_senders"]), [("<>", 1), ("bob@b.test", 1)])

    def test_hmailservers_clients_are_listed_and_what_is_unread_is_said(self):
        for number in range(3):
            self.put(number, THIEF, days=number, headers=f"X-AuthUser: boss\r\nX-Long: {'a' * 9000}\r\n")
        self.put(3, OTHER, protocol="ESMTP")
        put(self.disk / "Data/bounce.eml", content=b"Subject: back\r\n\r\n" + hmailserver_file(OTHER))
        put(self.disk / "Data/a.test/anna/1.eml", content=hmailserver_file(OTHER))
        with self.wine.hold(TEST_BIN / "winapi.exe", "lock", windows_path(self.put(4, OTHER))):
            done = self.queue()
        self.assertRegex(done.stdout, r"^5 messages wait in D:\\Data: .* the oldest for 2 d")
        self.assertRegex(done.stdout, rf"3 +60% +3 .* 2 d.* {THIEF}\s+1 +20% +0 .* {OTHER}\s+No client is named in 1 ")
        self.assertIn("1 of the 6 files could not be read", done.stderr)
        one = self.queue("--from", THIEF).stdout
        self.assertEqual(sorted(one.split()[:4]), ["3", "{0000}.eml", "{0001}.eml", "{0002}.eml"])
        self.assertIn(f'Remove-BackPressureQueuedMail "{THIEF}"', one)

    def test_what_cannot_be_told_is_never_an_empty_queue(self):
        for server, words, code, message in (("hMailServer", (), 1, r"cannot read the queue in D:\Data"),
                                             ("hMailServer", ("--from", "a@b.test"), 1, "no envelope sender"),
                                             ("hMailServer", ("--from", "alice"), 2, "--from takes"),
                                             ("MDaemon", (), 1, "(MDaemon) is not read"),
                                             ("Exchange", ("--from", "A@b.test"), 1, "FromAddress -eq 'a@b.test'")):
            self.settings["MailServer"] = server
            done = self.queue(*words)
            self.assertEqual((done.returncode, done.stdout), (code, ""))
            self.assertIn(message, done.stderr)

    def test_the_alert_names_a_late_flood_from_a_sample(self):
        for number in range(3000):
            self.put(number, OTHER if number < 300 else THIEF, days=1)
        hook = self.enterContext(Hook())
        service = self.console(self.settings | {"AlertWebhookFile": windows_path(self.file("hook.txt", hook.url))})
        named = f'"{THIEF}" sent 900 of the 1,000 messages in a sample'
        self.assert_becomes(lambda: named in service.bpctl("explain").stdout, True)
        self.assertIn("its application log", service.bpctl("explain").stdout)
        self.assert_becomes(
            lambda: any("900 of the 1,000" in it.body and "bpctl queue" in it.body for it in hook.requests), True)

    def test_the_sample_is_taken_again_once_the_mail_is_removed(self):
        files = [self.put(number, OTHER if number < 300 else THIEF, days=1) for number in range(900)]
        service = self.console(self.settings | {"SubmissionQueueNormalThreshold": 50,
                                                "SubmissionQueueMediumThreshold": 100})
        wait_for(lambda: THIEF in service.bpctl("explain").stdout, "the sample")
        with self.wine.paused():
            for file in files[300:]:
                file.unlink()
        wait_for(lambda: f'"{OTHER}" sent 300 of the 300' in service.bpctl("explain").stdout, "a new sample")

    def test_a_service_that_may_not_read_gives_the_command(self):
        files = [put(self.disk / f"Data/{number}.eml", days=1) for number in range(40)]
        with self.wine.hold(TEST_BIN / "winapi.exe", "lock", windows_path(files[20])):
            service = self.console(self.settings)
            self.assert_becomes(lambda: "cannot read the queue's files" in service.bpctl("explain").stdout, True)
        self.assertIn("bpctl queue", service.bpctl("explain").stdout)

    def test_powershell_copies_and_then_has_hmailserver_remove(self):
        skip_without_powershell()
        # PowerShell under Wine does not see an added drive.
        self.disk = self.wine.folder / "powershell"
        self.settings["SubmissionQueueDirectory"] = windows_path(self.disk / "Data")
        home = self.disk / "BackPressure"
        shutil.copytree(CONNECT / "powershell", home / "connect/powershell")
        shutil.copy(BIN / "bpctl.exe", home)
        (home / "EdgeTransport.exe.config").write_text(config_text(self.settings))
        senders = ["eve@a.test", "EVE@a.test", "eve@a.test", "eve@a.test", "eve@a.test", "steve@a.test", "", "x@a.test"]
        files = [self.put(number, THIEF if number > 6 else OTHER) for number in range(8)]
        files[4].unlink()
        # A file that is open for deleting can be opened only by a reader that would not hinder that.
        self.enterContext(self.wine.hold(TEST_BIN / "winapi.exe", "deleting", windows_path(files[0])))
        listed, wrong, unlisted, tried, untouched, removed, error, others, left = run_powershell(self.wine, r"""
            . $standIn
            Import-Module $root\BackPressure\connect\powershell\BackPressure
            (0..7).ForEach{ $hMail.Rows.Add(@{ Id = $_; From = $senders[$_]; File = "$root\Data\{000$_}.eml" }) }
            function Login($name, $word) { [pscredential]::new($name, (ConvertTo-SecureString $word -AsPlainText)) }
            $as = @{ Credential = Login Administrator right; CopyTo = "$root\Kept"; Confirm = $false }

            , @(Get-BackPressureQueue | ForEach-Object { $_.Name, $_.Messages, ($_.Oldest -is [timespan]) })
            foreach ($login in (Login Administrator wrong), (Login anna right)) {
                try { Remove-BackPressureQueuedMail eve@a.test -CopyTo $root\Kept -Credential $login } catch { "$_" }
            }
            , @((Remove-BackPressureQueuedMail eve@a.test @as -WhatIf).Id)
            , @($hMail.Rows.Count, (Test-Path $root\Kept))

            $hMail.OnList = { $hMail.Rows.Where{ $_.Id -eq 2 }[0].Locked = $true }
            $hMail.Rows[3].DatabaseFails = $true
            , @((Remove-BackPressureQueuedMail eve@a.test @as -ErrorAction SilentlyContinue -ErrorVariable bad).State)
            $bad[-1].FullyQualifiedErrorId
            , @(foreach ($who in '<>', $thief) { (Remove-BackPressureQueuedMail $who @as).Id })
            , @($hMail.Rows.Id)""", standIn=windows_path(ROOT / "tests/system/harness/hmailserver_com.ps1"),
            root=windows_path(self.disk), senders=senders, thief=THIEF)
        self.assertEqual(listed, [OTHER, 6, True, THIEF, 1, True])
        self.assertIn("did not accept", wrong)
        self.assertIn("did not list", unlisted)
        self.assertEqual((tried, untouched), ([0, 1, 2, 3, 4], [8, False]))
        self.assertEqual(removed, ["Removed", "Removed", "Delivering", "Waiting", "Waiting"])
        self.assertEqual((error, others, left), ("NotCopied,Remove-BackPressureQueuedMail", [6, 7], [2, 3, 4, 5]))
        for number in (0, 1, 6, 7):
            [copy] = (self.disk / "Kept").glob(f"*/{files[number].name}")
            self.assertEqual(copy.read_bytes(), hmailserver_file(THIEF if number > 6 else OTHER))
            self.assertEqual(json.loads(copy.with_suffix(".eml.json").read_text())["From"], senders[number] or "<>")
