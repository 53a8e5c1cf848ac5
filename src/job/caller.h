/* What a running call shares with its caller: the request to stop comes in, and notes, progress,
 * figures and the error go out. */
#ifndef JOB_CALLER_H
#define JOB_CALLER_H

#include "core/big.h"
#include "core/bounds.h"
#include "core/stop.h"
#include "input/oddities.h"

#include <limits.h>

enum { FIGURES = PERMGEN_WHY_CPU + 1 };

struct figures {
    char text[FIGURES][MAX(PATH_MAX, BIG_TEXT_BYTES)]; /* "" where there is none */
};

/* What the call is doing. It is set while the call has no other threads, but for `text_bytes`. */
struct activity {
    bool is_shown;
    permgen_phase phase;
    const uint64_t *steps; /* a counter of the calling thread's, or NULL */
    uint64_t total_steps;
    _Atomic uint64_t lines, text_bytes;
    uint64_t resumed_text_bytes;
    double total_text_bytes;
};

/* Unless a field says otherwise, only the calling thread uses it. */
struct caller {
    struct stop stop; /* for any thread */
    struct error error;
    struct figures figures;

    permgen_note_fn *on_note;
    void *note_context;
    struct oddity_log oddities; /* of this call's input */

    permgen_progress_fn *on_progress;
    void *progress_context;
    struct activity activity;
    double start_time;
    bool is_attempting;       /* see caller_begin_attempt() */
    atomic_bool is_reporting; /* lets one thread at a time report, and guards the next field */
    double next_progress_time;
};

/* Starts a call. Before the first, the caller is all zeros. */
void caller_reset(struct caller *caller);

void caller_note(const struct caller *caller, bool vital, const char *format, ...)
    PRINTF_LIKE(3, 4);

/* During a phase that goes on for long, each stop_check() reports it. `steps` is borrowed. */
void caller_begin_phase(struct caller *caller, permgen_phase phase, const uint64_t *steps,
                        uint64_t total_steps);
void caller_end_phase(struct caller *caller);

/* Between these two, work that the call can do without is stopped once the call has taken half a
 * second, and its failure is forgotten. Only while the call has no other threads. */
void caller_begin_attempt(struct caller *caller);
void caller_end_attempt(struct caller *caller);

/* Begins the last phase, whose progress is in text. */
void caller_begin_work(struct caller *caller, uint64_t resumed_text_bytes, double total_text_bytes);

/* For any thread. Reports it, if a tenth of a second has gone by since the last report. */
void caller_progress(struct caller *caller, uint64_t lines, uint64_t text_bytes);

void caller_set_figure(struct caller *caller, permgen_figure_id figure, uint64_t value);
void caller_set_text_figure(struct caller *caller, permgen_figure_id figure, const char *value);

#endif
