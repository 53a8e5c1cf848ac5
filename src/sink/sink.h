/* Takes output in order, and sees it through to a finished file or a resumable one. */
#ifndef SINK_SINK_H
#define SINK_SINK_H

#include "job/caller.h"
#include "job/job.h"
#include "pipeline/output_buffer.h"
#include "sink/checkpoints.h"

/* While a pipeline runs, only its writer thread uses this. */
struct sink {
    const struct job *job;
    struct caller *caller;
    struct output output;
    bool is_open;  /* sink_open() has succeeded, so this run may have written something */
    bool replaces; /* a file that has the final name may go; a resumed run inherits this */

    struct trailer trailer;         /* describes the job; gets its totals at the end */
    struct frame_index index;       /* all that is written, by earlier runs too */
    struct checkpoints checkpoints; /* for an unfinished file of frames */
    ZSTD_CCtx *single_frame;        /* the stream, for that form */

    /* For progress and figures. */
    struct output_counts taken;  /* by this run */
    uint64_t resumed_text_bytes; /* written by earlier runs */
    double total_text_bytes;     /* 0 if not known */
};

/* Examines the destination, and changes nothing there. NULL on failure. */
struct sink *sink_new(const struct job *job, struct caller *caller, struct destination destination);

/* Closes the output. An unfinished file is kept if it can be resumed, and the message says so. */
void sink_free(struct sink *sink);

/* Refuses an output that is this input. */
bool sink_check_not_input(struct sink *sink, const struct stat *input, const char *input_name);

/* Refuses an existing file, unless the job may replace or resume it. */
bool sink_check_name(struct sink *sink);

/* With `resumable`, the trailer must describe the job by now. */
bool sink_open(struct sink *sink, bool resumable);

bool sink_start_single_frame(struct sink *sink, uint64_t text_bytes, unsigned threads);

/* `self` is the sink. */
bool sink_take(void *self, const struct output_buffer *buffer, struct error *error);

/* Ends the output, with the trailer if it is frames, and sets the figures. */
bool sink_finish(struct sink *sink);

/* Sets the figures for a file of these totals and this size. */
void sink_report(const struct sink *sink, const struct totals *totals, uint64_t file_bytes);

#endif
