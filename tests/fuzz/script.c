#include "tests/fuzz/script.h"

#include <string.h>

/* Enough for a message that opens an item in the ledger. */
#define SENT_MOST (MB + 64 * KB)

static Rig rigs[2];
static struct Play {
    FrontEnd front_end;
    Judge *judge;
    bool opened;
    size_t sent;
    size_t column;     /* in the backend's line */
    bool continues;    /* that line has a hyphen after its code */
    bool out_of_order; /* the backend went on behind a reply, so the outcome is a race */
} play;

static uint64_t take_number(Span *words, uint64_t most)
{
    uint64_t number;
    return span_to_number(span_cut(words, " "), &number) ? min_u64(number, most) : 0;
}

static char take_byte(Span *text)
{
    const char *at = text->data;
    if (text->size >= 4 && at[0] == '\\' && at[1] == 'x') {
        *text = span_skip(*text, 4);
        return (char)(hex_digit(at[2]) * 16 + hex_digit(at[3]));
    }
    const bool escaped = text->size >= 2 && at[0] == '\\' && span_has(span_of("rn0"), at[1]);
    *text = span_skip(*text, escaped ? 2 : 1);
    return (char)(!escaped ? at[0] : at[1] == 'r' ? '\r' : at[1] == 'n' ? '\n' : '\0');
}

static Span bytes_of(Span text, bool is_packet)
{
    static char bytes[SENT_MOST + 4];
    const bool is_open = span_ends(text, span_of("\\"));
    const size_t room = excess_u64(SENT_MOST, play.sent);
    size_t size = is_packet ? 4 : 0;
    for (text.size -= is_open; text.size > 0 && size < room;) {
        const size_t times = span_take(&text, "\\*") ? take_number(&text, room - size) : 1;
        if (text.size > 0) {
            memset(bytes + size, take_byte(&text), times);
            size += times;
        }
    }
    for (size_t i = 0; is_packet && i < 4; i++)
        bytes[i] = (char)((size - 4) >> 8 * (3 - i));
    for (const char *end = is_packet || is_open ? "" : "\r\n"; *end; end++)
        bytes[size++] = *end;
    play.sent += size;
    return (Span){bytes, size};
}

static void follow_backend(Span bytes)
{
    for (size_t i = 0; i < bytes.size && !play.out_of_order; i++) {
        play.continues =
            play.column == 3 ? bytes.data[i] == '-' : play.column > 3 && play.continues;
        play.column = bytes.data[i] == '\n' ? 0 : play.column + 1;
        play.out_of_order = play.column == 0 && !play.continues && i + 1 < bytes.size;
    }
}

static Span take_received(Rig *rig, Side side)
{
    Buffer *received = &rig->ends[side].received;
    const Span bytes = buffer_span(received);
    received->start = received->end;
    return bytes;
}

static const FrontEndStatus *status_of(const Rig *rig)
{
    return &rig->core.snapshot.activity.front_ends[play.front_end];
}

static void compare(void)
{
    Rig *whole = &rigs[0], *split = &rigs[1];
    const Span client = take_received(whole, SIDE_CLIENT);
    const Span backend = take_received(whole, SIDE_BACKEND);
    const Span split_backend = take_received(split, SIDE_BACKEND);
    if (play.out_of_order)
        return;
    /* How much of a message has got through when a dot in doubt stops it depends on the pieces. */
    const bool stopped = whole->dialogue.cut_short && whole->gate.phase == GATE_DATA;
    const size_t common = min_u64(backend.size, split_backend.size);
    REQUIRE(stopped || backend.size == split_backend.size);
    REQUIRE(same_bytes((Span){backend.data, common}, (Span){split_backend.data, common}));
    REQUIRE(same_bytes(client, take_received(split, SIDE_CLIENT)));
    REQUIRE(whole->is_open == split->is_open);
    for (Verdict verdict = 0; verdict < VERDICT_COUNT; verdict++)
        REQUIRE(status_of(whole)->messages[verdict] == status_of(split)->messages[verdict]);
    play.judge(&whole->core.snapshot, client, backend);
}

static void open_once(Span address)
{
    Endpoint client;
    if (play.opened)
        return;
    play.opened = true;
    if (!endpoint_parse(address, &client))
        endpoint_parse(span_of("203.0.113.9:4000"), &client);
    for (Rig *rig = rigs; rig < rigs + COUNT_OF(rigs); rig++)
        rig_open(rig, play.front_end, &client);
    compare();
}

static void send_from(Side side, Span bytes)
{
    open_once(span_of(""));
    if (rigs[0].ends[side].hung_up || !(rigs[0].is_open || rigs[1].is_open))
        return;
    /* The gate connects to no backend until it has read the balancer's header. */
    if (side == SIDE_BACKEND && rigs[0].gate.phase == GATE_HEADER)
        return;
    if (side == SIDE_BACKEND && rigs[0].gate.phase != GATE_TUNNEL)
        follow_backend(bytes);
    for (Rig *rig = rigs; rig < rigs + COUNT_OF(rigs); rig++)
        rig_send(rig, side, bytes);
}

static void play_word(Rig *rig, Span word, Span rest)
{
    const int level = span_index(word, level_names, LEVEL_COUNT);
    if (level >= 0)
        rig_decide(rig, (Level)level, (uint32_t)take_number(&rest, 4 * MINUTE));
    else if (span_is(word, "wait"))
        rig_wait(rig, take_number(&rest, DAY));
    else if (span_is(word, "stop"))
        rig_stop(rig, 10 * SECOND);
    else if (span_is(word, "hangup"))
        rig_hang_up(rig, span_is(rest, "B") ? SIDE_BACKEND : SIDE_CLIENT);
}

static void play_lines(Span lines)
{
    while (lines.size > 0) {
        Span rest = span_cut(&lines, "\n");
        const Span word = span_cut(&rest, " ");
        if (word.size == 2 && (word.data[1] == '>' || word.data[1] == '=')) {
            send_from(word.data[0] == 'B' ? SIDE_BACKEND : SIDE_CLIENT,
                      bytes_of(rest, word.data[0] == 'M'));
        } else if (span_is(word, "set")) {
            rigs[0].core.snapshot.plan = rigs[1].core.snapshot.plan = settings_from(rest);
            for (Rig *rig = rigs; rig < rigs + COUNT_OF(rigs); rig++)
                rig_wake(rig);
        } else if (span_is(word, enforcer_names[play.front_end])) {
            open_once(rest);
        } else if (span_is(word, "greeted")) {
            play_lines(span_of("B> 220 mx\nC> EHLO a\nB> 250-mx\\r\\n250 CHUNKING"));
        } else if (span_is(word, "envelope")) {
            play_lines(span_of("C> MAIL FROM:<a@b>\nB> 250 Ok\nC> RCPT TO:<c@d>\nB> 250 Ok"));
        } else {
            for (Rig *rig = rigs; rig < rigs + COUNT_OF(rigs); rig++)
                play_word(rig, word, rest);
        }
        compare();
    }
}

void script_play(FrontEnd front_end, Span script, Judge *judge)
{
    const Plan *defaults = settings_from(span_of(""));
    play = (struct Play){.front_end = front_end, .judge = judge};
    rig_init(&rigs[0], defaults, PACE_WHOLE, 0);
    rig_init(&rigs[1], defaults, PACE_RANDOM, script.size);
    play_lines(script);
    /* Whatever state the script left, silence ends the session. */
    play_lines(span_of("wait 86400000"));
    for (Rig *rig = rigs; rig < rigs + COUNT_OF(rigs); rig++) {
        REQUIRE(!rig->is_open && status_of(rig)->held == 0);
        REQUIRE(rig->core.ledger.closed == rig->core.ledger.count);
        rig_free(rig);
    }
}
