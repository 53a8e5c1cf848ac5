/* Takes output in order, and sees it through to a finished file or a resumable one. */
#ifndef SINK_SINK_H
#define SINK_SINK_H

#include "api/handle.h"
#include "pipeline/output_buffer.h"
#include "sink/checkpoints.h"

enum sink_form { SINK_TEXT, SINK_FRAMES, SINK_SINGLE_FRAME };

/* While a pipeline runs, this is its writer thread's. */
struct sink {
    permgen_job *job;
    enum sink_form form;
    struct output output;
    struct trailer trailer;
    struct frame_index index;
    struct checkpoints checkpoints;
    bool replaces, is_open;
    struct output_counts taken; /* in this run */
    uint64_t resumed_text_bytes;
    double total_text_bytes;
    ZSTD_CCtx *single_frame;
};

/* Looks at the output, which is `fd` if that is not negative. NULL on failure. */
struct sink *sink_new(permgen_job *job, enum sink_form form, const char *name, int fd);

/* Closes the output. An unfinished file is kept if it can be resumed, and the message says so. */
void sink_free(struct sink *sink);

/* Refuses an output that is this input. */
bool sink_spares(struct sink *sink, const struct stat *input, const char *input_name);

/* Refuses an existing file that no option accounts for. */
bool sink_check_name(struct sink *sink);

/* With `resumable`, the trailer must describe the job by now. */
bool sink_open(struct sink *sink, bool resumable);

bool sink_start_single_frame(struct sink *sink, uint64_t text_bytes, unsigned threads);

/* `self` is the sink. */
bool sink_take(void *self, const struct output_buffer *buffer, struct error *error);

/* Ends the output, with the trailer if it is frames, and sets the job's figures. */
bool sink_finish(struct sink *sink);

/* Sets the job's figures for a file of these totals and this size. */
void sink_report(const struct sink *sink, const struct totals *totals, uint64_t file_bytes);

#endif
