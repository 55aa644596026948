/* The senders that can be held to account, in fixed memory. Each message is charged to one of them,
   so their shares add up. Times are on the clock that never goes back. */
#pragma once

#include "monitor/senders/identity.h"
#include "monitor/senders/lobby.h"
#include "monitor/senders/origins.h"

typedef enum {
    ACCOUNT_LOGIN,
    ACCOUNT_CLAIM,          /* an unverified login, from one address */
    ACCOUNT_CLAIM_ANYWHERE, /* the same from all addresses: it is only named, and charged nothing */
    ACCOUNT_TRUSTED,        /* an envelope sender, from TrustedServers */
    ACCOUNT_MAILBOX,        /* an envelope sender, from strangers */
    ACCOUNT_ADDRESS,        /* what one address brings, where no envelope stands out */
    ACCOUNT_NEWCOMERS,      /* strangers from new addresses, where none stands out */
    ACCOUNT_RECENT,         /* likewise from recent ones; the crowds are in order of AddressAge */
    ACCOUNT_REGULARS,       /* likewise from the usual ones */
    ACCOUNT_NOBODY,         /* mail that is exempt, or whose sender is not known */
    ACCOUNT_KIND_COUNT
} AccountKind;

typedef struct {
    AccountKind kind;
    uint64_t hash;
    uint64_t domain; /* of a login; 0 if it has none */
} AccountKey;

/* What mail can make short. The queue's unit is a recipient, and the disk's a byte. */
typedef enum { STORE_QUEUE, STORE_DISK, STORE_COUNT } Store;

/* What is seen of a store at one step. */
typedef struct {
    bool is_read;
    bool is_short;
    bool is_raised;           /* short, or not back at Normal, which a restart takes for Normal */
    bool is_closed;           /* mail is refused, so senders will bring it later */
    bool can_hold;            /* no server that asks is unable to keep a sender waiting */
    bool is_at_least;         /* there may be more */
    bool is_listed;           /* it is a spool, and all its files were counted */
    uint64_t identity;        /* changes when another volume is meant */
    uint64_t time, oldest_at; /* in Unix ms; no mail in it came before the second, which may be 0 */
    double amount;
    double scale;   /* so much mail makes it short */
    double minimum; /* less is never a flood */
} StoreSight;

/* One sender's part in one store. shares.c keeps it. */
typedef struct {
    double fresh;             /* came since the last step */
    double recent;            /* came in about ten minutes */
    double latest;            /* the same, or in less time where much mail comes */
    double unplaced;          /* came lately, and has not been seen in the store */
    double held;              /* is thought to be in it */
    double most;              /* could be in it */
    double young;             /* the part of what is held which came lately, or in doubt */
    double newest;            /* and that which came in the last seconds */
    double claim;             /* the rise that was put down to others while its own mail came */
    double surplus;           /* what is held and unusual, and no stall explains */
    double unproven;          /* unusual, but a stall might explain it */
    double blamed;            /* is held by it and its small parts; heavy.c sets this */
    double spent;             /* of its allowance; below 0 after an outage */
    double hour, peak, usual; /* in this hour, its busiest of the last day, and of those before */
} Stake;

/* After longer, senders give up and bounce their mail. */
#define HEAVY_REFUSED_MOST_MS DAY
/* Longer than any sender waits between two tries. */
#define HEAVY_RESPITE_MS (6 * HOUR)

#define HEAVY_PERIOD_MS (10 * MINUTE)
#define HOUR_SLICE_MS (2 * MINUTE)
enum { HOUR_SLICES = HOUR / HOUR_SLICE_MS, ACCOUNTS_MOST = 1024 };

/* The messages that would be on their way out, if a sender's mail left after a certain time. */
typedef struct {
    double waiting;
    double rise; /* of those, in about ten minutes */
} Transit;

enum { TRANSIT_NONE, TRANSIT_2_S, TRANSIT_5_S, TRANSIT_15_S, TRANSIT_40_S, TRANSIT_TIMES };
enum { BATCHES_KEPT = 48 };

/* A sender's followed files, by the last count of the spool. followed.c keeps it. */
typedef struct {
    double waiting;
    double young;     /* of those, so many have not had time to leave */
    double passing;   /* and so many seem to be on their way out */
    double left;      /* in the last seconds */
    double passed;    /* left in about ten minutes, and did not wait */
    double longest_s; /* that one of late has taken to leave, if it did not wait */
} OwnFiles;

/* What its mail did, when it was let send alone. */
typedef enum { TRIED_NOT, TRIED_STAYS, TRIED_LEAVES } TrialOutcome;

/* A sender whose mail a stall could also explain is deferred in doubt, and named only if that ends
 * the rise, and its return brings the rise back. */
typedef struct {
    bool stands;
    bool is_weak;           /* it would be beside a stall, if it could not be kept waiting */
    double gain, gain_most; /* of the queue since it was deferred, and that which lets it go */
    double pace;            /* its recipients in about ten minutes, before */
    double part;            /* of its mail, that would stay */
    bool is_let_send;       /* the rise ended, and must now be seen to come back with its mail */
    double due, swing; /* what that mail would have added since, and what may be on its way out */
    uint64_t since, ends_at;
} Presumption;

typedef enum { STANDS_CLEAR, STANDS_PROLIFIC, STANDS_FILLING } SenderStanding;

typedef enum {
    DEFERRAL_NONE,
    DEFERRAL_WAIT,     /* it is kept waiting, and never refused */
    DEFERRAL_IN_DOUBT, /* likewise, but it is refused where waiting cannot keep its mail out */
    DEFERRAL_PROVEN
} Deferral;

typedef struct {
    AccountKey key;
    SenderName name;   /* empty in a crowd, and in one that has not sent since the restart */
    AccountKey parent; /* a stranger is a part of its address, and that of a crowd */
    Stake shares[STORE_COUNT];
    uint64_t messages, unconfirmed; /* since the last step */
    uint64_t hour_messages;         /* in this hour */
    uint64_t unconfirmed_at;        /* when it was last charged for a mere question; or 0 */
    uint64_t peak_at;               /* when its busiest hours began to be noted; or 0 */
    uint32_t slices[HOUR_SLICES];   /* of recipients, up to slice number `slice` */
    uint64_t slice, in_hour;
    float batches[BATCHES_KEPT]; /* of recipients; batches.c keeps them */
    double since_oldest;         /* at most so many came since the queue's oldest file */

    /* Of what came in about ten minutes. */
    double recent_messages;
    Transit transits[TRANSIT_TIMES]; /* from the shortest time to the longest */
    double unusual;                  /* the fraction that is beyond its usual */

    OwnFiles files;
    /* by_files.c keeps these. */
    double files_held;   /* that waited at the last step, */
    double files_change; /* so many more than at the one before, */
    double files_rise;   /* and in about ten minutes */

    /* By the fit of stayers.c. Followed files give `staying`, `passing` and `is_seen_to_leave`
     * instead. */
    double part;           /* of its mail, that stays by the best fit */
    double staying;        /* so much of about ten minutes' may have stayed in the queue */
    double passing;        /* so much is only on its way out */
    bool stays_whole;      /* all of it does, by a fit that has been close all along */
    bool is_shown;         /* no set without it explains the queue's rise */
    bool is_seen_to_leave; /* no set with it does */
    bool is_doubted;       /* the rise is as well explained with it as without */
    bool is_much_doubted;  /* and that concerns enough mail to try it */

    double in_doubt; /* what it has brought in doubt, beyond its usual */
    double brought;  /* likewise in the time that `young` covers */

    /* stall.c keeps these. */
    bool is_apart;        /* the rise began before its burst, or well after */
    bool is_beside_stall; /* so, or for its size, the rise may be other people's mail */
    Presumption presumption;

    /* trial.c keeps these. */
    bool is_tried; /* it is deferred, but for its turn */
    bool has_turn;
    bool is_idle; /* it has let its turn go by, and not sent since */
    TrialOutcome outcome;
    double in_turn; /* recipients, since its turn began */
    uint64_t turn_at, outcome_at;
    double outcome_level; /* of the queue */

    bool fills[STORE_COUNT];      /* its mail is what makes that store short */
    bool is_counted[STORE_COUNT]; /* so is its own, or it is a part of one whose mail is */
    bool is_restored;             /* it has been heavy since before the restart */
    bool is_exempt;               /* since it was charged */
    bool is_prolific;             /* a login that has reached LoginAlert or LoginLimit */
    bool has_flooded;             /* in this hour */
    Deferral deferral;            /* for what it fills, or may fill */
    Lobby lobby;
    SenderStanding standing;  /* at the last step */
    uint64_t respite_ends_at; /* which follows its day of refusal; or 0 */
    uint64_t opened_at;
    uint64_t named_at;  /* when it was last named anew */
    uint64_t filled_at; /* when it last made a store short */

    Origins origins[STORE_COUNT]; /* of ACCOUNT_MAILBOX only */
} Account;

/* Those that logins have been of. logins.c keeps it. */
typedef struct {
    uint64_t first[2]; /* as in bob@corp.test, and as in CORP\bob; or 0 */
    bool has_several;
    bool is_unsaved;
} LoginDomains;

/* All zeros is empty. */
typedef struct {
    size_t count;
    uint64_t hashes[ACCOUNTS_MOST]; /* apart, to be quick to search */
    Account all[ACCOUNTS_MOST];
    LoginDomains domains;
    Regulars regulars;
    uint64_t exempt_hash; /* of the list that they are marked by; or 0 */
} Accounts;

#define EACH_ACCOUNT(it, accounts)                                                                 \
    for (Account * (it) = (accounts)->all; (it) < (accounts)->all + (accounts)->count; (it)++)

/* As the first three fields of a line in a state file. Reading takes them from the line. */
void account_key_write(AccountKey key, Text *text);
bool account_key_read(Span *line, AccountKey *key);
/* NULL if there is none. A login is found in any of its spellings. */
Account *accounts_find(Accounts *accounts, AccountKey key);
/* Finds it or makes it. With no room, the one that matters least makes way. */
Account *accounts_open(Accounts *accounts, AccountKey key, const SenderName *name, uint64_t now);
/* The same for a key that was stored, which is never taken for another. */
Account *accounts_reopen(Accounts *accounts, AccountKey key, const SenderName *name, uint64_t now);

/* An age is in slices, from 0 for this one to less than HOUR_SLICES. */
void account_add_recipients_of_age(Account *account, uint64_t recipients, size_t age, uint64_t now);
uint32_t account_recipients_of_age(Account *account, size_t age, uint64_t now);
/* At least so many came in the last hour. */
uint64_t account_recipients_in_hour(Account *account, uint64_t now);
static inline bool account_is_crowd(AccountKind kind)
{
    return kind >= ACCOUNT_NEWCOMERS && kind <= ACCOUNT_REGULARS;
}
/* True if it may stand for many people. */
static inline bool account_is_group(AccountKind kind)
{
    return kind >= ACCOUNT_ADDRESS;
}
static inline bool account_fills_any(const Account *account)
{
    return account->fills[STORE_QUEUE] || account->fills[STORE_DISK];
}
static inline bool account_is_presumed(const Account *account)
{
    return account->fills[STORE_QUEUE] && account->presumption.stands &&
           !account->fills[STORE_DISK];
}
/* It makes a store short, and that is more than a presumption. */
static inline bool account_is_heavy(const Account *account)
{
    return account_fills_any(account) && !account_is_presumed(account);
}
