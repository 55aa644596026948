/* What a well guarded server has, and for each thing that this one lacks, the command for it. */
#pragma once

#include "monitor/wording/report.h"

typedef enum {
    ITEM_DISKS,
    ITEM_SERVER,
    ITEM_ALERTS,
    ITEM_HEARTBEAT,
    ITEM_CLEANING,
    ITEM_COUNT
} Item;

typedef struct {
    const char *id;    /* for programs */
    const char *title; /* for people */
    bool is_done;
    char words[SENTENCE_SIZE];
    char command[SENTENCE_SIZE]; /* "" if it is done */
} ChecklistItem;

typedef struct {
    const Report *status; /* NULL if no service has answered */
    const MailServer *server;
    bool has_connector; /* the server's own files call BackPressure */
    /* The kinds of old log on this machine: the names of those that have a rule, and of those that
       lack one the keys that give it, as bpctl set takes them. */
    const char *cleaned, *cleaning_keys;
} ChecklistFacts;

void checklist_make(const ChecklistFacts *facts, ChecklistItem items[ITEM_COUNT]);
