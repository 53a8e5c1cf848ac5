/* What a running call shares with its caller: the request to stop comes in, and notes, progress,
 * figures and the error go out. */
#ifndef JOB_CALLER_H
#define JOB_CALLER_H

#include "core/stop.h"

#include <limits.h>

enum { FIGURES = PERMGEN_PATH + 1 };

/* All zeros is ready for use. Unless a field says otherwise, only the calling thread uses it. */
struct caller {
    struct stop stop; /* for any thread */
    struct error error;

    permgen_note_fn *on_note;
    void *note_context;

    /* For whichever one thread is reporting progress. */
    permgen_progress_fn *on_progress;
    void *progress_context;
    double next_progress_time;

    char figure[FIGURES][PATH_MAX]; /* "" where there is none */
};

/* Forgets the last call's error and figures. */
void caller_reset(struct caller *caller);

void caller_note(const struct caller *caller, bool vital, const char *format, ...)
    PRINTF_LIKE(3, 4);

/* Passes it on, if a tenth of a second has gone by since the last time. */
void caller_progress(struct caller *caller, permgen_progress progress);

void caller_set_figure(struct caller *caller, permgen_figure_id figure, uint64_t value);
void caller_set_text_figure(struct caller *caller, permgen_figure_id figure, const char *value);

#endif
