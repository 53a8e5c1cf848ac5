/* A piece is some consecutive lines of one word. A plain one is a whole subtree: a prefix, then
 * each arrangement of `take` of the units that are left, then an ending. tree/pieces.h has the
 * other forms. It is one flat record that points nowhere:
 *
 *     struct piece | struct kind[kinds] | prefix | each kind's bytes | join | ending
 *     `------------- shape ------------' `----------------- labels ---------------'
 *
 * Every byte of the text is a copy of a label, and which label depends on the shape alone. Work
 * done for one shape therefore serves all pieces of that shape, whatever their letters.
 *
 * The lines of "banana" that start with "na" are a piece. Its kinds are a (count 2), b and n, each
 * of width 1, and its labels are "na", "abn" and the newline. */
#ifndef CORE_PIECE_H
#define CORE_PIECE_H

#include "core/stock.h"

/* A plain piece with so many lines, in all and for each kind, repays its own stamp or table. */
enum { LEAST_PLAIN_LINES = 160, LEAST_LINES_A_KIND = 24 };

enum piece_form {
    PLAIN_PIECE,
    RULED_PIECE, /* its shape has rules too: spellings, limits on length, or demands */
    SPAN_PIECE,  /* some children of a node; it has only `lines`, `text_bytes` and `kinds` */
};

struct piece {
    uint32_t lines, text_bytes;
    uint32_t prefix_bytes; /* with the join that follows it, if any */
    uint32_t ending_bytes; /* the suffix and the newline */
    union {
        uint32_t label_count;
        uint32_t data_bytes; /* after the shape; a span has its place there, and no labels */
    };
    uint16_t take;  /* the units in each line, after the prefix */
    uint16_t units; /* that there are to take from */
    uint16_t kinds, join_bytes;
    uint16_t rule_bytes; /* that follow a ruled piece's kinds */
    uint8_t form;
    bool is_ragged; /* false only if its lines are known to have one width */
};

enum {
    RULES_MAX_BYTES = 12 << 10,
    SHAPE_MAX_BYTES = sizeof(struct piece) + WORD_MAX_UNITS * sizeof(struct kind) + RULES_MAX_BYTES,
    PIECE_MAX_BYTES = SHAPE_MAX_BYTES + LINE_MAX_BYTES + JOIN_MAX_BYTES + sizeof(uint32_t),
};

static inline const struct kind *piece_kinds(const struct piece *piece) {
    return (const struct kind *)(piece + 1);
}

static inline bool piece_is_plain(const struct piece *piece) {
    return piece->form == PLAIN_PIECE;
}

static inline bool piece_is_span(const struct piece *piece) {
    return piece->form == SPAN_PIECE;
}

/* From one kind to the next. */
static inline unsigned piece_changes_of_width(const struct piece *piece) {
    const struct kind *kind = piece_kinds(piece);
    unsigned changes = 0;
    for (unsigned k = 1; k < piece->kinds; k++)
        changes += kind[k].width != kind[k - 1].width;
    return changes;
}

/* This casts away const, so it is only for functions that do not change the stock. */
static inline struct stock piece_stock(const struct piece *piece) {
    return (struct stock){(struct kind *)piece_kinds(piece), piece->kinds, piece->units,
                          piece->take};
}

/* Whether any kind could fill all the places, as with --repeat. */
static inline bool piece_never_runs_out(const struct piece *piece) {
    const struct stock stock = piece_stock(piece);
    return stock_lasting_kinds(&stock) != 0;
}

static inline struct bytes piece_shape(const struct piece *piece) {
    return (struct bytes){(const uint8_t *)piece,
                          sizeof *piece + piece->kinds * sizeof(struct kind) + piece->rule_bytes};
}

static inline const uint8_t *piece_labels(const struct piece *piece) {
    return (const uint8_t *)piece + piece_shape(piece).size;
}

/* Pieces whose records are equal have equal text. */
static inline struct bytes piece_record(const struct piece *piece) {
    return (struct bytes){(const uint8_t *)piece, piece_shape(piece).size + piece->data_bytes};
}

static inline size_t piece_padded_bytes(const struct piece *piece) {
    return ROUND_UP(piece_record(piece).size, sizeof(uint32_t));
}

/* A ruled piece is followed by the same lines as a span. */
static inline const struct piece *ruled_piece_span(const struct piece *piece) {
    return (const struct piece *)((const uint8_t *)piece + piece_padded_bytes(piece));
}

/* The distance to the next piece of a plan. */
static inline size_t piece_stride(const struct piece *piece) {
    return piece_padded_bytes(piece) +
           (piece->form == RULED_PIECE ? piece_padded_bytes(ruled_piece_span(piece)) : 0);
}

static inline uint32_t piece_ending_label(const struct piece *piece) {
    return piece->label_count - piece->ending_bytes;
}

static inline uint32_t piece_join_label(const struct piece *piece) {
    return piece_ending_label(piece) - piece->join_bytes;
}

/* The bytes in a line, newline included, or their average if the piece is ragged. */
static inline uint32_t piece_width(const struct piece *piece) {
    return piece->text_bytes / piece->lines;
}

/* The size of some lines. */
struct extent {
    uint64_t lines, text_bytes;
};

/* What a piece's labels are copied from. */
struct piece_text {
    struct bytes prefix, join, ending;
    const uint8_t *units; /* each kind's bytes once, in order, used up or not */
};

/* What each line holds besides its `take` units. */
static inline size_t piece_fixed_bytes(const struct piece_text *text, unsigned take) {
    return text->prefix.size + (take ? take - 1 : 0) * text->join.size + text->ending.size;
}

/* `piece` must have room for the shape and the labels, which is at most PIECE_MAX_BYTES. */
void piece_write(struct piece *piece, const struct stock *stock, const struct piece_text *text,
                 struct extent extent);

/* A stock to draw from, and where each kind's bytes start among the units' bytes. */
struct units {
    struct stock stock;
    struct kind kind[WORD_MAX_UNITS];
    uint16_t start[WORD_MAX_UNITS];
};

void units_of_piece(struct units *units, const struct piece *piece);

#endif
