"""Two thieves and a newsletter send in step at real servers, which report the file of each message."""

import re
import subprocess
import time

from harness.postfix import ENV, TOOLS, free_port
from harness.wine import wait_for
from test_heavy_sender import HIGH, FloodCase, Mail

LOGINS = ("user0", "user1", "news")
ROUNDS = 180
# Haraka's own queue, which tries the thieves' mail again every 3 s, and so renames its files.
OUTBOUND = """
    exports.hook_queue = function (next, { transaction }) {
        this.haraka_require('outbound').send_trans_email(transaction, next)
    }
    exports.hook_get_mx = (next, { todo }) =>
        todo.mail_from.user === 'news' ? next(OK, { exchange: '127.0.0.1', port: %d }) : next(DENYSOFT, 'later')"""


class FollowedTest(FloodCase):
    def assert_only_the_thieves_are_stopped(self, start, spool, play):
        with self.guarded(start, spool) as (service, hook):
            codes = play([Mail("127.0.2.1", f"{login}@corp.test", login) for login in LOGINS] * ROUNDS)
            self.assertEqual(set(codes[2::3]), {250})
            self.assertEqual([code // 100 for code in codes[-3:]], [4, 4, 2])
            stuck = {login: codes[n::3].count(250) for n, login in enumerate(LOGINS[:2])}
            self.assertLess(sum(stuck.values()), HIGH)
            wait_for(lambda: len(list(spool.iterdir())) == sum(stuck.values()), "the newsletter to leave")

            def told():
                text = " ".join(service.bpctl("explain").stdout.split())
                return {who: int(count) for who, count in re.findall(r'"(\w+)" made the queue about (\d+)', text)}

            self.assert_becomes(told, stuck)
            hook.expect("made the queue about")
            self.assertNotRegex(str(hook.alerts), "news\\b|not known which")

    @staticmethod
    def paced(send):
        def play(mails):
            return [(send(mail), time.sleep(0.02))[0] for mail in mails]

        return play

    def test_the_hmailserver_script(self):
        self.assert_only_the_thieves_are_stopped(*self.hmailserver())

    def test_postfix_through_the_milter(self):
        start, spool, send = self.postfix()

        def send_and_deliver(mail):
            before = set(spool.iterdir())
            code = send(mail)
            for file in set(spool.iterdir()) - before if mail.login == "news" else ():
                file.unlink()
            return code

        self.assert_only_the_thieves_are_stopped(start, spool, self.paced(send_and_deliver))

    def test_haraka_on_node_for_windows(self):
        port = free_port()
        sink = subprocess.Popen([TOOLS / "usr/sbin/smtp-sink", "-u", "mail", f"127.0.0.1:{port}", "50"], env=ENV)
        self.addCleanup(sink.wait)
        self.addCleanup(sink.kill)

        def prepare(haraka):
            haraka.configure({"outbound.ini": "temp_fail_intervals=3s*200\nlocal_mx_ok=true"})
            with open(haraka.folder / "plugins/site.js", "a") as site:
                site.write(OUTBOUND % port)

        start, spool, send = self.haraka(prepare)
        self.assert_only_the_thieves_are_stopped(start, spool, self.paced(send))
