/* Has a GPU write a cursor's text into the caller's memory on that GPU. */
#ifndef API_DEVICE_READING_H
#define API_DEVICE_READING_H

#include "api/cursor.h"
#include "pipeline/drawing.h"

/* What a cursor keeps from one such read to the next. Set `max_blocks`, and leave the rest as
 * zeros. */
struct device_reader {
    uint64_t max_blocks;
    struct gpu *gpu;
    struct gpu_stream *stream;
    size_t wanted_arena_bytes; /* when the stream was made; the card may have had less */
    struct drawing drawing;
};

/* Waits for the work that it has queued. It can be used again. */
void device_reader_close(struct device_reader *reader);

struct device_read {
    struct device_span buffer;
    void *stream; /* the caller's */
    bool whole_lines;
};

/* As cursor_read(), for a cursor with a catalog. On failure it does not move, and `size` is 0. */
bool cursor_read_to_device(struct cursor *cursor, struct device_reader *reader,
                           const struct device_read *read, size_t *size, struct error *error);

#endif
