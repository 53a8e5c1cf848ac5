/* Puts text through one libzstd stream, on libzstd's own threads. */
#ifndef OUTPUT_SINGLE_FRAME_H
#define OUTPUT_SINGLE_FRAME_H

#include "format/ending.h"
#include "job/job.h"

#include <zstd.h>

/* Set `writer` and `stop` before it is opened. All zeros may be closed. */
struct single_frame {
    ZSTD_CCtx *context;
    struct byte_writer writer;
    const struct stop *stop;
    bool is_busy; /* it has been given text, and not yet ended */
};

/* With fewer threads if that many cannot be started. */
bool single_frame_open(struct single_frame *frame, const struct output_rules *rules,
                       uint64_t text_bytes, unsigned threads, struct error *error);

bool single_frame_add(struct single_frame *frame, struct bytes text, struct error *error);
bool single_frame_end(struct single_frame *frame, struct error *error);

void single_frame_close(struct single_frame *frame);

#endif
