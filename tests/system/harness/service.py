"""The service, in console mode or installed, and clients for it."""
import itertools
import json
import re
import select
import signal
import subprocess
from urllib.parse import unquote
from xml.sax.saxutils import quoteattr

from .http_driver import end_driver
from .wine import BIN, BUILD, TEST_BIN, wait_for, windows_path

PACKAGE = BUILD / "windows/BackPressure.msi"


def disk_thresholds(normal, medium, high):
    return {f"PercentageDatabase{disk}DiskSpaceUsed{name}Threshold": value
            for disk in ("", "Logging")
            for name, value in (("Normal", normal), ("Medium", medium), ("High", high))}


# Quick, and calm however full the disk and the memory of the machine that runs the tests are.
CALM = {"ResourceMonitoringInterval": "00:00:00.100", "PhysicalMemoryRejectsMail": "false",
        "UnwatchedVolumes": "*", "QueueDatabasePath": "C:\\", **disk_thresholds(98, 99, 100)}
ON_D = {"QueueDatabasePath": r"D:\Queue", **disk_thresholds(70, 80, 90)}


def config_text(settings):
    """One setting a line, from line 3. A value of None leaves the key out."""
    lines = "".join(f'<add key="{key}" value={quoteattr(str(value))} />\n'
                    for key, value in settings.items() if value is not None)
    return f"<configuration>\n<appSettings>\n{lines}</appSettings>\n</configuration>\n"


class Pipe:
    """A client that shares no code with the product."""

    def __init__(self, wine, name):
        self.process = wine.start(TEST_BIN / "pipecat.exe", name)
        self.input = b""

    def send(self, data):
        self.process.stdin.write(data)

    def receive(self):
        """The next reply. A repeated name keeps its last value; `pairs` has them all."""
        while b"\n\n" not in self.input:
            if not select.select([self.process.stdout], [], [], 20)[0]:
                raise TimeoutError("no reply on the pipe")
            if not (data := self.process.stdout.read(65536)):
                raise ConnectionError("the pipe closed")
            self.input += data
        text, self.input = self.input.split(b"\n\n", 1)
        self.pairs = [(name, unquote(value))
                      for name, value in (line.split("=", 1) for line in text.decode().split("\n"))]
        return dict(self.pairs)

    def ask(self, request):
        self.send(request.encode() + b"\n")
        return self.receive()

    def values(self, name):
        return [value for key, value in self.pairs if key == name]

    def close(self):
        self.process.kill()
        self.process.wait()
        self.process.stdin.close()
        self.process.stdout.close()


class Service:
    """What is the same however the service is run."""

    def __init__(self, wine, name, config, programs):
        self.wine, self.name, self.config, self.programs = wine, name, config, programs
        self.settings = dict(CALM)
        self._pipe = None

    def write_config(self, **settings):
        self.settings |= settings
        self.config.write_text(config_text(self.settings))

    def reconfigure(self, **settings):
        self.write_config(**settings)
        reply = self.ask("reload")
        if "ok" not in reply:
            raise RuntimeError(reply)

    def connect(self):
        return Pipe(self.wine, self.name)

    def ask(self, request):
        self._pipe = self._pipe or self.connect()
        return self._pipe.ask(request)

    def hang_up(self):
        if self._pipe:
            self._pipe.close()
        self._pipe = None

    def _after_exit(self):
        if self.settings.get("HttpListen"):
            end_driver(self.wine)

    def values(self, name):
        self.ask("status")
        return self._pipe.values(name)

    def until(self, name, value, timeout=20):
        """Waits for a field of the status to have a value, and returns that status."""
        def status_if_so():
            status = self.ask("status")
            return status if status.get(name) == str(value) else None
        return wait_for(status_if_so, f"{name}={value}", timeout)

    def connected(self):
        """Asks for a decision as a mail server would, so that the service counts as enforced."""
        self.ask("decide source=exchange")
        return self

    def report(self, value, resource="VersionBuckets"):
        self.ask(f"report resource={resource} value={value} ttl=3600")
        return self.until(f"{resource}.value", value)

    def bpctl(self, *words):
        pipe = () if self.name == "BackPressure" else ("--pipe", self.name)
        return self.wine.run(self.programs / "bpctl.exe", *pipe, *words)

    def json(self, *words):
        return json.loads(self.bpctl(*words, "--json").stdout)


class Console(Service):
    numbers = itertools.count()

    def __init__(self, wine, settings, state=None, program=BIN / "backpressure.exe", env=None):
        name = f"test{next(self.numbers)}"
        super().__init__(wine, name, wine.folder / f"{name}.config", BIN)
        self.log = wine.folder / f"{name}.log"
        self.words = [program, "--console", "--pipe", name, "--config", windows_path(self.config),
                      *(("--state", state) if state else ())]
        self.env = wine.env | (env or {})
        self.process = None
        self.write_config(**settings)

    def start(self):
        self.hang_up()
        with open(self.log, "wb") as log:
            self.process = self.wine.start(*self.words, stdin=subprocess.DEVNULL, stdout=log, env=self.env)
        wait_for(lambda: 50000 in self.event_ids() or self.process.poll() is not None, "the start")
        if self.process.poll() is not None:
            raise RuntimeError(self.output())
        return self

    def output(self):
        return self.log.read_text(errors="replace")

    def event_ids(self, below=65536):
        ids = map(int, re.findall(r"^\S+Z (\d+) \w+: ", self.output(), re.M))
        return [number for number in ids if number < below]

    def until_output(self, text):
        wait_for(lambda: text in self.output(), f"{text!r} from the service")

    def stop(self):
        """Presses Ctrl+C, and returns the exit code."""
        self.hang_up()
        self.process.send_signal(signal.SIGINT)
        code = self.process.wait(30)
        self._after_exit()
        return code

    def kill(self):
        self.hang_up()
        if self.process and self.process.poll() is None:
            self.process.kill()
            self.process.wait()
            self._after_exit()


class Installed(Service):
    def __init__(self, wine, folder="Program Files/BackPressure"):
        self.folder = wine.prefix / "drive_c" / folder
        super().__init__(wine, "BackPressure", self.folder / "EdgeTransport.exe.config", self.folder)

    def msiexec(self, verb, *properties, package=PACKAGE, timeout=40):
        """Goes through a batch file: msiexec wants NAME="a b", which Wine would quote again."""
        self.hang_up()
        batch = self.wine.folder / "msiexec.bat"
        batch.write_text(f'msiexec {verb} "{windows_path(package)}" /qn %PROPERTIES%\r\n'
                         "exit %ERRORLEVEL%\r\n")
        self.wine.env["PROPERTIES"] = " ".join(properties) + " "
        return self.wine.run("cmd", "/c", windows_path(batch), timeout=timeout).returncode

    def state(self):
        found = re.search(r"STATE\s*: \w+\s+(\w+)", self.wine.run("sc", "query", self.name).stdout)
        return found and found[1]

    def start(self, expect="RUNNING"):
        self.hang_up()
        self.wine.run("sc", "start", self.name)
        wait_for(lambda: self.state() == expect, expect)
        return self

    def stop(self):
        self.hang_up()
        self.wine.run("sc", "stop", self.name)
        wait_for(lambda: self.state() in ("STOPPED", None), "STOPPED")
        wait_for(lambda: "backpressure.exe" not in self.wine.run("tasklist").stdout.lower(), "the exit")
        self._after_exit()
        return self
