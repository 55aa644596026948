/* Keeps what is known of Exchange up to date. With no Exchange it starts no thread or timer. */
#pragma once

#include "monitor/rules/exchange_status.h"

/* `beside` is written only on the loop, for the life of the process. */
void exchange_watch_start(ExchangeStatus *exchange);
