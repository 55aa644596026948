/* The parts of the step, in the order in which engine_step calls them. For this folder alone. */
#pragma once

#include "monitor/engine/engine.h"

/* Before the policy. */
void override_step(Engine *engine, Sample *sample, uint64_t now);
void senders_before_policy(Engine *engine, Sample *sample, uint64_t now);

/* After it, with the snapshot's clocks set. */
void senders_after_policy(Engine *engine);
void senders_stop(Engine *engine);
void outlooks_step(Engine *engine, StepKind kind, uint64_t elapsed);
void volume_warnings_step(Engine *engine, uint64_t elapsed);
void saved_step(Engine *engine, uint64_t time, bool is_last);
void schedule_step(Engine *engine, StepKind kind);
void causes_step(Engine *engine, const State *before);
void faults_step(Engine *engine);

/* After the front ends have heard. `jump` is how far the wall clock has moved by itself. */
void notices_step(Engine *engine, const State *before, StepKind kind, int64_t jump);
void record_step(Engine *engine, const Sample *sample);

/* As engine_note, for an entry about one resource. */
void record_note_about(Engine *engine, EntryKind kind, size_t index, const char *note);
/* The keeper has left a newer result than the snapshot's, which is about to take it. */
void causes_see_pass(Engine *engine, const Pass *pass, uint64_t time, uint64_t now);

/* SAVED_WARNINGS, as engine_read_saved and engine_write_saved. */
bool volume_warnings_read(Engine *engine, Span text);
void volume_warnings_write(Engine *engine, Text *text);

static inline void write_event(const Engine *engine, const Event *event)
{
    engine->effects->write_event(event);
}
