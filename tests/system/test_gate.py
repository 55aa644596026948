"""The gate's sockets, with the test playing both the client and the backend."""
import hashlib
import random
import socket
import threading
import time
from concurrent.futures import ThreadPoolExecutor

from harness.backend import Backend, End
from harness.case import WineCase
from harness.postfix import free_port, gate_settings
from harness.wine import MB, wait_for


class GateCase(WineCase):
    def setUp(self):
        self.start_backend()
        self.port = free_port()
        self.settings = gate_settings(self.port, self.backend.port)

    def start_backend(self, port=0):
        self.backend = Backend(port)
        self.addCleanup(self.backend.close)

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
        client = self.dial()
        self.assertEqual(client.input.readline(), b"220 mx\r\n")
        client.socket.sendall(b"EHLO a\r\n")
        server, command = self.backend.sender()
        self.assertEqual(command, b"EHLO a\r\n")
        self.passes(server, client, b"250-mx\r\n250 CHUNKING\r\n")
        for command, reply in exchanges:
            self.passes(client, server, command + b"\r\n")
            self.passes(server, client, reply + b"\r\n")
        return client, server

    def transaction(self, *exchanges):
        return self.session((b"MAIL FROM:<>", b"250 Ok"), (b"RCPT TO:<b>", b"250 Ok"), *exchanges)


class GateTest(GateCase):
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

    def assert_closes_gracefully(self, end):
        """The gate has ended its side, and still takes what we had under way: a closed socket would reset."""
        self.assertEqual(end.input.read(), b"")
        end.socket.sendall(b"NOOP\r\n" * MB)
        self.assertEqual(end.socket.getsockopt(socket.SOL_SOCKET, socket.SO_ERROR), 0)

    def test_the_client_is_closed_gracefully(self):
        self.console(self.settings)
        self.assert_closes_gracefully(self.session((b"QUIT", b"221 Bye"))[0])

    def test_the_backend_is_closed_gracefully(self):
        self.console(self.settings)
        client, server = self.session()
        client.close()
        self.assertEqual(server.input.read(), b"")
        for _ in range(3):
            server.socket.sendall(b"421 Bye\r\n")
            time.sleep(0.05)

    def test_a_sender_that_is_turned_away_is_closed_gracefully(self):
        self.console(self.settings | {"SmtpGateMaxSessions": 1})
        self.session()
        client = self.dial()
        client.socket.sendall(b"EHLO early\r\n")
        self.assertRegex(client.input.readline(), rb"^421 4\.3\.2 ")
        self.assert_closes_gracefully(client)

    def test_a_client_that_never_closes_is_let_go(self):
        self.console(self.settings)
        client, _ = self.session((b"QUIT", b"221 Bye"))
        with self.assertRaises(ConnectionError):
            for _ in range(4):
                time.sleep(4)
                client.socket.sendall(b"x")
                time.sleep(0.2)
                client.socket.sendall(b"x")

    def test_a_message_that_is_broken_off_is_not_finished(self):
        self.console(self.settings)
        client, server = self.transaction((b"DATA", b"354 Go"))
        self.passes(client, server, b"half\r\n")
        client.socket.sendall(b".")
        client.close()
        self.assertEqual(server.input.read(), b"")

    def reply_when_the_backend_refuses_in_mid_message(self, leave):
        client, server = self.transaction((b"DATA", b"354 Go"))
        writer = threading.Thread(target=client.socket.sendall, args=(b"x" * 20 * MB + b"\r\n.\r\n",))
        writer.start()
        server.input.read(MB)
        server.socket.sendall(b"552 5.3.4 Too big\r\n")
        leave(server)
        writer.join()
        return client.input.readline()

    def test_a_refusal_in_mid_message_is_heard_unless_the_servers_own_reset_destroys_it(self):
        self.console(self.settings)
        for _ in range(5):
            self.assertEqual(self.reply_when_the_backend_refuses_in_mid_message(
                lambda server: server.socket.shutdown(socket.SHUT_WR)), b"552 5.3.4 Too big\r\n")
            # Closing with input unread sends a reset, on which Windows and Wine discard what the gate has not
            # yet read. Which comes first is not the gate's to choose; that the sender is answered, is.
            self.assertRegex(self.reply_when_the_backend_refuses_in_mid_message(End.close), rb"^(552 5\.3\.4|421 4\.4\.1) ")

    def test_it_listens_again_at_once_after_a_restart_with_sessions_open(self):
        service = self.console(self.settings)
        for end in (service.stop, service.kill):
            self.session()
            end()
            service.start()
            self.assertEqual(service.ask("status")["gate.listening"], "true")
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

    def test_busy_sessions_are_counted_exactly_through_reloads(self):
        service = self.console(self.settings)
        reloaded = threading.Event()

        def keep_sending(ends):
            client, server = ends
            count = 0
            while count == 0 or not reloaded.is_set():
                for command, reply in ((b"MAIL FROM:<>", b"250 Ok"), (b"RCPT TO:<b>", b"250 Ok"),
                                       (b"DATA", b"354 Go"), (b"text\r\n" * 2000 + b".", b"250 Queued")):
                    self.passes(client, server, command + b"\r\n")
                    self.passes(server, client, reply + b"\r\n")
                count += 1
            return count

        with ThreadPoolExecutor(8) as pool:
            counts = pool.map(keep_sending, [self.session() for _ in range(8)])
            try:
                for limit in range(100, 120):
                    service.reconfigure(SmtpGateMaxSessions=limit)
            finally:
                reloaded.set()
        self.assertEqual(service.until("gate.accepted", sum(counts))["gate.sessions"], "8")

    def test_ipv6(self):
        try:
            socket.create_server(("::1", 0), family=socket.AF_INET6).close()
        except OSError:
            self.skipTest("this machine has no IPv6")
        self.console(self.settings | {"SmtpGateListen": f"127.0.0.1:{self.port}, [::1]:{self.port}",
                                      "SmtpGateForwardClient": "Proxy"})
        port = self.dial("::1").socket.getsockname()[1]
        line = b"PROXY TCP6 0:0:0:0:0:0:0:1 0:0:0:0:0:0:0:1 %d %d\r\n" % (port, self.port)
        wait_for(lambda: line in self.backend.proxy_lines, "the PROXY line")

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
        for client in crowd:
            self.assertEqual(client.input.readline(), b"220 mx\r\n")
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
