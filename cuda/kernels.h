/* What the host tells the kernels. Both compilers read this, and each kernel takes one struct.
 *
 * Work travels in batches: lists of fixed-size slots, and the data that they refer to. A uint64_t
 * that names something is its address on the device. */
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
    BLOCK_THREADS = 256, /* of the other kernels */

    /* What a block spells, draws or relabels. Drawing is slow, and a launch may have only one
     * chunk's lines, so it needs small tiles to fill the card. */
    TILE_LINES = 4 * BLOCK_THREADS,
    DRAWN_TILE_LINES = BLOCK_THREADS,
    TILE_BYTES = 64 << 10,
    BLOCK_ROWS = BLOCK_THREADS / WARP_THREADS,

    REGISTER_LABELS = 16, /* this many labels fit four registers */
    VECTOR_BYTES = 16,    /* what a thread moves at once; kernels may read so far past a text */
};

/* For every kernel that goes through one of a batch's lists. */
struct list_params {
    uint64_t first_block; /* of this launch, within the list's */
    uint64_t slots, slot_count;
    uint64_t tile_sizes; /* scratch: a uint32_t for each block */
};

/* ---- Enumerating */

/* One block's work: a range of ranks of one piece. Each team of threads in y takes
 * `lines_per_team` of them, and is given its first line: the units in that order, and
 * then those left over, sorted. A unit is (offset of its bytes) << 16 | width, so that units
 * compare as their bytes do. */
struct rank_range {
    uint64_t text, first_lines, labels;
    uint32_t lines, lines_per_team;
    uint32_t width;                      /* of a line, with its newline */
    uint32_t prefix_bytes, ending_bytes; /* these and the next four are the piece's */
    uint32_t join_label;
    uint16_t join_bytes, take, units;
    uint16_t unit_width; /* if all units have the same, else 0 */
};

/* ---- Relabelling and hashing */

/* A piece's text as label indices, which all pieces of its shape share, and its own labels. */
struct labelled_text {
    uint64_t indices, labels; /* both aligned to VECTOR_BYTES */
    uint32_t bytes;
    uint32_t label_count; /* 0: the indices are already the text */
};

struct relabel_slot {
    uint64_t first_tile, text;
    struct labelled_text source;
};

/* A frame is consecutive labelled texts. */
struct frame_slot {
    uint32_t first_text, bytes;
};

struct checksum_params {
    uint64_t first_block;
    uint64_t frames, texts, checksums;
    uint64_t frame_count;
};

/* ---- Spelling */

/* A unit table is an array of these, and then their bytes. */
struct table_unit {
    uint32_t start; /* from the start of the table */
    uint16_t width;
    uint16_t count; /* where lines are drawn from the table */
};

/* A line is a prefix, `take` units with joins between them, and an ending. */
struct line_form {
    uint64_t units; /* a unit table */
    uint64_t fixed; /* the prefix, the join and the ending, one after another */
    uint32_t prefix_bytes, ending_bytes;
    uint32_t line_bytes; /* 0 if the lines may differ in width */
    uint16_t join_bytes, take;
};

/* A plain piece, by its orders: for each line, the uint16_t numbers of its units. */
struct spell_slot {
    uint64_t first_tile, text, orders, lines;
    struct line_form form;
};

/* What the rows of one piece share. */
struct row_form {
    uint64_t units, ending;
    uint64_t ending_bytes;
};

/* `data` has each line's own unit, as a uint32_t number in the form's table, and then the
 * `start_bytes` of text that all the lines start with. */
struct row_slot {
    uint64_t text, form, data;
    uint32_t lines, start_bytes;
};

/* ---- Drawing the lines of a shuffle or a sample */

/* How a section's line is found from its rank. */
enum draw_method {
    DRAW_REPEATED, /* no unit runs out, so the units are the rank's digits */
    DRAW_MASK,     /* the same, where each place has units of its own */
    DRAW_FEW,      /* a quicker way for either of the next two, with a bit for each unit */
    DRAW_DISTINCT, /* each unit comes once */
    DRAW_ALL,      /* a line has every unit, and some come more than once */
    DRAW_COUNTED,  /* any other: the shares of each node's children are in a graph */
};

enum {
    DRAW_MAX_LIMBS = 8,  /* of a position, which the wide kernels have; the others have one */
    DRAW_MAX_KINDS = 98, /* in one line, since 99! needs more limbs */
    DRAW_MAX_PATH = 32,  /* the draws that a thread keeps, as it follows a graph */
    DRAW_FEW_UNITS = 64, /* or twice that, if they all differ */
    DRAW_ROUNDS = 8,
};

/* Of 1 over a section's lines, given those of the kernel's positions. */
#define RECIPROCAL_LIMBS(limbs) (2 * (limbs) + 1)

/* tree/graph.h explains the next two. Each of its numbers has one limb here. */
struct graph_child {
    uint32_t kind, next_of_kind; /* the kind's spellings form a ring */
    uint32_t edge;               /* at the root */
    uint32_t moves;              /* 1 if each draw moves it down an edge, or else 0 */
};

struct graph_layout {
    uint64_t children, states;
    uint32_t root, edges, slices, slice_children;
    /* The children are followed by an entry for each spelling whose kind was drawn from above the
     * root, with that spelling as `next_of_kind`, and its full edge. */
    uint32_t spellings, corrections;
};

/* A ruled piece, by the graph of its shape. */
struct graph_slot {
    uint64_t first_tile, text, lines;
    struct line_form form;
    struct graph_layout graph;
};

struct drawn_section {
    struct line_form form;
    struct graph_layout graph; /* with DRAW_COUNTED, which has under 2^64 lines */
    uint64_t reciprocal;       /* with the others */
    uint64_t given; /* 0, or a unit table with an entry for each place; a free one has no width */
    uint64_t first_units; /* with DRAW_MASK: a uint32_t for each place, and one for the end */
    uint64_t kind_starts; /* with DRAW_FEW: a bit for each kind's first unit; 0 if each has one */
    uint32_t method;
    uint32_t kinds, units; /* entries of the form's table, and the sum of their counts */
};

/* As plan/shuffle.h has it. */
struct draw_order {
    uint64_t lines[DRAW_MAX_LIMBS];
    uint64_t key[DRAW_ROUNDS];
    uint32_t low_bits, high_bits;
};

struct draw_params {
    uint64_t first_block;
    uint64_t text, tile_sizes;
    uint64_t text_bytes;                      /* where the size of the text is put, as a uint64_t */
    uint64_t starts, sections, section_count; /* each section's first position, and its record */
    uint64_t first_line[DRAW_MAX_LIMBS], lines;
    uint64_t positions;   /* those of a sample's lines, or else 0 */
    uint64_t limbs;       /* of each of those, and of each start */
    uint64_t line_bytes;  /* 0 if the lines may differ in width */
    uint64_t is_shuffled; /* by `order` */
    struct draw_order order;
};

#endif
