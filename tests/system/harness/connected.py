"""What asks the HTTP routes: real Haraka, real HAProxy and a stand-in for hMailServer.

All use fixed ports, as the shipped files do, so run them in own_network()."""
import contextlib
import http.server
import json
import re
import shutil
import socketserver
import subprocess
import tempfile
import threading
from pathlib import Path
from urllib.parse import parse_qsl, urlsplit

from .http_driver import kept_awake
from .postfix import TOOLS, connect
from .servers import HOST
from .wine import ROOT, wait_for, windows_path

CONNECT = ROOT / "service/connect"
HTTP_PORT = 15004
RECIPIENT = f"postmaster@{HOST}"
NO_RESOURCES = b"4.3.1 Insufficient system resources"
# Of each message in an event of the stand-in for hMailServer.
RECIPIENTS, SIZE_KB = 3, 40
QUEUE_FILE = r"D:\Mail Data\{0A1B2C3D-1111-2222-3333-444455556666}.eml"


def serve(case, settings, **options):
    """Starts the service for that test, with the routes on their usual port."""
    service = case.console({"HttpListen": f"127.0.0.1:{HTTP_PORT}"} | settings, **options)
    service.until("http.listening", "true")
    case.enterContext(kept_awake(HTTP_PORT))
    return service


def send(port, sender="a@other.test", options=(), **client):
    """Tries to send a message. Returns the first refusal, or else the reply to the message."""
    with contextlib.closing(connect(port, **client)) as session:
        for command in (" ".join((f"MAIL FROM:<{sender}>", *options)), f"RCPT TO:<{RECIPIENT}>", "DATA",
                        "Subject: test\r\n\r\ntext\r\n."):
            session.send(f"{command}\r\n".encode())
            if (reply := session.getreply())[0] >= 400:
                break
        return reply


class _Program:
    def __init__(self):
        self.process, self.log = None, tempfile.NamedTemporaryFile()

    def _serve(self, port, *words):
        def listens():
            if self.process.poll() is not None:
                raise RuntimeError(self.output())
            return f":{port:04X} 00000000:0000 0A" in Path("/proc/thread-self/net/tcp").read_text()

        self.process = subprocess.Popen(words, stdin=subprocess.DEVNULL, stdout=self.log, stderr=self.log)
        wait_for(listens, words[0], 90)
        return self

    def output(self):
        return Path(self.log.name).read_text(errors="replace")

    def stop(self):
        if self.process:
            self.process.kill()
            self.process.wait()

    def close(self):
        self.stop()
        self.log.close()


class Haraka(_Program):
    """Takes mail for HOST into its queue folder, on port 25."""
    PACKAGE = TOOLS / "haraka/node_modules/Haraka"
    port = 25

    def __init__(self, folder):
        super().__init__()
        self.folder = folder
        for name in ("config", "plugins", "queue"):
            (folder / name).mkdir(parents=True, exist_ok=True)
        shutil.copy(self.PACKAGE / "config/connection.ini", folder / "config")
        self.configure({"smtp.ini": "listen=127.0.0.1:25\nnodes=0", "host_list": HOST, "me": HOST,
                        "outbound.ini": "disabled=true", "plugins": "site\nrcpt_to.in_host_list"})
        # Like many sites' own plug-ins, this ends the MAIL hook with OK.
        (folder / "plugins/site.js").write_text("""
            exports.hook_mail = (next) => next(OK)
            exports.hook_lookup_rdns = (next) => next(OK, 'client.test') // the tests have no DNS
            exports.hook_ehlo = (next, connection) => {
                if (connection.remote.ip === '127.0.0.8') connection.notes.auth_user = 'alice'
                next()
            }
            exports.hook_unrecognized_command = (next, connection, [verb, login]) => {
                if (verb !== 'XLOGIN') return next()
                connection.notes.auth_user = login
                connection.respond(250, 'Logged in', () => next(OK))
            }
            // A file for each recipient, as Haraka's own queue has when their domains differ.
            exports.hook_queue = (next, { transaction }) => {
                const fs = require('node:fs'), path = `${process.env.HARAKA}/queue/${transaction.uuid}`
                for (let i = 1; i < transaction.rcpt_to.length; i++) fs.writeFileSync(`${path}-${i}`, '')
                transaction.message_stream.pipe(fs.createWriteStream(path).on('close', () => next(OK)))
            }""")

    def configure(self, files):
        for name, text in files.items():
            (self.folder / "config" / name).write_text(f"{text}\n")

    def add_plugin(self, source=CONNECT / "haraka"):
        shutil.copy(source / "backpressure.js", self.folder / "plugins")
        shutil.copy(source / "backpressure.timeout", self.folder / "config")
        with open(self.folder / "config/plugins", "a") as plugins:
            plugins.write("backpressure\n")

    def start(self):
        self.stop()
        return self._serve(self.port, "node", self.PACKAGE / "bin/haraka", "-c", self.folder)

    def start_under_wine(self, wine, node):
        wine.run("winecfg", "-v", "win10")
        # Wine gives Node no usable pipe for its output, but a file will do.
        return self._serve(self.port, "env", *(f"{name}={wine.env[name]}" for name in ("WINEPREFIX", "WINEDEBUG")),
                           "wine", node, windows_path(self.PACKAGE / "bin/haraka"), "-c", windows_path(self.folder))

    def stored(self):
        return list((self.folder / "queue").iterdir())


class HAProxy(_Program):
    def start(self, port, config):
        return self._serve(port, TOOLS / "usr/sbin/haproxy", "-db", "-f", config)


class _Threaded(socketserver.ThreadingTCPServer):
    allow_reuse_address = daemon_threads = True

    def __init__(self, port, handler):
        super().__init__(("127.0.0.1", port), handler)
        self.port = self.server_address[1]
        threading.Thread(target=self.serve_forever, args=(0.05,), daemon=True).start()

    def close(self):
        self.shutdown()
        self.server_close()


class _Answer(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        url = urlsplit(self.path)
        if url.path != "/health":
            asked = self.server.reports if self.command == "POST" else self.server.questions
            asked.append(parse_qsl(url.query, keep_blank_values=True))
        answer = self.server.answers.get(url.path)
        if answer is None:
            self.server.closed.wait()
        else:
            self.wfile.write(answer)

    do_POST = do_GET

    def log_message(self, *_):
        pass


def http_reply(status, body):
    return f"HTTP/1.1 {status} X\r\nConnection: close\r\nContent-Length: {len(body)}\r\n\r\n{body}".encode()


class ScriptedService(_Threaded):
    """Records each question and report, and sends the bytes in `answers` for its path. With none, it hangs."""
    REFUSAL = f"reject 452 {NO_RESOURCES.decode()}\n"

    def __init__(self, port=HTTP_PORT):
        self.answers, self.questions, self.reports, self.closed = {}, [], [], threading.Event()
        super().__init__(port, _Answer)

    def close(self):
        self.closed.set()
        super().close()


def _vb_text(text):
    return " & ".join(['""', *(f"Chr({ord(letter)})" for letter in text)])


def vb_objects(has_authenticated=False):
    """Makes what hMailServer gives a handler: standInC, standInM and Result."""
    return f"""
        Class StandInClient
            Public IPAddress
            Public Username
            {"Public Authenticated" if has_authenticated else ""}
        End Class
        Class StandInMessage
            Public FromAddress
            Public Recipients
            Public Size
            Public Filename
        End Class
        Class StandInRecipients
            Public Count
        End Class
        Class StandInResult
            Public Value
            Public Message
        End Class
        Dim standInC, standInM, standInFile, Result
        Set standInC = New StandInClient
        Set standInM = New StandInMessage
        Set standInM.Recipients = New StandInRecipients
        standInM.Recipients.Count = {RECIPIENTS}
        standInM.Size = {SIZE_KB}
        standInM.Filename = "{QUEUE_FILE}"
        Set Result = New StandInResult"""


def run_script(wine, path, text):
    path.write_text(text, "cp1252")
    # No pipes: Wine's console host and its desktop would inherit them.
    wine.start("cscript", windows_path(path), stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL).wait(200)


def fire_event(wine, handlers, ip="192.0.2.9", sender="a@other.test", username="", authenticated=None,
               language="vbs", event="OnSMTPData"):
    """Calls the event's handler in a fresh script host, and returns Result's Value and Message.

    `authenticated` is None for hMailServer 5.6, whose clients have no such property."""
    folder = Path(tempfile.mkdtemp(dir=wine.folder))
    client = {"IPAddress": ip, "Username": username} | ({} if authenticated is None else {"Authenticated": authenticated})
    message = {"FromAddress": sender, "Recipients": {"Count": RECIPIENTS}, "Size": SIZE_KB, "Filename": QUEUE_FILE}
    jscript = f"""{handlers}
        var Result = {{Value: 0, Message: ""}};
        {event}({json.dumps(client)}, {json.dumps(message)});
        var standInFile = new ActiveXObject("Scripting.FileSystemObject").CreateTextFile(
            {json.dumps(windows_path(folder / "result"))});
        standInFile.Write(Result.Value + " " + Result.Message);
        standInFile.Close();"""
    run_script(wine, folder / f"event.{language}", jscript if language == "js" else f"""{handlers}
        {vb_objects(authenticated is not None)}
        standInC.IPAddress = "{ip}"
        standInC.Username = "{username}"
        {"" if authenticated is None else f"standInC.Authenticated = {authenticated}"}
        standInM.FromAddress = {_vb_text(sender)}
        Result.Value = 0
        Call {event}(standInC, standInM)
        Set standInFile = CreateObject("Scripting.FileSystemObject").CreateTextFile("{windows_path(folder)}\\result")
        standInFile.Write Result.Value & " " & Result.Message
        standInFile.Close
        """)
    value, message = (folder / "result").read_text().split(" ", 1)
    return int(value), message


class _Session(socketserver.StreamRequestHandler):
    def handle(self):
        self.say("220 stand-in")
        sender = ""
        for line in self.rfile:
            verb = line[:4].upper()
            if verb == b"MAIL":
                sender = re.search("<(.*)>", line.decode())[1]
            self.say(self.data(sender) if verb == b"DATA" else "221 Bye" if verb == b"QUIT" else "250 OK")

    def say(self, reply):
        with contextlib.suppress(ConnectionError):
            self.wfile.write(f"{reply}\r\n".encode())

    def refusal(self, event, sender):
        raw = self.server.handlers.read_bytes()
        handlers = raw.decode("utf-16" if raw.startswith(b"\xff\xfe") else "cp1252").replace("\r\n", "\n")
        if not re.search(rf"^\s*(Sub|function) {event}", handlers, re.M):
            return None
        value, message = fire_event(self.server.wine, handlers, self.client_address[0], sender,
                                    language=self.server.handlers.suffix[1:], event=event)
        return f"{453 if value == 3 else 554} {message}" if value else None

    def data(self, sender):
        if refusal := self.refusal("OnSMTPData", sender):
            return refusal
        self.say("354 OK, send.")
        if b".\r\n" in self.rfile:
            if refusal := self.refusal("OnAcceptMessage", sender):
                return refusal
            self.server.delivered += 1
        return "250 Queued"


class HMailServer(_Threaded):
    """Its registry key, ini file and event script, and an SMTP server on port 25 that runs the script's events."""

    def __init__(self, wine, data_folder):
        self.wine, self.delivered = wine, 0
        home, folder = r"C:\Program Files (x86)\hMailServer", wine.prefix / "drive_c/Program Files (x86)/hMailServer"
        for name in ("Bin", "Events", "Logs", "Temp", "Database"):
            (folder / name).mkdir(parents=True)
        (folder / "Bin/hMailServer.ini").write_text(
            f"[Directories]\nProgramFolder={home}\nDatabaseFolder={home}\\Database\nDataFolder={data_folder}\n"
            f"LogFolder={home}\\Logs\nTempFolder={home}\\Temp\nEventFolder={home}\\Events\n", newline="\r\n")
        self.handlers = folder / "Events/EventHandlers.vbs"
        self.handlers.write_text("'   Sub OnSMTPData(oClient, oMessage)\n'   End Sub", newline="\r\n")
        wine.run("reg", "add", r"HKLM\SOFTWARE\hMailServer", "/v", "InstallLocation", "/d", home, "/f",
                 "/reg:32").check_returncode()
        super().__init__(25, _Session)
