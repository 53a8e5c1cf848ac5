/* What the host tells the kernels. Both compilers read this, and each kernel takes one struct.
 * Data travels as flat buffers: fixed-size slots, which hold offsets into the bytes after them. */
#ifndef CUDA_KERNELS_H
#define CUDA_KERNELS_H

#include <stdint.h>

enum {
    WARP_THREADS = 32,
    NARROW_TEAMS = 8, /* in a block, when a team is part of a warp */
    NARROW_BLOCK_THREADS = NARROW_TEAMS * WARP_THREADS, /* at most */
    WIDE_BLOCK_THREADS = 1024,                          /* at most; the whole block is one team */
    HASH_LANES = 4, /* XXH64 keeps four accumulators, and each gets a thread */
    CHECKSUM_BLOCK_THREADS = 32,
    REGISTER_LABELS = 16, /* this many labels fit four registers */
    TEXT_SLACK = 16,      /* the checksum kernel reads whole words */
};

/* One block's work: a range of ranks of one piece. Each team of threads in y takes
 * `lines_per_team` of them, and is given its first line: the units in that order, and
 * then those left over, sorted. A unit is (offset of its bytes) << 16 | width, so that units
 * compare as their bytes do. */
struct rank_range {
    uint64_t text_offset; /* of its first line, in the output */
    uint32_t lines, lines_per_team;
    uint32_t width;                             /* of a line, with its newline */
    uint32_t first_lines_offset, labels_offset; /* in the batch's data */
    uint32_t prefix_bytes, suffix_bytes;        /* these and the next four are the piece's */
    uint32_t join_label;
    uint16_t join_bytes, take, units;
    uint16_t unit_width; /* if all units have the same, else 0 */
};

struct enumerate_params {
    uint64_t first_block;        /* of this launch, within the batch */
    uint64_t ranges, data, text; /* device addresses */
};

/* One piece of a frame: text in device memory, to be hashed through a table of labels. */
struct frame_part {
    uint64_t text_offset;
    uint32_t text_bytes;
    uint32_t labels_offset;
    uint32_t label_count; /* 0: the text is already the piece's own */
    uint32_t unused;
};

/* A frame is consecutive parts. */
struct frame_slot {
    uint32_t first_part, text_bytes;
};

struct checksum_params {
    uint64_t first_block;
    uint64_t frames, parts, labels, text, checksums; /* device addresses */
    uint64_t frame_count;
};

#endif
