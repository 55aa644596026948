/* Talking to the service. */
#pragma once

#include "monitor/wording/report.h"
#include "service/bpctl/commands.h"

enum { ANSWER_MS = 3000 };

/* The one client, for the pipe that the arguments name. */
BpClient *client_for(const Arguments *arguments);
/* Why there was no answer, and what to do. */
const char *unreachable_reason(const Arguments *arguments, BpResult result);

/* Sends the request. If it fails, prints why and returns the exit code for that. */
Exit ask(const Arguments *arguments, BpRequest *request, BpReply *reply);
Exit ask_verb(const Arguments *arguments, const char *verb, BpReply *reply);
/* Prints nothing. */
BpResult ask_quietly(const Arguments *arguments, const char *verb, BpReply *reply);

/* Adds the word `by`, with the name of the account that runs bpctl. */
void request_add_account(BpRequest *request);
/* 0 if the reply lacks it. */
uint64_t reply_number(const BpReply *reply, const char *name);

/* Each gives the program's one report, which lasts until the next of these calls. */

/* Those parts of the service's report; or NULL, with the cause in *result unless that is NULL. */
const Report *ask_report_quietly(const Arguments *arguments, ReportPart parts, BpResult *result);
/* The same, but it prints the cause, and *code is the exit code. */
const Report *ask_report(const Arguments *arguments, ReportPart parts, Exit *code);
const Report *report_of(const BpReply *reply);

/* Prints one part of a report as JSON. */
void print_report_json(const Report *report, ReportPart part);

#define EACH_VALUE(value, reply, name)                                                             \
    for (const char *(value) = bp_next(reply, name, NULL); (value);                                \
         (value) = bp_next(reply, name, value))
