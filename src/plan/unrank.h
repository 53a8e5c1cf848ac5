/* The text of the line at a rank. */
#ifndef PLAN_UNRANK_H
#define PLAN_UNRANK_H

#include "core/piece.h"
#include "plan/shares.h"

/* For a descent that has just been started. `line` has no newline, and lasts until the node moves.
 * The node ends somewhere on the way to it. */
bool unrank(struct descent *descent, const struct big *rank, struct bytes *line,
            struct error *error);

/* The same, but it takes the node all the way down to that line. */
bool unrank_to_node(struct descent *descent, const struct big *rank, struct error *error);

/* Writes such a line as a plain piece, with no units left to arrange. */
static inline void line_to_piece(struct bytes line, struct piece *piece) {
    piece_write(piece, &(struct stock){0}, &(struct piece_text){.prefix = line},
                (struct extent){1, line.size + 1});
}

/* That piece's piece_stride(), for a line of this size with its newline. */
static inline size_t line_piece_stride(size_t line_bytes) {
    return ROUND_UP(sizeof(struct piece) + line_bytes, sizeof(uint32_t));
}

#endif
