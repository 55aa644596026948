/* The address that brings nearly all of one envelope sender's mail. Anyone can claim an envelope,
   so its owner, at another address, must not be refused for that. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* All zeros at first. Amounts are in recipients. */
typedef struct {
    uint64_t address; /* the hash of its name, by a majority vote; or 0 */
    double lead;      /* in that vote */
    double own, others;
} MailOrigin;

/* The address stays as it is while the sender `is_heavy`, since the refusal then skews the vote. */
void origin_note(MailOrigin *origin, uint64_t address, double recipients, bool is_heavy);
/* Keeps that fraction of the past. */
void origin_age(MailOrigin *origin, double kept);
/* That address, if it can have brought nearly all of the `held` that wait; or 0. */
uint64_t origin_sole(const MailOrigin *origin, double held);
