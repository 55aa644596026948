"""Messages a second through the milter and the gate."""
import itertools
import statistics
import subprocess
import time
from contextlib import ExitStack, closing

from harness.postfix import ENV, TOOLS, Postfix, free_port, gate_settings, through
from harness.wine import MB, TEST_BIN, Volume

from rig import baseline, ended, service, sink, until_listening, verdict

ROUNDS = 5
# The size and number of messages, and whether connections are reused.
CASES = list(itertools.product(((10240, 400), (MB, 40)), (False, True)))


def _rates(ports, count, size, reuse, after_each=lambda: None):
    """The median rate at each port, from rounds that take the ports in turn."""
    rates = [[] for _ in ports]
    for _ in range(ROUNDS):
        for port, samples in zip(ports, rates):
            began = time.monotonic()
            # Python's own time-out polls, which would round the time up by as much as 50 ms.
            subprocess.run(["timeout", "120", TOOLS / "usr/sbin/smtp-source", "-s", "4", "-m", str(count),
                            "-l", str(size), "-f", "a@other.test", "-t", "b@mx.test", "-M", "client.test",
                            *["-d"] * reuse, f"127.0.0.1:{port}"], env=ENV, check=True)
            samples.append(count / (time.monotonic() - began))
            after_each()
    return map(statistics.median, rates)


def _say_counting(wine, rate):
    """Counting is done under one lock, so its whole time is set against the time between two messages."""
    done = wine.run(TEST_BIN / "counting.exe")
    done.check_returncode()
    share = float(done.stdout) * rate / 1e6
    print(f"counting senders: {float(done.stdout):.2f} us a message, {share:.2%} at that best rate: {verdict(share < 0.03)}")


def milter(wine):
    best = 0
    with ExitStack() as stack:
        spools = [stack.enter_context(closing(Volume(wine, letter, 100))) for letter in "EFG"]
        ours, bare, reader = servers = [stack.enter_context(closing(Postfix(spool.path))) for spool in spools]
        stack.enter_context(baseline(wine, "milter", bare.milter_port))
        stack.enter_context(baseline(wine, "reader", reader.milter_port))
        running = stack.enter_context(service(wine, through("milter", ours)[0]))

        def deliver():
            for server in servers:
                for file in server.stored():
                    file.unlink()

        for (size, count), reuse in CASES:
            a, b, c = _rates([it.filtered_port for it in servers], count, size, reuse, deliver)
            best = max(best, a)
            print(f"{size // 1024} KB, {'reused' if reuse else 'new'} connections: {a:.0f} a second, "
                  f"bare milter {b:.0f}, {a / b:.2f} times: {verdict(a >= 0.95 * b)}; "
                  f"one that is sent the message {c:.0f}, {a / c:.2f} times")
        # Postfix accepts mail all the same when a milter fails.
        running.until("milter.accepted", ROUNDS * sum(count for (_, count), _ in CASES))
        if "warning: milter" in bare.log() + reader.log():
            raise RuntimeError("a bare milter failed")
    _say_counting(wine, best)


def gate(wine):
    best = 0
    ports = [free_port() for _ in range(3)]
    config = wine.folder / "haproxy.cfg"
    with sink() as backend, service(wine, gate_settings(ports[0], backend)), baseline(wine, "relay", ports[1], backend):
        config.write_text(f"global\nmaxconn 100\nlisten smtp\nbind 127.0.0.1:{ports[2]}\ntimeout connect 9s\n"
                          f"timeout client 9s\ntimeout server 9s\nserver sink 127.0.0.1:{backend}\n")
        with ended(subprocess.Popen([TOOLS / "usr/sbin/haproxy", "-f", config])):
            until_listening(ports[2])
            for (size, count), reuse in CASES:
                a, b, haproxy, direct = _rates((*ports, backend), count, size, reuse)
                best = max(best, a)
                print(f"{size // 1024} KB, {'reused' if reuse else 'new'} connections: {a:.0f} a second, "
                      f"bare relay {b:.0f}, {a / b:.2f} times: {verdict(a >= 0.9 * b)}; "
                      f"HAProxy {haproxy:.0f}, direct {direct:.0f}")
    _say_counting(wine, best)
