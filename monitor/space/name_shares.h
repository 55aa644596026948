/* Finds the pattern of file name, such as u_ex*.log, that makes up most of one folder. */
#pragma once

#include "config/base/text.h"

enum { NAME_PATTERN_SIZE = 48, NAME_SHARES = 4 };

typedef struct {
    char pattern[NAME_PATTERN_SIZE];
    uint64_t files, bytes; /* never more than is true */
} NameShare;

/* All zeros for each folder. */
typedef struct {
    NameShare shares[NAME_SHARES];
} NameShares;

void name_shares_add(NameShares *shares, Span name, uint64_t bytes);
/* The pattern that several files and over half of the folder's bytes have, or NULL. */
const NameShare *name_shares_most(const NameShares *shares, uint64_t folder_bytes);
