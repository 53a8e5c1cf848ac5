/* The handle behind the public interface, and what each call does on its way in and out. */
#ifndef API_HANDLE_H
#define API_HANDLE_H

#include "input/list.h"
#include "job/options.h"
#include "plan/sections.h"

#include <limits.h>

enum { FIGURES = PERMGEN_PATH + 1 };

/* State that one call leaves for the next of its sort. Any other call drops it. */
struct sequel {
    void *state;
    void (*drop)(void *state);
};

struct permgen_job {
    struct options options;
    struct buffer lists; /* of struct list */
    struct error error;
    /* Set by permgen_cancel(), and by a thread that fails, for the others to see. */
    atomic_bool stop;
    struct sequel sequel;

    permgen_note_fn *on_note;
    void *note_context;
    permgen_progress_fn *on_progress;
    void *progress_context;
    double next_progress; /* for whichever one thread is reporting */

    /* Derived from the options by job_prepare(). */
    struct input_rules input_rules;
    struct line_rules line_rules;
    uint64_t seed;
    bool seed_drawn;

    char figure[FIGURES][PATH_MAX]; /* "" where there is none */
    char answer[BIG_TEXT_BYTES];
    uint8_t separator[3 * WORD_MAX_BYTES];
    struct phrase starts_with;
};

static inline struct list *job_lists(const permgen_job *job) {
    return (struct list *)job->lists.data;
}

static inline size_t job_list_count(const permgen_job *job) {
    return job->lists.size / sizeof(struct list);
}

/* Forgets the last call's message, figures and sequel. */
void job_begin(permgen_job *job);

/* The status of the call. A failure uses up a request to stop. */
permgen_status job_end(permgen_job *job);

void job_note(const permgen_job *job, bool vital, const char *format, ...) PRINTF_LIKE(3, 4);

/* Passes it on, if a tenth of a second has gone by. */
void job_progress(permgen_job *job, permgen_progress progress);

void job_set_figure(permgen_job *job, permgen_figure_id figure, uint64_t value);

enum { SIZE_TEXT_BYTES = 32 };

const char *size_text(const struct big *bytes, char out[SIZE_TEXT_BYTES]);

#endif
