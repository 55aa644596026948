/* The addresses that have brought mail in calm times, in fixed memory. A flood from many addresses
   need not stop them. */
#pragma once

#include "config/base/text.h"

enum { REGULARS_SETS = 4096, REGULARS_WAYS = 4 };

/* One is recent after a calm minute, and usual after two calm hours. Spam may leave at first, so a
   flood can come from recent ones too. */
typedef enum { ADDRESS_NEW, ADDRESS_RECENT, ADDRESS_USUAL } AddressAge;

typedef struct {
    uint32_t tag;          /* 0 if the place is free */
    uint32_t first_minute; /* from 1; or 0 if it came before the restart */
    uint16_t calm_hours, idle_hours;
} Regular;

/* All zeros is empty. */
typedef struct {
    Regular sets[REGULARS_SETS][REGULARS_WAYS];
    uint32_t minutes;                /* that have ended */
    uint32_t known_until;            /* those that came after this minute are new */
    uint32_t newest;                 /* the minute in which the last new one came */
    uint32_t saved_until, next_save; /* `known_until` at the last save, and a minute */
} Regulars;

/* `address` is the hash of its name. */
void regulars_note(Regulars *regulars, uint64_t address);
AddressAge regulars_age_of(const Regulars *regulars, uint64_t address);
/* How the new addresses' mail fared in the queue. A pile has them forgotten. */
typedef enum { MINUTE_CALM, MINUTE_RISING, MINUTE_PILED } MinuteKind;
void regulars_end_minute(Regulars *regulars, MinuteKind kind);
/* An hour in which the recent addresses' mail was not calm forgets them. */
void regulars_end_hour(Regulars *regulars, bool was_calm);

#define REGULARS_LINE_NAME "known"
enum { REGULARS_TEXT_SIZE = REGULARS_SETS * REGULARS_WAYS * 36 };

/* True if more are known than were last written, and it is time. */
bool regulars_need_saving(const Regulars *regulars);
/* A line for each address that is not new. */
void regulars_write(Regulars *regulars, Text *text);
/* Takes such a line, less its name. False if it is damaged. */
bool regulars_read(Regulars *regulars, Span fields);
