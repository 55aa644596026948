"""A sender floods a Postfix whose spool is a small real volume."""
import random
import time

from harness.case import WineCase
from harness.flood import Flood, take_stored
from harness.postfix import Postfix, through
from harness.service import ON_D, disk_thresholds
from harness.wine import MB, wait_for

# 25 MB for a volume of 20 MB, whose High leaves 2.5 s of this rate.
COUNT, RATE = 250, 5_000_000


class FloodTest(WineCase):
    def start_postfix(self, megabytes=20):
        self.disk = self.volume(megabytes=megabytes)
        self.postfix = Postfix(self.disk.path / "Queue")
        self.addCleanup(self.postfix.close)

    def flood(self, port, count=COUNT, **options):
        flood = Flood(port, count, RATE, **options)
        self.addCleanup(flood.stop)
        return flood

    def test_without_us_the_volume_fills(self):
        self.start_postfix()
        flood = self.flood(self.postfix.port)
        wait_for(lambda: "451 4.3.0 Error: queue file write error" in flood.replies, "a failed write")
        self.assertLess(self.disk.free(), MB)

    def absorb(self, way, tls):
        self.start_postfix()
        settings, port = through(way, self.postfix)
        self.console(ON_D | disk_thresholds(20, 30, 40) | settings)
        flood = self.flood(port, tls=tls)
        stored = set()
        while len(flood.acknowledged) < COUNT:
            flood.replies.clear()
            wait_for(lambda: flood.replies or len(flood.acknowledged) == COUNT, "a refusal")
            # Long enough to fill the volume, if any sender were still getting in.
            time.sleep(0 if stored else self.disk.free() / RATE)
            self.assertGreater(self.disk.free(), 2 * MB)
            self.assertLessEqual({reply[1:] for reply in flood.replies},
                                 {f"{code} 4.3.1 Insufficient system resources" for code in (52, 21)})
            before = len(flood.acknowledged)
            stored |= take_stored(self.postfix)
            wait_for(lambda: len(flood.acknowledged) >= min(before + 10, COUNT), "mail to flow again")
        self.assertEqual(stored | take_stored(self.postfix), set(range(COUNT)))
        self.assertNotIn("No space left", self.postfix.log())

    def test_the_milter(self):
        self.absorb("milter", tls=False)

    def test_the_milter_over_tls(self):
        self.absorb("milter", tls=True)

    def test_the_gate(self):
        self.absorb("Proxy", tls=False)

    def test_the_gate_over_tls(self):
        self.absorb("Proxy", tls=True)

    def test_no_acknowledged_message_is_lost_to_a_kill(self):
        self.start_postfix(200)
        ways = [through(way, self.postfix) for way in ("milter", "Proxy")]
        service = self.console(ways[0][0] | ways[1][0])
        pauses = random.Random(1)
        for port, tls in ((ways[0][1], False), (ways[1][1], False), (ways[1][1], True)):
            flood = self.flood(port, 100000, tls=tls)
            flood.pause = 0.01
            for _ in range(10):
                before = len(flood.acknowledged)
                wait_for(lambda: len(flood.acknowledged) > before, "mail to flow")
                time.sleep(pauses.random() / 20)
                service.kill()
                service.start()
            flood.stop()
            self.assertEqual(flood.acknowledged - take_stored(self.postfix), set())
            self.assertEqual([reply for reply in flood.replies if reply[0] != "4"], [])
