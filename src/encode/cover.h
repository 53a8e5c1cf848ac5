/* Covers a piece's text with matches and literals, from left to right, for the parses that go a row
 * at a time. They choose each line's far match; this fills in what lies between those.
 *
 * Positions are offsets in the piece's text, and columns are offsets in a line. Labels are numbered
 * as a plain piece's are: the prefix, the units, the join and the ending. */
#ifndef ENCODE_COVER_H
#define ENCODE_COVER_H

#include "encode/history.h"
#include "zstd/blocks.h"

/* A longer row takes much of a chunk, so few come after it to copy its units. */
enum { KNOWN_UNITS = 1 << 15 };

/* Where a unit was last spelled out. */
struct known_unit {
    uint32_t spelling, start;
    uint32_t size; /* with the join, if that came after it; 0 if there is no such place */
};

struct cover {
    struct block_writer *writer;
    const struct row *row; /* in hand */
    uint32_t prefix_bytes, join_bytes, ending_bytes, join_label;

    uint32_t lines;                     /* so far */
    uint32_t position;                  /* of the next line */
    uint32_t last_width, last_spelling; /* of the line before */
    uint32_t covered;                   /* the text before this position has gone to the writer */
    uint32_t last_join;                 /* where the text has a whole join to copy, or 0 */
    uint32_t far_offset;                /* of a match that is open from there, or 0 */
    uint32_t near_offset;   /* of a second twin, or 0 if near matches are from the line above */
    uint32_t far_overshoot; /* the columns that its source shares, and so every line in between */

    uint32_t fork, followed_lines; /* as cover_follow() left them, since a row may be passed up */
    uint32_t path[HISTORY_MAX_LEVELS];       /* of the row in hand */
    uint32_t column[HISTORY_MAX_LEVELS + 1]; /* at which each of its units starts */
    uint32_t known_mask; /* a small piece uses only the first few, and so clears only those */
    struct known_unit known[KNOWN_UNITS];
};

/* With a piece's first row or node. A row's path has at most HISTORY_MAX_LEVELS. */
void cover_start(struct cover *cover, struct block_writer *writer, const struct row *row,
                 uint32_t piece_lines);

/* Takes a row in hand, and returns the level at which its path parts from the last line's. */
static inline unsigned cover_follow(struct cover *cover, const struct row *row, unsigned levels) {
    const uint32_t *path = row->node->path + row->piece_depth;
    unsigned fork = 0;
    while (cover->lines && fork < levels && path[fork] == cover->path[fork])
        fork++;
    /* Below a row that was passed up, the path in hand is an older line's. */
    if (cover->followed_lines == cover->lines)
        fork = MIN(cover->fork, fork);
    for (unsigned i = fork; i < levels; i++) {
        cover->path[i] = path[i];
        cover->column[i + 1] =
            cover->column[i] + row->node->tree->spelling[path[i]].width + cover->join_bytes;
    }
    cover->row = row;
    cover->followed_lines = cover->lines;
    return cover->fork = fork;
}

/* Does nothing if the match would be too short, which leaves its bytes to whatever comes next. */
void cover_match_until(struct cover *cover, uint32_t end, uint32_t offset);

/* Covers what is left of the unit at `start`, and perhaps the `join_bytes` after it. */
void cover_unit(struct cover *cover, uint32_t spelling, uint32_t start, uint32_t join_bytes);

/* Covers what is left of the next line's last unit, which is one of the row's. */
void cover_last_unit(struct cover *cover, uint32_t unit);

/* Covers what is left of the next line's start, up to a column where a unit begins or ends. */
void cover_start_until(struct cover *cover, uint32_t column);

/* Ends the far match, which may go as far as column `far_limit` of the next line, and covers that
 * line up to column `end`, to which it equals the line before. The near match that does so is
 * `window` bytes long if it can be. */
void cover_close_last_line(struct cover *cover, uint32_t end, uint32_t window, uint32_t far_limit);

/* Moves past the line that ends in this unit of the row, however much of it is covered. */
static inline void cover_pass_line(struct cover *cover, uint32_t unit) {
    cover->last_width =
        (uint32_t)cover->row->node->text_bytes + unit_width(unit) + cover->ending_bytes;
    cover->last_spelling = unit_spelling(unit);
    cover->position += cover->last_width;
    cover->lines++;
}

/* Covers as many of the row's next lines as end in a unit that is known, and returns how many. The
 * line before them must be of the same row, and covered up to its ending. Theirs is left open. */
uint32_t cover_known_lines(struct cover *cover, const uint32_t *unit, uint32_t count);

/* Covers what is left of the piece's last line. */
void cover_finish(struct cover *cover);

/* The byte that a label stands for. */
uint8_t cover_label(const struct cover *cover, uint32_t label);

#endif
