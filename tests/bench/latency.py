"""How soon a full disk refuses mail, and how quickly the pipe answers."""
import random
import statistics
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

from harness.service import disk_thresholds
from harness.wine import TEST_BIN, Volume

from rig import baseline, round_trips, service, verdict


def _crossings(wine, letter, rest, count):
    """Takes a disk from `rest` percent over Medium, at random moments. Gives pairs of milliseconds:
    to `decide` refusing, and to the fixed poll noticing."""
    moments, pairs = random.Random(letter), []
    with (closing(Volume(wine, letter, 10)) as disk, ThreadPoolExecutor(1) as listener,
          service(wine, {"QueueDatabasePath": f"{letter}:", **disk_thresholds(79, 80, 90)}) as ours,
          baseline(wine, "poll", f"{letter}:\\", 80) as poll):
        disk.leave_free(int(disk.size * (1 - rest / 100)))
        for _ in range(count):
            ours.until("DatabaseDisk.free", disk.free())
            time.sleep(moments.uniform(2, 4))
            noticed = listener.submit(lambda: poll.stdout.readline() and time.monotonic())
            disk.fill(81)
            began = time.monotonic()
            while ours.ask("decide source=internet")["action"] != "reject":
                time.sleep(0.002)
            pairs.append((1000 * (time.monotonic() - began), 1000 * (noticed.result() - began)))
            disk.leave_free(int(disk.size * (1 - rest / 100)))
            poll.stdout.readline()
    return pairs


def reaction(wine):
    with ThreadPoolExecutor(8) as pool:
        runs = [pool.submit(_crossings, wine, letter, 78.1 if letter < "K" else 10, 15) for letter in "EFGHIJKL"]
    ours, poll = zip(*(pair for run in runs[:6] for pair in run.result()))
    for name, rank in (("median", 49), ("95th percentile", 94)):
        a, b = (statistics.quantiles(times, n=100)[rank] for times in (ours, poll))
        print(f"from 1.9 points, {name} of {len(ours)}: {a:.0f} ms, fixed poll {b:.0f} ms, "
              f"{b / a:.1f} times sooner: {verdict(b >= 10 * a)}")
    ours, poll = zip(*(pair for run in runs[6:] for pair in run.result()))
    print(f"from 70 points, worst of {len(ours)}: {max(ours):.0f} ms, fixed poll {max(poll):.0f} ms: "
          f"{verdict(max(ours) <= 2000)}")


def decide(wine):
    with service(wine, {}) as ours, baseline(wine, "echo", "echo"):
        for others, most in ((0, 1.15), (200, 1.5)):
            with wine.hold(TEST_BIN / "pipecat.exe", ours.name, "crowd", others, "watch\n"):
                ratio, words = round_trips(wine, ours.name, "echo")
            print(f"{others} other clients: {words}: {verdict(ratio <= most)}")
