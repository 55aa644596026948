"""Real receivers and scrapers, each on a port of loopback until its `with` block ends."""
import contextlib
import json
import socket
import subprocess
import urllib.request

from .wine import wait_for

DIRECT = urllib.request.build_opener(urllib.request.ProxyHandler({}))


def fetch(port: int, target: str) -> str:
    with DIRECT.open(f"http://127.0.0.1:{port}{target}", timeout=20) as reply:
        return reply.read().decode()


def fetch_json(port: int, target: str) -> dict:
    return json.loads(fetch(port, target))


def is_listening(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@contextlib.contextmanager
def serving(port: int, *words: object):
    with subprocess.Popen(list(map(str, words)), stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        try:
            wait_for(lambda: is_listening(port), words[0])
            yield
        finally:
            process.kill()
