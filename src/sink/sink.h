/* Takes output in order, and sees it through to a finished file or a resumable one. */
#ifndef SINK_SINK_H
#define SINK_SINK_H

#include "job/caller.h"
#include "pipeline/output_buffer.h"
#include "sink/checkpoints.h"
#include "sink/single_frame.h"

/* While a pipeline runs, only its writer thread uses this. */
struct sink {
    const struct job *job;
    struct caller *caller;
    struct output output;
    bool has_journal; /* an unfinished file can be resumed */
    bool is_open;     /* sink_open() has succeeded, so this run may have written something */
    bool replaces;    /* a file that has the final name may go; a resumed run inherits this */

    struct trailer trailer;           /* describes the job; gets its totals at the end */
    struct frame_index index;         /* all that is written, by earlier runs too */
    struct checkpoints checkpoints;   /* with a journal */
    struct single_frame single_frame; /* for that form */

    /* For progress and figures. */
    struct output_counts taken; /* by this run */
    uint64_t file_bytes;
    double total_text_bytes; /* 0 if not known */
};

/* Examines the destination, and changes nothing there. With `may_resume`, a file of frames gets a
 * journal. NULL on failure. */
struct sink *sink_new(const struct job *job, struct caller *caller, struct destination destination,
                      bool may_resume);

/* Closes the output. An unfinished file is kept if it can be resumed, and the message says so. */
void sink_free(struct sink *sink);

/* Refuses an output that is this input, and otherwise keeps it as private as the input is. */
bool sink_add_input(struct sink *sink, const struct stat *input, const char *input_name);

/* Refuses a name that cannot be had: too long, or taken and not to be replaced or resumed. */
bool sink_check_name(struct sink *sink);

/* If it has a journal, the trailer must describe the job by now. */
bool sink_open(struct sink *sink);

bool sink_start_single_frame(struct sink *sink, uint64_t text_bytes, unsigned threads);

/* `self` is the sink. If text is cut short, `index` still counts the whole lines that went out. */
bool sink_take(void *self, const struct output_buffer *buffer, struct error *error);

/* Ends the output, with the trailer if it is frames, and sets the figures. */
bool sink_finish(struct sink *sink);

/* Sets the figures for a file of these totals and this size. */
void sink_report(const struct sink *sink, const struct totals *totals, uint64_t file_bytes);

#endif
