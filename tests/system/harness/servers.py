"""A private Exim and a private Sendmail, and a network for them that nothing can leave."""
import contextlib
import ctypes
import os
import re
import shutil
import signal
import subprocess
import tempfile
from pathlib import Path

from .postfix import STRANGER, TOOLS, free_port, make_certificate
from .wine import ROOT, wait_for

CLONE_NEWNET = 0x40000000
LIBRARIES = ":".join(str(TOOLS / folder) for folder in ("usr/lib/x86_64-linux-gnu", "lib/x86_64-linux-gnu", "usr/lib"))
HOST = "mx.example.test"
MAIL_ID = 8


@contextlib.contextmanager
def own_network():
    """Moves this thread, and whatever it starts, to a network that has loopback alone."""
    libc = ctypes.CDLL(None, use_errno=True)
    with open("/proc/thread-self/ns/net") as before:
        if libc.unshare(CLONE_NEWNET) != 0:
            raise OSError(ctypes.get_errno(), "cannot make a network namespace")
        try:
            subprocess.run(["ip", "link", "set", "lo", "up"], check=True)
            yield
        finally:
            if libc.setns(before.fileno(), CLONE_NEWNET) != 0:
                raise OSError(ctypes.get_errno(), "cannot leave the network namespace")


class _Server:
    """Runs an unpacked program with a host name, accounts and resolver of its own."""

    def __init__(self, program):
        self.folder = Path(tempfile.mkdtemp(prefix="mail-server-"))
        self.folder.chmod(0o755)
        self.port, self.process = free_port(), None
        # A copy has no set-id bit, which would make the loader ignore LD_LIBRARY_PATH.
        self.program = shutil.copyfile(TOOLS / program, self.folder / Path(program).name)
        self.program.chmod(0o755)
        accounts = {"root": 0, "daemon": 1} | dict.fromkeys(("mail", "Debian-exim", "smmsp"), MAIL_ID)
        self.etc = {"hosts": f"127.0.0.1 {HOST} localhost\n", "resolv.conf": "nameserver 127.0.0.1\n",
                    "passwd": "".join(f"{name}:x:{n}:{n}::/:/bin/sh\n" for name, n in accounts.items()),
                    "group": "".join(f"{name}:x:{n}:\n" for name, n in accounts.items())}
        for name, text in self.etc.items():
            (self.folder / name).write_text(text)

    def _command(self, *words):
        mounts = "".join(f"mount --bind {self.folder / name} /etc/{name}; " for name in self.etc)
        return ["unshare", "--mount", "--uts", "sh", "-ec", f'{mounts}hostname {HOST}; exec "$@"', "sh",
                "env", f"LD_LIBRARY_PATH={LIBRARIES}", self.program, *words]

    def _serve(self, *words):
        def listens():
            if self.process.poll() is not None:
                raise RuntimeError((self.folder / "output").read_text())
            return f":{self.port:04X} 00000000:0000 0A" in Path("/proc/thread-self/net/tcp").read_text()

        with open(self.folder / "output", "wb") as output:
            self.process = subprocess.Popen(self._command(*words), stdin=subprocess.DEVNULL, stdout=output,
                                            stderr=output, start_new_session=True)
        wait_for(listens, self.program.name)
        return self

    def close(self):
        if self.process:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(self.process.pid, signal.SIGKILL)
            self.process.wait()
        shutil.rmtree(self.folder)


class Exim(_Server):
    """It queues what it is given and delivers only when told to."""

    def __init__(self):
        super().__init__("usr/sbin/exim4")
        self.spool, self.config = self.folder / "spool", self.folder / "exim.conf"
        self.spool.mkdir()
        os.chown(self.spool, MAIL_ID, MAIL_ID)

    def _configure(self, text):
        self.config.write_text(f"""\
primary_hostname = {HOST}
spool_directory = {self.spool}
log_file_path = {self.spool}/%slog
pid_file_path = {self.spool}/pid
queue_only
keep_environment =
{text}""")

    def receive(self, takes_proxy=True):
        """Listens on `port`, with PRDR and 20 sessions, as Debian's Exim has."""
        certificate, key = make_certificate(self.folder)
        key.chmod(0o644)
        self._configure(f"""\
tls_certificate = {certificate}
tls_privatekey = {key}
local_interfaces = 127.0.0.1.{self.port}
hosts_proxy = {"127.0.0.1" if takes_proxy else ""}
prdr_enable = true
acl_smtp_rcpt = accept
""")
        return self._serve("-C", self.config, "-bdf")

    def send(self, port, recipients, message, attempts):
        """Queues a message for the server on that port, then runs the queue."""
        self._configure(f"""\
tls_advertise_hosts =
begin routers
all:
  driver = manualroute
  route_list = * 127.0.0.1::{port}
  self = send
  transport = out
begin transports
out:
  driver = smtp
  interface = {STRANGER}
  hosts_avoid_tls = *
begin retry
* * F,2h,15m
""")
        for words in (("-odq", "-f", "a@other.test", *recipients), *[("-qff",)] * attempts):
            subprocess.run(self._command("-C", self.config, *words), input=message.encode(), check=True, timeout=60)

    def stored(self):
        return list(self.spool.glob("input/*-H"))


class Sendmail(_Server):
    """Its milter is expected on `milter_port`."""

    def __init__(self):
        super().__init__("usr/libexec/sendmail/sendmail")
        self.milter_port, self.queue = free_port(), self.folder / "queue"
        self.queue.mkdir(0o700)

    def receive(self, patience=None):
        """Listens on `port`, with the manual's own line for the milter unless `patience` shortens it."""
        milter = re.search("^INPUT_MAIL_FILTER.*", (ROOT / "docs/mail-servers.md").read_text(), re.M)[0]
        milter = milter.replace("8891", str(self.milter_port))
        if patience:
            milter = re.sub(r"T=R:\w+", f"T=R:{patience}", milter)
        macros = TOOLS / "usr/share/sendmail/cf"
        source = f"""\
include(`{macros}/m4/cf.m4')
OSTYPE(`linux')
define(`QUEUE_DIR', `{self.queue}')
define(`confPID_FILE', `{self.folder}/pid')
define(`STATUS_FILE', `')
define(`ALIAS_FILE', `')
define(`confDELIVERY_MODE', `queueonly')
define(`confTO_IDENT', `0')
define(`confDONT_PROBE_INTERFACES', `True')
define(`confDONT_BLAME_SENDMAIL', `GroupWritableDirPathSafe,AssumeSafeChown,ClassFileInUnsafeDirPath')
define(`confREFUSE_LA', `999')
define(`confQUEUE_LA', `999')
FEATURE(`nocanonify')
FEATURE(`accept_unresolvable_domains')
FEATURE(`no_default_msa')
DAEMON_OPTIONS(`Port={self.port},Addr=127.0.0.1,Name=MTA')
{milter}
MAILER(`local')
MAILER(`smtp')
"""
        config = self.folder / "sendmail.cf"
        config.write_bytes(subprocess.run(["m4", f"-D_CF_DIR_={macros}/"], input=source.encode(),
                                          stdout=subprocess.PIPE, check=True).stdout)
        return self._serve("-C", config, "-bD")

    def stored(self):
        return list(self.queue.glob("qf*"))
