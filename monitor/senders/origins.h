/* The addresses that one envelope sender's mail in a store came from. Anyone can claim an envelope,
   so its owner must not be refused for what other addresses have brought. */
#pragma once

#include "monitor/senders/regulars.h"

/* Where a message came from. */
typedef struct {
    uint32_t tag; /* of its address. In a pool it is the age, which no address has */
    AddressAge age;
} Provenance;

typedef enum {
    ORIGIN_IS_OPEN,
    ORIGIN_IS_CLEAR, /* its files are seen to leave */
    ORIGIN_IS_DEFERRED
} OriginStanding;

typedef struct {
    Provenance from;
    OriginStanding standing;
    float files, passing; /* at the last count, and so many of those may be on their way out */
    float gone;           /* files that left without waiting */
    double amount;        /* of its mail, that may be in the store */
} MailOrigin;

enum {
    ORIGIN_POOLS = ADDRESS_USUAL + 1,
    ORIGINS_OF_A_SIDE = 6, /* so many may be owners, and as many forgers */
    ORIGINS_MOST = ORIGIN_POOLS + 2 * ORIGINS_OF_A_SIDE
};

/* First come the pools, by age, of the addresses that have no place of their own. All zeros is
   empty. */
typedef struct {
    MailOrigin all[ORIGINS_MOST];
} Origins;

/* `address` is the hash of its name. */
Provenance provenance_of(uint64_t address, AddressAge age);
/* The one that answers for such mail. */
MailOrigin *origins_find(Origins *origins, Provenance from);
/* The same, but it is given a place of its own if one can be spared. */
MailOrigin *origins_open(Origins *origins, Provenance from);
void origins_begin_count(Origins *origins);

/* At each step, one of these two corrects the amounts. The first is for an envelope whose followed
   files are what it holds, of which `passing` are on their way out. */
void origins_take_files(Origins *origins, double passing);
/* Mail that `held` has no room for may not have been counted yet, so `kept` of it remains. */
void origins_estimate(Origins *origins, double held, double kept);
/* So much of `held` is from new addresses that have not been judged one by one. */
double origins_held_by_newcomers(Origins *origins, double held);

typedef struct {
    double held, least;
    bool is_urgent;  /* little room is left */
    bool is_leaving; /* other mail is, so this would too if it could */
} OriginsSight;

/* Defers as few as explain what is held, to within the least. */
void origins_judge(Origins *origins, OriginsSight sight);
void origins_release(Origins *origins);
bool origins_defer(const Origins *origins, Provenance from);

/* Those that are deferred or clear, for a restart. All zeros is none. */
typedef struct {
    size_t count;
    struct KeptOrigin {
        uint32_t tag;
        uint32_t gone; /* 0 if it is deferred */
    } all[ORIGINS_MOST];
} KeptOrigins;

/* Adds to `kept`, but for those that it has. */
void origins_keep(const Origins *origins, KeptOrigins *kept);
void origins_restore(Origins *origins, const KeptOrigins *kept, double held);
