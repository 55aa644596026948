/* Sessions on real loopback sockets, with the test playing the client and the backend. */
#include "service/smtp/win32/session.h"

#include "service/io/peer.h"
#include "tests/unit/check.h"

enum { PATIENCE_MS = 20000, PIECE = 32 * 1024 };

typedef struct {
    SOCKET client;
    SOCKET server;
} Ends;

static SOCKET backend_listener;

static void on_turn_over(Timer *timer)
{
    (void)timer;
    loop_quit();
}

/* Lets the main loop run for a moment. */
static void take_turn(uint64_t give_up_at)
{
    static Timer timer = {.fire = on_turn_over};
    assert_true(loop_now() < give_up_at);
    timer_after(&timer, 2);
    loop_run();
}

#define UNTIL(condition)                                                                           \
    for (const uint64_t give_up_at = loop_now() + PATIENCE_MS; !(condition);)                      \
    take_turn(give_up_at)

static SOCKET never_blocking(SOCKET socket)
{
    u_long on = 1;
    assert_int_equal(ioctlsocket(socket, (long)FIONBIO, &on), 0);
    return socket;
}

static SOCKET new_socket(void)
{
    const Address loopback = address_from_v4((uint8_t[]){127, 0, 0, 1});
    return socket_create(&loopback);
}

static SOCKADDR_IN loopback_at(uint16_t port)
{
    return (SOCKADDR_IN){
        .sin_family = AF_INET, .sin_port = htons(port), .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
}

static SOCKET new_listener(void)
{
    const SOCKET listener = new_socket();
    const SOCKADDR_IN address = loopback_at(0);
    assert_int_equal(bind(listener, (const SOCKADDR *)&address, sizeof address), 0);
    assert_int_equal(listen(listener, 1), 0);
    return listener;
}

static StandInCore core;

static void configure(const char *more)
{
    Text pairs = SCRATCH(256);
    text_format(
        &pairs,
        "SmtpGateListen=127.0.0.1:25|SmtpGateBackend=127.0.0.1:%u|SmtpGateForwardClient=None|"
        "SmtpGateBackendIsNotTrusting=true%s",
        socket_local_endpoint(backend_listener).port, more);
    stand_in_start(&core, settings(pairs.data));
    sessions_open(&core.link);
    assert_true(sessions_prepare(&pairs));
}

static SOCKET dial(void)
{
    const SOCKET listener = new_listener();
    const SOCKET client = new_socket();
    const Endpoint gate = socket_local_endpoint(listener);
    const SOCKADDR_IN address = loopback_at(gate.port);
    assert_int_equal(connect(client, (const SOCKADDR *)&address, sizeof address), 0);
    const Endpoint sender = socket_local_endpoint(client);
    session_start(FRONT_END_GATE, accept(listener, NULL, NULL), &sender, &gate);
    closesocket(listener);
    return never_blocking(client);
}

/* Adds what has arrived to *count, and gives the sum. */
static size_t drain(SOCKET socket, size_t *count)
{
    static char bytes[PIECE];
    for (int size; (size = recv(socket, bytes, sizeof bytes, 0)) > 0;)
        *count += (size_t)size;
    return *count;
}

static void pass(SOCKET from, SOCKET to, const char *line)
{
    size_t count = 0;
    assert_int_equal(send(from, line, (int)strlen(line), 0), strlen(line));
    UNTIL(drain(to, &count) == strlen(line));
}

static Ends open_tunnel(void)
{
    Ends ends = {.client = dial()};
    UNTIL((ends.server = accept(backend_listener, NULL, NULL)) != INVALID_SOCKET);
    pass(never_blocking(ends.server), ends.client, "220 mx\r\n");
    pass(ends.client, ends.server, "STARTTLS\r\n");
    pass(ends.server, ends.client, "220 Go\r\n");
    return ends;
}

static void hang_up(Ends ends)
{
    closesocket(ends.client);
    closesocket(ends.server);
    UNTIL(sessions_are_over());
    assert_int_equal(peer_large_buffers(), 0);
}

/* Sends until the socket takes no more, and adds that to *count. Gives the large buffers in use. */
static size_t flood(SOCKET socket, size_t *count)
{
    static const char bytes[PIECE];
    for (int size; (size = send(socket, bytes, sizeof bytes, 0)) > 0;)
        *count += (size_t)size;
    return peer_large_buffers();
}

TEST(an_upload_has_large_buffers_until_it_falls_idle)
{
    configure("");
    const Ends ends = open_tunnel();
    assert_int_equal(peer_large_buffers(), 0);
    size_t sent = 0, received = 0;
    /* The server is not reading, so both of the session's buffers fill. */
    UNTIL(flood(ends.client, &sent) == 2);
    UNTIL(drain(ends.server, &received) == sent);
    UNTIL(peer_large_buffers() == 0);
    hang_up(ends);
}

TEST(a_sender_past_the_session_limit_is_counted)
{
    configure("|SmtpGateMaxSessions=1");
    const FrontEndStatus *status = &core.snapshot.activity.front_ends[FRONT_END_GATE];
    const Ends ends = open_tunnel();
    assert_int_equal(status->lapses[LAPSE_MAX_SESSIONS], 0);
    closesocket(dial());
    assert_int_equal(status->lapses[LAPSE_MAX_SESSIONS], 1);
    assert_int_equal(status->sessions, 1);
    hang_up(ends);
}

TEST(mail_passes_while_the_main_loop_stands_still)
{
    configure("");
    const Ends ends = open_tunnel();
    size_t received = 0;
    assert_int_equal(send(ends.client, "text", 4, 0), 4);
    for (int i = 0; i < PATIENCE_MS / 10 && drain(ends.server, &received) < 4; i++)
        Sleep(10);
    assert_int_equal(received, 4);
    hang_up(ends);
}

static void on_change(Peer *peer)
{
    (void)peer;
}

TEST(a_failed_write_leaves_the_input_to_be_read)
{
    static Peer peer;
    static Wire wire;
    const Endpoint backend = socket_local_endpoint(backend_listener);
    SOCKET server;
    peer_connect(&peer, &backend, &wire, on_change);
    UNTIL((server = accept(backend_listener, NULL, NULL)) != INVALID_SOCKET);
    UNTIL(!peer.connecting);
    shutdown(peer.socket, SD_SEND);
    buffer_add(&wire.out, span_of("text"));
    peer_pump(&peer, false);
    UNTIL(peer.broken);
    assert_false(wire.ended);
    send(server, "552", 3, 0);
    closesocket(server);
    UNTIL((peer_pump(&peer, false), wire.ended));
    assert_true(span_is(buffer_span(&wire.in), "552"));
    UNTIL(peer_close(&peer));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_upload_has_large_buffers_until_it_falls_idle),
        cmocka_unit_test(a_sender_past_the_session_limit_is_counted),
        cmocka_unit_test(mail_passes_while_the_main_loop_stands_still),
        cmocka_unit_test(a_failed_write_leaves_the_input_to_be_read),
    };
    assert_true(loop_create());
    backend_listener = never_blocking(new_listener());
    return cmocka_run_group_tests(tests, NULL, NULL);
}
