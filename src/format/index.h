/* What is known of each data frame of a file: the seek table and the index are made of this, and so
 * is the journal. */
#ifndef FORMAT_INDEX_H
#define FORMAT_INDEX_H

#include "core/bytes.h"

#define LINES_UNKNOWN UINT32_MAX /* for a frame that was merged from a file of version 1 */

struct frame_entry {
    uint32_t bytes, text_bytes; /* the seek table's part */
    uint32_t lines;             /* the index's part, with the hash */
    uint64_t hash;              /* of the frame's stored bytes */
};

/* A stored entry is the seek table's part, and then the index's. */
enum {
    SEEK_ENTRY_BYTES = 8,
    INDEX_ENTRY_BYTES = 12,
    FRAME_ENTRY_BYTES = SEEK_ENTRY_BYTES + INDEX_ENTRY_BYTES,
};

uint64_t frame_hash(struct bytes frame);

void frame_entry_write(uint8_t out[FRAME_ENTRY_BYTES], struct frame_entry entry);

struct frame_entry frame_entry_read(const uint8_t stored[FRAME_ENTRY_BYTES]);

/* What a file's data frames add up to. */
struct totals {
    uint64_t frames, lines, text_bytes, frame_bytes;
};

/* The frames written so far. All zeros is none. */
struct frame_index {
    struct totals totals;
    struct buffer entries; /* as stored */
};

/* False if memory ran out. `entries` are stored ones, of frames with `lines` lines in all. */
bool frame_index_add(struct frame_index *index, struct bytes entries, uint64_t lines);

#endif
