"""The gate's sockets, with the test playing both the client and the backend."""
import hashlib
import random
import socket
import threading
import time

from harness.case import WineCase
from harness.postfix import free_port, gate_settings
from harness.wine import MB, wait_for


class End:
    def __init__(self, connection):
        self.socket = connection
        connection.settimeout(30)
        self.input = connection.makefile("rb")

    def close(self):
        self.input.close()
        self.socket.close()


class GateTest(WineCase):
    def setUp(self):
        self.backend = socket.create_server(("127.0.0.1", 0), backlog=2000)
        self.backend.settimeout(20)
        self.addCleanup(self.backend.close)
        self.port = free_port()
        self.settings = gate_settings(self.port, self.backend.getsockname()[1])

    def end(self, connection):
        end = End(connection)
        self.addCleanup(end.close)
        return end

    def dial(self, host="127.0.0.1"):
        return self.end(socket.create_connection((host, self.port)))

    def passes(self, sender, receiver, *pieces):
        writer = threading.Thread(target=lambda: [sender.socket.sendall(piece) for piece in pieces])
        writer.start()
        for piece in pieces:
            self.assertEqual(hashlib.md5(receiver.input.read(len(piece))).digest(), hashlib.md5(piece).digest())
        writer.join()

    def session(self, *exchanges):
        client, server = self.dial(), self.end(self.backend.accept()[0])
        self.passes(server, client, b"220 mx\r\n")
        for command, reply in exchanges:
            self.passes(client, server, command + b"\r\n")
            self.passes(server, client, reply + b"\r\n")
        return client, server

    def transaction(self, *exchanges):
        return self.session((b"EHLO a", b"250-mx\r\n250 CHUNKING"), (b"MAIL FROM:<>", b"250 Ok"),
                            (b"RCPT TO:<b>", b"250 Ok"), *exchanges)

    def test_messages_arrive_byte_for_byte(self):
        service = self.console(self.settings)
        self.transaction((b"DATA", b"354 Go"), (b".", b"250 Queued"))
        noise = random.Random(1).randbytes(MB)
        self.transaction((b"BDAT %d\r\n%s" % (MB + 2, noise), b"250 Ok"), (b"BDAT 0 LAST", b"250 Queued"))
        client, server = self.transaction((b"DATA", b"354 Go"))
        stuffed = noise.replace(b"\n.", b"\n..").replace(b"\r.", b"\r..")[:MB - 6] + b"\r\n..\r\n"
        self.passes(client, server, *[stuffed] * 200)
        service.until("BatchPoint.value", 200)
        self.assertLess(int(self.wine.query("usage", "backpressure.exe")["private"]), 40 * MB)
        self.passes(client, server, b".\r\n")
        self.passes(server, client, b"250 Queued\r\n")
        service.until("BatchPoint.value", 0)

    def test_a_backend_that_stops_reading_stops_the_sender_alone(self):
        self.console(self.settings)
        client, _ = self.transaction((b"DATA", b"354 Go"))
        client.socket.settimeout(1)
        with self.assertRaises(TimeoutError):
            for _ in range(100):
                client.socket.sendall(b"x" * MB)
        self.transaction((b"DATA", b"354 Go"), (b".", b"250 Queued"))

    def test_a_backend_that_is_down_gives_421_and_an_event(self):
        service = self.console(self.settings | {"SmtpGateBackend": f"127.0.0.1:{free_port()}"})
        self.assertRegex(self.dial().input.read(), rb"^421 4\.4\.1 .*\r\n$")
        service.until_output("(SmtpGateBackend) does not take connections")
        service.reconfigure(**self.settings)
        self.session()
        service.until_output("This fault has ended")

    def test_sessions_past_the_limit_get_421(self):
        service = self.console(self.settings | {"SmtpGateMaxSessions": 1})
        client, _ = self.session()
        self.assertRegex(self.dial().input.readline(), rb"^421 4\.3\.2 ")
        client.close()
        service.until("gate.sessions", 0)
        self.session()

    def test_a_port_that_is_taken_is_opened_once_it_is_free(self):
        with socket.create_server(("127.0.0.1", self.port)):
            service = self.console(self.settings)
            service.until_output(f"The gate cannot listen on 127.0.0.1:{self.port} (SmtpGateListen)")
            self.assertEqual(service.values("enforcer"), [])
        service.until("gate.listening", "true")
        self.session()

    def test_a_reload_moves_the_port_and_keeps_the_sessions(self):
        service = self.console(self.settings)
        client, server = self.transaction()
        old, self.port = self.port, free_port()
        service.reconfigure(SmtpGateListen=f"127.0.0.1:{self.port}")
        self.assertRaises(ConnectionRefusedError, socket.create_connection, ("127.0.0.1", old))
        self.session()
        self.passes(client, server, b"DATA\r\n")

    def test_ipv6(self):
        try:
            socket.create_server(("::1", 0), family=socket.AF_INET6).close()
        except OSError:
            self.skipTest("this machine has no IPv6")
        self.console(self.settings | {"SmtpGateListen": f"127.0.0.1:{self.port}, [::1]:{self.port}",
                                      "SmtpGateForwardClient": "Proxy"})
        port = self.dial("::1").socket.getsockname()[1]
        self.assertEqual(self.end(self.backend.accept()[0]).input.readline(),
                         b"PROXY TCP6 0:0:0:0:0:0:0:1 0:0:0:0:0:0:0:1 %d %d\r\n" % (port, self.port))

    def test_stopping_lets_a_message_finish(self):
        service = self.console(self.settings)
        idle, _ = self.session()
        client, server = self.transaction((b"DATA", b"354 Go"))
        stopper = threading.Thread(target=service.stop)
        stopper.start()
        self.assertRegex(idle.input.read(), rb"^421 4\.3\.2 ")
        self.assertRaises(ConnectionRefusedError, self.dial)
        time.sleep(1.5)
        self.passes(client, server, b"late\r\n.\r\n")
        self.passes(server, client, b"250 Queued\r\n")
        self.assertRegex(client.input.read(), rb"^421 4\.3\.2 ")
        stopper.join()
        self.assertEqual(service.process.returncode, 0)

    def test_bad_clients_cost_only_themselves(self):
        milter = free_port()
        service = self.console(self.settings | {"MilterListen": f"127.0.0.1:{milter}"})
        crowd = [self.dial() for _ in range(1000)]
        backends = [self.end(self.backend.accept()[0]) for _ in crowd]
        for server in backends:
            server.socket.sendall(b"220 mx\r\n")
        for client in crowd[:100]:
            client.socket.sendall(b"MAIL FR")
        for client in crowd[100:110]:
            client.socket.sendall(b"XCLIENT\r\n" * 5000)
        for client in crowd[110:300]:
            client.socket.sendall(b"XCLIENT\r\n" * 50)
            client.close()
        for packet in (b"\0\0", b"\0\0\xff\xffB", b"\0\0\0\x02M\0" * 5000):
            self.end(socket.create_connection(("127.0.0.1", milter))).socket.sendall(packet)
        self.transaction((b"DATA", b"354 Go"), (b".", b"250 Queued"))
        self.assertEqual(service.bpctl("decide", "internet").stdout, "accept\n")
        for client in crowd:
            client.close()
        wait_for(lambda: service.ask("status")["gate.sessions"] == "1", "the sessions to end")
