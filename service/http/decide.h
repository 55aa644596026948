/* /decide's questions and answers, and /accepted's reports, in admission's terms. */
#pragma once

#include "service/http/query.h"
#include "service/link/admission.h"

/* What to tell the caller, unless `is_held`: then wait out its delay and call http_decide_again. */
typedef struct {
    Decision decision;
    bool is_held;
    bool is_in_doubt; /* so the hold is also over once http_is_in_doubt is false */
} HttpRuling;

HttpRuling http_decide(const CoreLink *core, const HttpQuery *query, uint64_t now);
bool http_is_in_doubt(const CoreLink *core, const HttpQuery *query);
/* Ends a hold. The result is never another delay. */
Decision http_decide_again(const CoreLink *core, const HttpQuery *query);
/* Counts a message that the caller's server has accepted. */
void http_accept(const CoreLink *core, const HttpQuery *query, Span files, uint64_t now);
/* Adds the line that `bpctl decide` prints. */
void http_write_decision(Decision decision, Text *body);
