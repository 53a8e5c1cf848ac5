/* Turns a chunk into a frame, with the direct encoder or with libzstd. The choice is measured:
 *
 *  1. A chunk of small pieces goes to libzstd, as do a shuffle and a sample.
 *  2. Any other is encoded directly. A frame of very few bits a line is kept.
 *  3. libzstd is tried on the start of the text. A frame that clearly beats it is kept.
 *  4. Otherwise libzstd gets the whole text, and the smaller frame is kept.
 *
 * The frame depends on the chunk alone, so a resumed run and either back end give the same file. */
#ifndef ENCODE_ENCODER_H
#define ENCODE_ENCODER_H

#include "encode/direct.h"
#include "zstd/libzstd.h"

/* Makes a chunk's text, which lasts until the next call. */
struct text_source {
    /* The text may stop short, after `wanted_bytes`. */
    bool (*text)(void *self, const struct chunk *chunk, size_t wanted_bytes, struct bytes *text,
                 struct error *error);
    bool (*checksum)(void *self, const struct chunk *chunk, uint32_t *checksum,
                     struct error *error);
    void *self;
};

struct frame_rules {
    bool allows_direct;
    bool has_checksums;
    int level; /* libzstd's */
};

/* For one thread, and the chunks of one pass. */
struct encoder {
    struct frame_rules rules;
    struct text_source source;
    const struct stop *stop;
    struct direct_encoder direct;
    ZSTD_CCtx *compressor; /* made when it is first needed */
    struct buffer spare;   /* for a trial's frame, or a direct one that waits to be compared */
};

/* Borrows the source, the stamps and the stop. */
void encoder_init(struct encoder *encoder, struct frame_rules rules, struct text_source source,
                  struct stamp_cache *stamps, const struct stop *stop);
void encoder_destroy(struct encoder *encoder);

/* Where a chunk's output goes, and what has been put there. */
struct chunk_output {
    uint8_t *out;
    size_t room;
    size_t size, text_bytes;
    bool is_direct;
};

enum output_status { OUTPUT_WRITTEN, OUTPUT_NEEDS_ROOM, OUTPUT_FAILED };

/* frame_bound() is always enough room. Less may do for a direct frame. */
enum output_status encode_frame(struct encoder *encoder, const struct chunk *chunk,
                                struct chunk_output *frame, struct error *error);

#endif
