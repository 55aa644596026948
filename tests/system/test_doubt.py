"""Two logins that send in step at real servers, while half of the mail is delivered and no file is reported."""

import itertools
import re
import threading
import time
from concurrent.futures import ThreadPoolExecutor

from test_heavy_sender import FloodCase, Mail, explains

LOGINS = ("user0", "user1")
LONGEST_DELAY_S = 55
UNFINISHED = re.compile(r"\..*|\d+\.\d+")  # as Haraka and Postfix name a file while they write it


def deliver_half(spool, over):
    seen, listed = set(), set()
    while not over.wait(0.2):
        earlier, listed = listed, {it for it in spool.iterdir() if not UNFINISHED.fullmatch(it.name)}
        for file in sorted(earlier - seen):
            seen.add(file)
            if len(seen) % 2:
                file.unlink(missing_ok=True)


class DoubtTest(FloodCase):
    def assert_they_wait_until_named(self, start, spool, send):
        over, began = threading.Event(), time.monotonic()

        def flood(login):
            """How long each accepted message took, and whether its refusal came with its name."""
            waits = []
            for n in itertools.count():
                sent_at = time.monotonic()
                if over.is_set() or sent_at > began + 360:
                    return waits, None
                if send(Mail("127.0.2.1", f"{n}@spam.test", login), timeout=70) != 250:
                    return waits, explains(service, [f'"{login}"'])
                waits.append(time.monotonic() - sent_at)
                time.sleep(-time.monotonic() % 0.08)

        with self.guarded(start, spool, scale=2) as (service, _), ThreadPoolExecutor(3) as pool:
            delivery = pool.submit(deliver_half, spool, over)
            try:
                results = list(pool.map(flood, LOGINS))
            finally:
                over.set()
            delivery.result()
        self.assertEqual([was_named for _, was_named in results], [True, True])
        # A turn came, and ended a hold.
        self.assertTrue(any(5 < wait < LONGEST_DELAY_S - 1 for waits, _ in results for wait in waits))

    def test_postfix_through_the_milter(self):
        self.assert_they_wait_until_named(*self.postfix({"milter_end_of_data_macros": ""}))

    def test_haraka_on_node_for_windows(self):
        self.assert_they_wait_until_named(*self.haraka())
