/* Anyone can claim an envelope, so one that is heavy is refused only where its mail comes from. */
#include "monitor/senders/usual.h"
#include "monitor/senders/waiting.h"
#include "service/link/admission.h"
#include "tests/unit/check.h"
#include "tests/unit/spool.h"

#define GENERAL "Rules=General|QueueDatabasePath=C:\\Q|WeighMessageSize=false"
#define OWNER "2001:db8:1:%u::1"
#define FORGER "2001:db8:2:%u::1"

enum { HIGH = 4000 };

/* It sends from `addresses` in turn, and takes as many others every `moves_s`. */
typedef struct {
    const char *address; /* a pattern */
    uint64_t per_minute, stuck_percent, begins_s;
    uint64_t addresses, moves_s, lag_s, bytes;
    uint64_t tried, refused;
} Client;

static Random dice;
static Client owner, forger;
static const char *claimed;
static bool reports_files;
static uint64_t began_at;

static void send(Client *it)
{
    const MailLink link = mail_link_of(&core.link);
    const uint64_t moves = it->moves_s > 0 ? (now - began_at) / SECOND / it->moves_s : 0;
    const Phrase text = numbered(it->address, moves * it->addresses + it->tried++ % it->addresses);
    Address address;
    assert_true(address_parse(span_of(text.text), &address));
    Envelope envelope =
        envelope_make(link.plan->config, &address, false, span_of(""), span_of(claimed));
    envelope.reports_acceptance = true;
    Admission admission = admission_by_http(false, false);
    if (admission_ask(&admission, &link, envelope, now).verdict == VERDICT_REJECT) {
        /* A short disk also refuses everyone alike. */
        it->refused += charge_deferral(link.tally, link.plan->config, &envelope.identity) > 0;
        return;
    }
    const bool stays = random_between(&dice, 1, 100) <= it->stuck_percent;
    const uint64_t lag_ms = random_between(&dice, 0, (it->lag_s + 3) * SECOND);
    const Span file = spool_add(it->address, stays ? STAYS : now + lag_ms);
    envelope_accept(&link, &envelope,
                    (AcceptedMail){1, KB + it->bytes, reports_files ? file : span_of("")}, now);
    spool_disk_used += stays ? it->bytes : 0;
}

/* Gives the longest queue. */
static uint64_t play_for(uint64_t ms)
{
    uint64_t longest = 0;
    for (const uint64_t ends_at = now + ms; now < ends_at;) {
        for (uint64_t i = 0; i < 200; i++)
            for (Client *it = &owner; it; it = it == &owner ? &forger : NULL)
                if (now >= began_at + it->begins_s * SECOND &&
                    random_between(&dice, 1, 30 * 200) <= it->per_minute)
                    send(it);
        longest = max_u64(longest, spool_step());
    }
    return longest;
}

static void start(void)
{
    reset(GENERAL);
    core.link.activity->front_ends[FRONT_END_HTTP].listening = true;
}

static void begin(const char *envelope, bool with_files, Client honest, Client forging)
{
    dice = (Random){1};
    claimed = envelope;
    reports_files = with_files;
    owner = honest;
    forger = forging;
    spool_reset();
    start();
    began_at = now;
}

static void restart(void)
{
    static char file[WAITING_TEXT_SIZE], usual[USUAL_TEXT_SIZE];
    static Waiting saved;
    Text text = TEXT_ON(file), other = TEXT_ON(usual);
    const uint64_t count = spool_step(), stopped_at = now;
    waiting_take(&saved, core.link.tally, core.snapshot.plan->config, now, now);
    waiting_write(&saved, &text);
    usual_write(core.link.tally, &other);
    start();
    now = stopped_at;
    assert_true(usual_read(core.link.tally, span_of(usual)) && waiting_read(&saved, span_of(file)));
    waiting_follow_files(&saved, core.link.tally);
    const StoreSight sights[STORE_COUNT] = {{.is_read = true, .amount = (double)count}};
    assert_true(waiting_restore(&saved, core.link.tally, sights, now, now));
    spool_step();
}

static void assert_only_the_forger_is_stopped(const char *title)
{
    assert_row(play_for(10 * MINUTE) < HIGH && owner.refused == 0 && forger.refused > 0, title);
    const uint64_t passed = forger.tried - forger.refused;
    restart();
    assert_row(play_for(10 * MINUTE) < HIGH && owner.refused == 0, title);
    assert_row(forger.tried - forger.refused < passed + 100 || forger.moves_s > 0, title);
}

TEST(the_owner_passes_however_the_forger_moves)
{
    static const struct {
        const char *title;
        uint64_t addresses, moves_s, stuck_percent;
    } rows[] = {{"stays", 1, 0, 100},         {"moves", 1, 25, 100},
                {"moves quickly", 1, 2, 100}, {"three addresses", 3, 0, 100},
                {"twenty", 20, 0, 100},       {"a botnet", 3000, 0, 100},
                {"half leaves", 1, 25, 50},   {"half of a botnet's leaves", 300, 0, 50}};
    for (size_t i = 0; i < COUNT_OF(rows) * 4; i++) {
        begin(i % 2 ? "<>" : "ceo@partner.test", i / 2 % 2, (Client){OWNER, 60, .addresses = 1},
              (Client){FORGER, 3000, rows[i / 4].stuck_percent, 180, rows[i / 4].addresses,
                       .moves_s = rows[i / 4].moves_s});
        assert_only_the_forger_is_stopped(rows[i / 4].title);
    }
}

TEST(an_owner_that_was_never_seen_passes_a_forger_with_a_few_addresses)
{
    for (size_t with_files = 0; with_files < 2; with_files++) {
        begin("ceo@partner.test", with_files, (Client){OWNER, 6, 0, 200, .addresses = 50},
              (Client){FORGER, 3000, 100, 10, .addresses = 4});
        assert_only_the_forger_is_stopped(with_files ? "files" : "no files");
    }
}

TEST(files_show_that_an_owner_which_outsends_the_forger_is_not_it)
{
    for (uint64_t lag_s = 0; lag_s <= 20; lag_s += 10) {
        begin("news@partner.test", true, (Client){OWNER, 1800, .addresses = 1, .lag_s = lag_s},
              (Client){FORGER, 900, 100, 0, 1, .moves_s = 200});
        assert_only_the_forger_is_stopped(count_phrase(lag_s).text);
    }
}

TEST(a_new_owner_whose_files_leave_passes_a_botnet)
{
    static const uint64_t rows[][2] = {{60, 1}, {600, 1}, {30, 4}};
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        begin("ceo@partner.test", true, (Client){OWNER, rows[i][0], .addresses = rows[i][1]},
              (Client){FORGER, 3000, 100, 0, .addresses = 3000});
        assert_only_the_forger_is_stopped(count_phrase(i).text);
    }
}

TEST(a_flood_of_bounces_from_known_addresses_is_stopped_too)
{
    for (size_t with_files = 0; with_files < 2; with_files++) {
        begin("<>", with_files, (Client){OWNER, 0, .addresses = 1},
              (Client){FORGER, 6, .addresses = 100});
        play_for(3 * HOUR);
        forger.per_minute = 3000;
        forger.stuck_percent = 100;
        assert_true(play_for(10 * MINUTE) < HIGH);
    }
}

TEST(a_forger_that_fills_the_disk_is_refused_at_each_of_its_addresses)
{
    for (size_t with_files = 0; with_files < 2; with_files++) {
        begin("ceo@partner.test", with_files, (Client){OWNER, 120, .addresses = 1},
              (Client){FORGER, 60, 100, 180, 2, .bytes = 20 * MB});
        spool_disk_used = 92 * GB;
        play_for(20 * MINUTE);
        assert_true(owner.refused == 0 && forger.refused > 0 && spool_disk_used < 99 * GB);
    }
}

TEST(a_stall_gets_no_owner_refused)
{
    for (uint64_t i = 0; i < 4; i++) {
        begin("ceo@partner.test", true, (Client){OWNER, 120, .addresses = 1},
              (Client){FORGER, 3000, 100, i % 2 * 300, .addresses = i / 2 ? 3000 : 1});
        play_for((i % 2 * 5 + 2) * MINUTE);
        owner.stuck_percent = 100;
        play_for(10 * MINUTE);
        assert_row(owner.refused == 0 && forger.refused > 0, count_phrase(i).text);
    }
}

TEST(a_known_owner_passes_any_forger)
{
    static const uint64_t addresses[] = {1, 1, 2, 5, 9, 30, 3000};
    for (uint64_t seed = 1; seed <= 24; seed++) {
        Random draw = {seed};
        Client honest = {OWNER, .per_minute = random_between(&draw, 2, 200)};
        honest.addresses = random_between(&draw, 1, 3);
        honest.lag_s = random_between(&draw, 0, 10);
        Client forging = {FORGER, .per_minute = random_between(&draw, 900, 4000), .begins_s = 300};
        forging.stuck_percent = random_between(&draw, 50, 100);
        forging.addresses = addresses[random_between(&draw, 0, COUNT_OF(addresses) - 1)];
        if (forging.addresses < 9)
            forging.moves_s = random_between(&draw, 0, 120);
        begin("ceo@partner.test", seed % 2, honest, forging);
        assert_row(play_for(20 * MINUTE) < HIGH && owner.refused == 0, count_phrase(seed).text);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_owner_passes_however_the_forger_moves),
        cmocka_unit_test(an_owner_that_was_never_seen_passes_a_forger_with_a_few_addresses),
        cmocka_unit_test(files_show_that_an_owner_which_outsends_the_forger_is_not_it),
        cmocka_unit_test(a_new_owner_whose_files_leave_passes_a_botnet),
        cmocka_unit_test(a_flood_of_bounces_from_known_addresses_is_stopped_too),
        cmocka_unit_test(a_forger_that_fills_the_disk_is_refused_at_each_of_its_addresses),
        cmocka_unit_test(a_stall_gets_no_owner_refused),
        cmocka_unit_test(a_known_owner_passes_any_forger),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
