#include "encode/bands.h"

#include "zstd/fse.h"

#include <assert.h>
#include <stdlib.h>

enum {
    /* Splitting a band takes time and a few bits for each part, and can save two bits a line. */
    LEAST_LINES_WORTH_SPLITTING = 12,
    /* A longer drift needs more columns that the lines share, so fewer bands could have it. */
    LONGEST_DRIFT = 3,
    LEAST_UNITS_AFTER_DRIFT = 4,
};

/* Earlier lines that equal the lines in hand, except in the columns from `from` up to `to`. */
struct source {
    uint32_t lines_back; /* 0: there are none */
    uint32_t from, to;
};

/* Where a unit stands in the piece's text, with any join after it. `bytes` is 0 for a unit that
 * has not come yet. */
struct use {
    uint32_t position, bytes;
};

/* Positions are offsets in the piece's text, and columns are offsets in a line. */
struct band_parser {
    struct block_writer *writer;
    const struct piece *piece;
    uint32_t width;        /* of a line, with its newline */
    uint32_t ending_bytes; /* the suffix and the newline */
    bool may_halve;        /* a line, into its two matches */
    bool has_cousins;      /* units are left over, and none repeats */
    int64_t effort_left;   /* literals and nodes, before it gives up */

    uint32_t rank;           /* of the next line */
    unsigned depth;          /* of the node whose lines come next */
    uint32_t fork;           /* up to this column, it equals the line before */
    uint32_t covered;        /* the text before this position has gone to the writer */
    struct source pending;   /* of the line before, whose far match is still open */
    uint32_t pending_window; /* the width of that line's near match */

    /* By depth, along the path to the node in hand: the kind drawn there, the column at which it
     * starts, and the node's number of lines and first rank. */
    uint16_t path[WORD_MAX_UNITS];
    uint32_t column[WORD_MAX_UNITS + 1];
    uint32_t node_lines[WORD_MAX_UNITS + 1], node_rank[WORD_MAX_UNITS + 1];

    /* By kind, where the path last had it; and by depth, where it had that unit before. */
    struct use last_use[WORD_MAX_UNITS], earlier_use[WORD_MAX_UNITS];

    struct units units;                  /* what the path leaves */
    uint32_t last_labels[MIN_MATCH - 1]; /* how the line before ends, if no match could cover it */
    uint32_t label[LINE_MAX_BYTES];      /* of each column that the path has fixed */
};

struct band_parser *band_parser_new(void) {
    return malloc(sizeof(struct band_parser));
}

/* ---- Covering the text from left to right */

static uint32_t line_start(const struct band_parser *parser) {
    return parser->rank * parser->width;
}

static void add_literals_until(struct band_parser *parser, uint32_t end) {
    const uint32_t start = line_start(parser);
    if (parser->covered >= end)
        return;
    parser->effort_left -= end - parser->covered;
    if (parser->covered < start) {
        const uint32_t behind = start - parser->covered, count = MIN(end, start) - parser->covered;
        assert(behind <= LENGTH_OF(parser->last_labels));
        blocks_add_literals(parser->writer,
                            parser->last_labels + LENGTH_OF(parser->last_labels) - behind, count);
        parser->covered += count;
    }
    if (parser->covered < end)
        blocks_add_literals(parser->writer, parser->label + (parser->covered - start),
                            end - parser->covered);
    parser->covered = end;
}

/* Of the path's unit, without the join. */
static uint32_t end_column(const struct band_parser *parser, unsigned depth) {
    return parser->column[depth] + parser->units.kind[parser->path[depth]].width;
}

static uint32_t use_bytes(const struct band_parser *parser, unsigned depth) {
    return parser->column[depth + 1] - parser->column[depth];
}

/* Copies what is left of the text from `start` up to `end`, if that is enough to pay. */
static void copy_part(struct band_parser *parser, uint32_t start, uint32_t end, uint32_t offset) {
    start = MAX(start, parser->covered);
    if (end < start + LEAST_COPIED_BYTES)
        return;
    add_literals_until(parser, start);
    blocks_add_match(parser->writer, (struct match){end - start, offset});
    parser->covered = end;
}

/* As add_literals_until(), but wide units, joins and endings that have come before are copied, for
 * no effort. */
static void spell_until(struct band_parser *parser, uint32_t end) {
    const uint32_t start = line_start(parser);
    unsigned depth = parser->depth;
    while (depth && start + parser->column[depth] > parser->covered)
        depth--;
    for (; depth < parser->depth; depth++) {
        const struct use earlier = parser->earlier_use[depth];
        const uint32_t unit = start + parser->column[depth], bytes = use_bytes(parser, depth);
        copy_part(parser, unit, MIN(unit + MIN(earlier.bytes, bytes), end),
                  unit - earlier.position);
        if (depth) /* the join, from the one before the unit */
            copy_part(parser, start + end_column(parser, depth), MIN(unit + bytes, end), bytes);
    }
    if (parser->rank)
        copy_part(parser, start + parser->width - parser->ending_bytes, end, parser->width);
    add_literals_until(parser, end);
}

/* Does nothing if the match would be too short, which leaves its bytes to whatever comes next. */
static void add_match_until(struct band_parser *parser, uint32_t end, uint32_t lines_back) {
    if (end < parser->covered + MIN_MATCH)
        return;
    assert(lines_back && lines_back * parser->width <= parser->covered); /* within the piece */
    blocks_add_match(parser->writer,
                     (struct match){end - parser->covered, lines_back * parser->width});
    parser->covered = end;
}

/* About the bits that a match of this length needs beside its code. Up to 34, each has its own. */
static unsigned length_extra_bits(uint32_t length) {
    return length < LEAST_MATCH_WITH_EXTRA_BITS ? 0 : floor_log2(length - 32);
}

static uint32_t narrowest_window(struct source source) {
    return MAX(source.to - source.from, (uint32_t)MIN_MATCH);
}

/* If both matches are half a line long, there is one length and it costs next to nothing. Two
 * lengths that take turns cost a bit each. With an odd width, halves leave a byte over, and cost
 * about a bit a line between them. */
static bool halves_pay(const struct band_parser *parser, struct source source) {
    const uint32_t half = parser->width / 2, narrow = narrowest_window(source);
    return narrow <= half && parser->may_halve &&
           parser->width % 2 + 2 * length_extra_bits(half) <
               2 + length_extra_bits(parser->width - narrow);
}

/* The near match of a band's lines. One that drifts ends a column further left in each line, and is
 * put back after `period` lines. */
struct window {
    uint32_t width;
    uint32_t end; /* as far left as it can be, so that it stays put when a band is split */
    uint32_t period;
};

/* The window must lie within the first `fixed` columns, which the band's lines share, and the
 * ending before them. */
static struct window choose_window(const struct band_parser *parser, struct source source,
                                   uint32_t fixed) {
    const uint32_t half = parser->width / 2, ending = parser->ending_bytes;
    const bool is_half = halves_pay(parser, source) && fixed + ending >= half;
    const uint32_t width = is_half ? half : narrowest_window(source);
    const uint32_t end = MAX(source.to + ending, width) - ending;
    const uint32_t last_end = MIN(source.from + width, fixed);
    const bool drifts = is_half && parser->width % 2;
    return (struct window){width, end,
                           drifts ? MIN(last_end - end + 1, (uint32_t)LONGEST_DRIFT) : 1};
}

/* Ends the far match of the line before, and covers the next line as far as column `end`, up to
 * which the two are equal. */
static void close_previous_line(struct band_parser *parser, uint32_t end) {
    const uint32_t start = line_start(parser);
    const struct source pending = parser->pending;
    /* A near match may start in the ending before the line, unless it would then have to copy from
     * before the piece's first line. */
    const uint32_t earliest = parser->rank > 1 ? start - parser->ending_bytes : start;

    if (pending.lines_back) {
        /* The far match may go on into this line, where it copies from the line after its source.
         * Lines are sorted, so that one starts with whatever the source and this line share. */
        const uint32_t far_limit = start + MIN(pending.from, parser->fork);
        const uint32_t window = MIN(parser->pending_window, start + end - earliest);
        const uint32_t near_start = window >= MIN_MATCH ? start + end - window : far_limit;
        const uint32_t far_end = MAX(near_start, parser->covered + MIN_MATCH);
        add_match_until(parser, MIN(far_end, far_limit), pending.lines_back);
    }
    add_literals_until(parser, earliest);
    add_match_until(parser, start + end, 1);
}

/* Covers `lines` lines after the one at `start`, up to the end of the last one's window. */
static void add_later_lines(struct band_parser *parser, uint32_t start, uint32_t lines,
                            uint32_t lines_back, struct window window) {
    const uint32_t width = parser->width, period = window.period;
    const struct match near = {window.width, width};
    assert(period && period <= LONGEST_DRIFT);
    struct match cycle[2 * LONGEST_DRIFT];
    for (size_t i = 0; i < period; i++) {
        const uint32_t length = width - window.width + (i + 1 < period ? 0 : period) - 1;
        cycle[2 * i] = (struct match){length, lines_back * width};
        cycle[2 * i + 1] = near;
    }
    const uint32_t second_window = start + width + window.end + period - 1 - window.width;
    add_match_until(parser, second_window, lines_back);
    assert(parser->covered == second_window);
    blocks_add_match(parser->writer, near);
    blocks_add_cycles(parser->writer, cycle, 2 * period, (lines - 1) / period);
    const uint32_t over = (lines - 1) % period;
    for (uint32_t i = 0; i < 2 * over; i++)
        blocks_add_match(parser->writer, cycle[i]);
    parser->covered = start + lines * width + window.end + period - 1 - over;
}

/* Covers the next `lines` lines, which share their first `fixed` columns. The last one's far match
 * is left open. A single line may have no source, and is then literals after its near match. */
static void add_band(struct band_parser *parser, uint32_t lines, struct source source,
                     uint32_t fixed) {
    const uint32_t start = line_start(parser), width = parser->width;
    const struct window window =
        source.lines_back ? choose_window(parser, source, fixed) : (struct window){.end = width};

    assert(source.lines_back <= parser->rank && source.from <= source.to && source.to <= fixed);
    assert(lines == 1 || (source.lines_back >= lines && window.width + MIN_MATCH <= width));

    if (parser->rank)
        close_previous_line(parser, MIN(parser->fork, window.end));
    if (source.lines_back && parser->covered >= start)
        add_match_until(parser, start + source.from, source.lines_back);
    spell_until(parser, start + (source.lines_back ? source.to : width));
    if (lines > 1)
        add_later_lines(parser, start, lines - 1, source.lines_back, window);
    parser->last_labels[0] = width > 1 ? parser->label[width - 2] : 0;
    parser->rank += lines;
    parser->pending = source;
    parser->pending_window = window.width;
}

/* ---- Walking the tree */

/* Draws a unit, and spells it and its join in labels. */
static void enter(struct band_parser *parser, unsigned depth, unsigned kind) {
    const struct piece *piece = parser->piece;
    uint32_t column = parser->column[depth];
    const uint32_t first_label = piece->prefix_bytes + parser->units.start[kind];
    for (uint32_t i = 0; i < parser->units.kind[kind].width; i++)
        parser->label[column++] = first_label + i;
    for (uint32_t i = 0; depth + 1 < piece->take && i < piece->join_bytes; i++)
        parser->label[column++] = piece_join_label(piece) + i;
    parser->column[depth + 1] = column;
    parser->path[depth] = (uint16_t)kind;
    parser->earlier_use[depth] = parser->last_use[kind];
    parser->last_use[kind] =
        (struct use){line_start(parser) + parser->column[depth], use_bytes(parser, depth)};
    stock_draw(&parser->units.stock, kind);
}

/* The path's last two units are a descent. */
static struct source find_twin(struct band_parser *parser, unsigned depth) {
    struct stock *stock = &parser->units.stock;
    const unsigned at = depth - 2;
    assert(parser->path[at] > parser->path[at + 1]);
    const uint16_t swapped[] = {parser->path[at + 1], parser->path[at]};
    stock_put_back(stock, swapped[0]);
    stock_put_back(stock, swapped[1]);
    const uint32_t twin_rank =
        parser->node_rank[at] + (uint32_t)stock_rank(stock, parser->node_lines[at], swapped, 2);
    stock_draw(stock, swapped[0]);
    stock_draw(stock, swapped[1]);
    return (struct source){parser->rank - twin_rank, parser->column[at],
                           end_column(parser, at + 1)};
}

/* When units are left over, a line that rises until its last unit has no twin that helps. A cousin
 * serves instead: the line with the same last unit under the parent's previous sibling. For 3 of
 * "abcde", the parent "ad" has the sibling "ac":
 *
 *     acb acd ace
 *     adb adc ade      adb and ade differ from the lines above in one column; adc differs in two
 *
 * No unit repeats here, so every parent has as many lines, and none ends in the parent's unit. */
static struct source find_cousin(const struct band_parser *parser, unsigned depth,
                                 unsigned sibling) {
    const unsigned parent = parser->path[depth - 2], last = parser->path[depth - 1];
    const uint32_t lines_back = parser->node_lines[depth - 1] + (last > sibling) - (last > parent);
    return (struct source){lines_back, parser->column[depth - 2],
                           end_column(parser, last == sibling ? depth - 1 : depth - 2)};
}

/* The kind that the last position but one held before this one, or `kinds` if this is its first. */
static unsigned previous_sibling(const struct band_parser *parser, unsigned depth) {
    for (unsigned kind = parser->path[depth - 2]; kind--;)
        if (parser->units.kind[kind].count || kind == parser->path[depth - 1])
            return kind;
    return parser->units.stock.kinds;
}

static struct source find_source(struct band_parser *parser, unsigned depth) {
    const struct stock *stock = &parser->units.stock;
    if (depth < 2)
        return (struct source){0};
    if (stock->take == 0 && parser->has_cousins) {
        const unsigned sibling = previous_sibling(parser, depth);
        if (sibling < stock->kinds)
            return find_cousin(parser, depth, sibling);
    }
    return parser->path[depth - 2] > parser->path[depth - 1] ? find_twin(parser, depth)
                                                             : (struct source){0};
}

/* Whether all the lines below this node can go as one band. */
static bool is_whole_band(const struct band_parser *parser, unsigned depth, struct source source) {
    const uint32_t fixed = parser->column[depth], width = parser->width;
    if (!parser->units.stock.take)
        return true;
    if (!source.lines_back || fixed + MIN_MATCH > width)
        return false;
    const struct window window = choose_window(parser, source, fixed);
    if (window.width + MIN_MATCH > width)
        return false;
    /* Further down, more columns are fixed, and the window may be better. */
    const struct window best = choose_window(parser, source, width);
    return parser->node_lines[depth] < LEAST_LINES_WORTH_SPLITTING ||
           (window.width == best.width && window.period == best.period);
}

/* A node inherits its parent's source, if that has one. The depth is at most WORD_MAX_UNITS, and
 * each call takes little stack. NOLINTNEXTLINE(misc-no-recursion) */
static void walk(struct band_parser *parser, unsigned depth, uint32_t lines, struct source source) {
    struct stock *stock = &parser->units.stock;
    parser->node_lines[depth] = lines;
    parser->node_rank[depth] = parser->rank;
    if (--parser->effort_left < 0)
        return;
    if (!source.lines_back)
        source = find_source(parser, depth);
    if (is_whole_band(parser, depth, source)) {
        parser->depth = depth;
        add_band(parser, lines, source, parser->column[depth]);
        return;
    }
    struct shares shares = shares_of(stock, lines);
    for (unsigned k = stock_next_kind(stock, 0); k < stock->kinds;
         k = stock_next_kind(stock, k + 1)) {
        const uint32_t child_lines = (uint32_t)share(&shares, k);
        if (parser->rank > parser->node_rank[depth])
            parser->fork = parser->column[depth];
        enter(parser, depth, k);
        walk(parser, depth + 1, child_lines, source);
        stock_put_back(stock, k);
    }
}

/* A drifting window needs the columns up to just past half the line to be shared. That pays only if
 * enough units come after those for bands to be long. */
static bool drift_pays(const struct band_parser *parser) {
    const struct piece *piece = parser->piece;
    const uint32_t moving = parser->width - piece->prefix_bytes - parser->ending_bytes;
    const uint32_t after =
        parser->width - MIN(parser->width, parser->width / 2 + LONGEST_DRIFT - 1);
    return after * piece->take >= LEAST_UNITS_AFTER_DRIFT * moving;
}

bool parse_bands(struct band_parser *parser, const struct piece *piece, uint64_t effort,
                 struct block_writer *writer) {
    memset(parser, 0, offsetof(struct band_parser, path));
    parser->writer = writer;
    parser->piece = piece;
    parser->covered = writer->earlier_bytes;
    parser->width = piece_width(piece);
    parser->ending_bytes = piece->ending_bytes;
    parser->may_halve = parser->width % 2 == 0 || drift_pays(parser);
    parser->effort_left = (int64_t)MIN(effort, INT64_MAX);
    units_of_piece(&parser->units, piece);
    assert(!stock_is_ragged(&parser->units.stock));
    parser->has_cousins = piece->units > piece->take && piece->units == piece->kinds;
    memset(parser->last_use, 0, piece->kinds * sizeof *parser->last_use);
    parser->column[0] = piece->prefix_bytes;
    for (uint32_t i = 0; i < piece->prefix_bytes; i++)
        parser->label[i] = i;
    for (uint32_t i = 1; i <= parser->ending_bytes; i++)
        parser->label[parser->width - i] = piece->label_count - i;
    parser->last_labels[1] = piece->label_count - 1;

    walk(parser, 0, piece->lines, (struct source){0});
    if (parser->effort_left < 0)
        return false;
    if (parser->pending.lines_back)
        add_match_until(parser, piece->text_bytes, parser->pending.lines_back);
    add_literals_until(parser, piece->text_bytes);
    assert(parser->rank == piece->lines && parser->covered == piece->text_bytes);
    return true;
}
