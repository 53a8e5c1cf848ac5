#include "encode/ragged.h"

#include "encode/siblings.h"

#include <assert.h>
#include <stdlib.h>

enum {
    KNOWN_UNITS = 1 << 12,
    ROWS_A_REVIEW = 128,
    LEAST_LINES_A_ROW = 12, /* for a parse that serves only once to be quicker than libzstd */
};

/* Where a unit was last spelled out. */
struct known_unit {
    uint32_t spelling, start;
    uint32_t size; /* with the join, if that came after it; 0 if there is no such place */
};

/* Positions are offsets in the piece's text, and columns are offsets in a line. Labels are numbered
 * as a plain piece's are: the prefix, the units, the join and the ending. */
struct ragged_parser {
    struct row_walker *walker;
    struct block_writer *writer;
    const struct row *row; /* NULL before the first */
    uint32_t prefix_bytes, join_bytes, ending_bytes, join_label;
    uint32_t usual_window;
    const struct parse_judge *judge;
    bool has_given_up;

    uint32_t rows, lines;               /* so far */
    uint32_t position;                  /* of the next line */
    uint32_t last_width, last_spelling; /* of the line before */
    uint32_t covered;                   /* the text before this position has gone to the writer */
    uint32_t far_offset;                /* of a match that is open from there, or 0 */
    uint32_t far_overshoot; /* the columns that its source shares, and so every line in between */

    uint32_t path[HISTORY_MAX_LEVELS];       /* of the row in hand */
    uint32_t column[HISTORY_MAX_LEVELS + 1]; /* at which each of its units starts */
    struct known_unit known[KNOWN_UNITS];
    struct siblings siblings;
    struct history history;
};

struct ragged_parser *ragged_parser_new(struct row_walker *walker) {
    struct ragged_parser *parser = calloc(1, sizeof *parser);
    if (parser)
        parser->walker = walker;
    return parser;
}

uint8_t ragged_label(const struct ragged_parser *parser, uint32_t label) {
    const struct node *node = parser->row->node;
    if (label < parser->prefix_bytes)
        return node->text[label];
    if (label < parser->join_label)
        return node->tree->text[label - parser->prefix_bytes];
    label -= parser->join_label;
    return label < parser->join_bytes ? node->tree->rules->join.data[label]
                                      : parser->row->ending.data[label - parser->join_bytes];
}

/* ---- Covering the text from left to right */

/* Does nothing if the match would be too short, which leaves its bytes to whatever comes next. */
static void add_match_until(struct ragged_parser *parser, uint32_t end, uint32_t offset) {
    if (end < parser->covered + MIN_MATCH)
        return;
    assert(offset && offset <= parser->covered);
    blocks_add_match(parser->writer, (struct match){end - parser->covered, offset});
    parser->covered = end;
}

/* The labels from `label` on are the text from `start` up to `end`. Adds what is left of that. */
static void add_literals(struct ragged_parser *parser, uint32_t label, uint32_t start,
                         uint32_t end) {
    if (parser->covered >= end)
        return;
    assert(parser->covered >= start);
    blocks_add_label_range(parser->writer, label + (parser->covered - start),
                           end - parser->covered);
    parser->covered = end;
}

/* Spells what no match covered of the line before: its ending, and perhaps a one-byte unit. */
static void end_last_line(struct ragged_parser *parser, uint32_t end) {
    const uint32_t ending = parser->position - parser->ending_bytes;
    if (parser->covered >= end)
        return;
    add_literals(parser,
                 parser->prefix_bytes +
                     parser->row->node->tree->spelling[parser->last_spelling].start,
                 ending - 1, ending);
    add_literals(parser, parser->join_label + parser->join_bytes, ending, end);
}

/* A block with no literals at all is quicker to write and to read, so the join is copied too, if it
 * came after the unit before. If not, it is left uncovered. */
static void add_unit(struct ragged_parser *parser, uint32_t spelling, uint32_t start,
                     uint32_t join_bytes) {
    const struct spelling *unit = &parser->row->node->tree->spelling[spelling];
    struct known_unit *known = &parser->known[spelling % KNOWN_UNITS];
    const uint32_t size = unit->width + join_bytes;
    const bool is_known = known->size && known->spelling == spelling;
    if (is_known)
        add_match_until(parser, start + MIN(size, known->size), start - known->start);
    add_literals(parser, parser->prefix_bytes + unit->start, start, start + unit->width);
    if (!is_known || size >= known->size)
        *known = (struct known_unit){spelling, start, size};
}

/* Spells what is left of the line's start, up to a column where a unit begins or ends. */
static void add_start_until(struct ragged_parser *parser, uint32_t column) {
    const uint32_t line = parser->position;
    if (parser->covered >= line + column)
        return;
    add_literals(parser, 0, line, line + parser->prefix_bytes);
    for (unsigned i = 0; parser->covered < line + column; i++) {
        const uint32_t end = line + parser->column[i + 1];
        if (parser->covered >= end)
            continue;
        add_unit(parser, parser->path[i], line + parser->column[i], parser->join_bytes);
        add_literals(parser, parser->join_label, end - parser->join_bytes, MIN(end, line + column));
    }
}

/* ---- Lines */

/* The columns in which a row differs from its source, and the near match that covers them. */
struct difference {
    uint32_t from, to;
    uint32_t window, window_end;
};

/* Ends the far match, which may go as far as column `far_limit` of the next line, and covers that
 * line up to column `end`, to which it equals the line before. */
static void close_last_line(struct ragged_parser *parser, uint32_t end, uint32_t window,
                            uint32_t far_limit) {
    const uint32_t line = parser->position;
    /* A near match may start in the ending before the line, unless it would then have to copy from
     * before the piece's first line. */
    const uint32_t earliest = parser->lines > 1 ? line - parser->ending_bytes : line;
    if (parser->far_offset) {
        const uint32_t near_start = line + end - MIN(window, line + end - earliest);
        uint32_t far_end = MAX(near_start, parser->covered + MIN_MATCH);
        if (far_end + MIN_MATCH > line + end)
            far_end = line + MAX(end, far_limit);
        add_match_until(parser, MIN(far_end, line + far_limit), parser->far_offset);
    }
    end_last_line(parser, earliest);
    add_match_until(parser, line + end, parser->last_width);
    end_last_line(parser, line);
    parser->far_offset = 0;
}

static void pass_line(struct ragged_parser *parser, uint32_t unit) {
    parser->last_width =
        (uint32_t)parser->row->node->text_bytes + unit_width(unit) + parser->ending_bytes;
    parser->last_spelling = unit_spelling(unit);
    parser->position += parser->last_width;
    parser->lines++;
}

/* `shared` is the columns that it has in common with the line before. Its ending is left open. */
static void add_line_without_source(struct ragged_parser *parser, uint32_t unit, uint32_t shared) {
    const uint32_t start_bytes = (uint32_t)parser->row->node->text_bytes;
    if (parser->lines)
        close_last_line(parser, shared, parser->usual_window, MIN(parser->far_overshoot, shared));
    add_start_until(parser, start_bytes);
    add_unit(parser, unit_spelling(unit), parser->position + start_bytes, 0);
    pass_line(parser, unit);
}

/* Its far match is left open. */
static void add_line_from_source(struct ragged_parser *parser, uint32_t unit, uint32_t shared,
                                 const struct difference *difference, uint32_t offset) {
    const uint32_t far_limit =
        offset == parser->far_offset ? difference->from : MIN(parser->far_overshoot, shared);
    close_last_line(parser, MIN(shared, difference->window_end), difference->window, far_limit);
    add_match_until(parser, parser->position + difference->from, offset);
    add_start_until(parser, difference->to - parser->join_bytes); /* the source has the join */
    pass_line(parser, unit);
    parser->far_offset = offset;
}

/* Whether the next line takes just two matches: the far one that is open, and a whole window. */
static bool is_in_step(const struct ragged_parser *parser, uint32_t shared,
                       const struct difference *difference, uint32_t offset) {
    return offset == parser->far_offset && shared >= difference->window_end &&
           parser->covered + parser->last_width == parser->position + difference->window_end &&
           parser->last_width >= difference->window + MIN_MATCH;
}

/* Covers lines that follow each other in the source too, and returns their bytes. */
static uint32_t add_lines_from_source(struct ragged_parser *parser, const uint32_t *unit,
                                      uint32_t count, uint32_t shared,
                                      const struct difference *difference, uint32_t offset) {
    const struct node *node = parser->row->node;
    const uint32_t start = parser->position;
    for (; count && !is_in_step(parser, shared, difference, offset); count--) {
        add_line_from_source(parser, *unit++, shared, difference, offset);
        parser->far_overshoot = difference->from;
        shared = (uint32_t)node->text_bytes;
    }
    if (count) {
        struct ragged_lines lines = {(uint32_t)node->text_bytes + parser->ending_bytes,
                                     node->tree->widest, parser->last_width, difference->window,
                                     offset};
        parser->covered += blocks_add_ragged_lines(parser->writer, &lines, unit, count);
        parser->position = parser->covered - difference->window_end;
        parser->far_overshoot = difference->from;
        parser->lines += count - 1;
        pass_line(parser, unit[count - 1]);
    }
    return parser->position - start;
}

/* The letter at `level` is a literal, and the far match that follows it is left open. */
static void add_line_from_sibling(struct ragged_parser *parser, uint32_t unit, uint32_t shared,
                                  unsigned level, uint32_t offset) {
    const uint32_t column = parser->column[level];
    close_last_line(parser, shared, 0, MIN(parser->far_overshoot, shared));
    add_start_until(parser, column);
    const struct spelling *letter = &parser->row->node->tree->spelling[parser->path[level]];
    blocks_add_run_literal(parser->writer, parser->prefix_bytes + letter->start);
    parser->covered++;
    pass_line(parser, unit);
    parser->far_offset = offset;
    parser->far_overshoot = column;
}

/* For more lines of the same row and source. A line's match is as long as the line before, so
 * those of equal widths go together. */
static void add_next_lines_from_sibling(struct ragged_parser *parser, const uint32_t *unit,
                                        uint32_t count) {
    for (uint32_t i = 0, alike; i < count; i += alike) {
        const uint32_t width = parser->last_width;
        const uint32_t last_unit_width = unit_width(*(unit + i - 1));
        for (alike = 1; i + alike < count && unit_width(unit[i + alike - 1]) == last_unit_width;)
            alike++;
        blocks_extend_run(parser->writer, (struct match){width - 1, parser->far_offset}, alike);
        parser->covered += alike * width;
        parser->position += (alike - 1) * width;
        parser->lines += alike - 1;
        pass_line(parser, unit[i + alike - 1]);
    }
}

/* ---- Rows */

static void add_row_from_siblings(struct ragged_parser *parser, uint32_t shared) {
    const struct row *row = parser->row;
    const unsigned level = parser->siblings.level;
    for (uint32_t i = 0; i < row->lines; shared = (uint32_t)row->node->text_bytes) {
        const struct sibling_lines source =
            siblings_find(&parser->siblings, &parser->history, row, i);
        add_line_from_sibling(parser, row->unit[i], MIN(shared, parser->column[level]), level,
                              parser->position - source.position);
        add_next_lines_from_sibling(parser, row->unit + i + 1, source.count - 1);
        i += source.count;
    }
}

/* A limit on length may keep a pool's narrowest units out of a row. */
static uint32_t narrowest_unit(const struct row *row) {
    const struct tree *tree = row->node->tree;
    if (tree->narrowest >= MIN_MATCH || tree->narrowest == tree->widest)
        return tree->narrowest;
    uint32_t width = MIN_MATCH;
    for (uint32_t i = 0; i < row->lines && width > tree->narrowest; i++)
        width = MIN(width, unit_width(row->unit[i]));
    return width;
}

/* One length for all near matches costs the fewest bits. False if no window leaves room for a far
 * match. */
static bool find_difference(const struct ragged_parser *parser, struct row_source source,
                            struct difference *difference) {
    const struct node *node = parser->row->node;
    const uint32_t from = parser->column[source.first_level];
    const uint32_t to = parser->column[source.last_level + 1];
    const uint32_t alike = (uint32_t)node->text_bytes + parser->ending_bytes;
    const uint32_t narrowest = MIN(narrowest_unit(parser->row), MIN_MATCH);
    const uint32_t room = alike - MIN(alike, MIN_MATCH - narrowest);
    const uint32_t window = MAX(MIN(parser->usual_window, room), to - from);
    *difference = (struct difference){
        from, to, window, MAX(to + parser->ending_bytes, window) - parser->ending_bytes};
    return window >= MIN_MATCH && window <= room;
}

/* Both rows are in order, so one pass over them finds each line's source, if it has one. */
static void add_row(struct ragged_parser *parser, struct row_source source, uint32_t shared) {
    const struct row *row = parser->row;
    const uint32_t start_bytes = (uint32_t)row->node->text_bytes;
    struct difference difference = {0};
    const uint32_t source_lines =
        source.row && find_difference(parser, source, &difference) ? source.row->lines : 0;
    uint32_t source_position = source_lines ? source.row->position : 0;
    for (uint32_t i = 0, j = 0; i < row->lines; shared = start_bytes) {
        while (j < source_lines && source.unit[j] < row->unit[i])
            source_position += start_bytes + unit_width(source.unit[j++]) + parser->ending_bytes;
        if (j == source_lines || source.unit[j] != row->unit[i]) {
            add_line_without_source(parser, row->unit[i++], shared);
            continue;
        }
        const uint32_t count =
            equal_units(row->unit + i, source.unit + j, MIN(row->lines - i, source_lines - j));
        source_position += add_lines_from_source(parser, row->unit + i, count, shared, &difference,
                                                 parser->position - source_position);
        i += count;
        j += count;
    }
}

/* The width that three in four of the row's units have, or else 0. */
static uint32_t usual_width(const struct row *row) {
    uint32_t width = 0, lead = 0, count = 0;
    for (uint32_t i = 0; i < row->lines; i++) {
        width = lead ? width : unit_width(row->unit[i]);
        lead = width == unit_width(row->unit[i]) ? lead + 1 : lead - 1;
    }
    for (uint32_t i = 0; i < row->lines; i++)
        count += width == unit_width(row->unit[i]);
    return 4 * count >= 3 * row->lines ? width : 0;
}

/* The usual width of a near match: enough for two swapped units, or else for one changed unit. It
 * is wider where that saves bits: two halves of a line are one length, and a short far match has no
 * extra bits. */
static uint32_t choose_window(const struct ragged_parser *parser, const struct row *row,
                              unsigned levels) {
    enum { LONGEST_PLAIN_MATCH = LEAST_MATCH_WITH_EXTRA_BITS - 1 };
    const uint32_t widest = row->node->tree->widest, usual = usual_width(row);
    const uint32_t least = MAX((levels > 1 ? 2 : 1) * (widest + parser->join_bytes), MIN_MATCH);
    const uint32_t width = parser->prefix_bytes + levels * parser->join_bytes +
                           (levels + 1) * (usual ? usual : widest) + parser->ending_bytes;
    const uint32_t best = usual ? width / 2 : width - MIN(width, LONGEST_PLAIN_MATCH);
    return MAX(least, MIN(best, LONGEST_PLAIN_MATCH));
}

/* False if the piece is too deep. */
static bool start_piece(struct ragged_parser *parser, const struct row *row) {
    const struct node *node = row->node;
    const struct tree *tree = node->tree;
    const struct spelling *last = &tree->spelling[tree->spellings - 1];
    const unsigned levels = node->depth - row->piece_depth;
    if (levels > HISTORY_MAX_LEVELS)
        return false;
    parser->join_bytes = (uint32_t)tree->rules->join.size;
    parser->ending_bytes = (uint32_t)row->ending.size;
    parser->prefix_bytes = (uint32_t)node->text_bytes;
    for (unsigned depth = row->piece_depth; depth < node->depth; depth++)
        parser->prefix_bytes -= tree->spelling[node->path[depth]].width + parser->join_bytes;
    parser->join_label = parser->prefix_bytes + last->start + last->width;
    parser->usual_window = choose_window(parser, row, levels);
    parser->column[0] = parser->prefix_bytes;
    memset(parser->known, 0, MIN(tree->spellings, KNOWN_UNITS) * sizeof *parser->known);
    history_start(&parser->history, levels);
    return true;
}

/* Takes in the row's path, and returns the level at which it parts from the last row's. */
static unsigned follow_path(struct ragged_parser *parser, const struct row *row) {
    const uint32_t *path = row->node->path + row->piece_depth;
    const unsigned levels = parser->history.levels;
    unsigned fork = 0;
    while (parser->rows && fork < levels && path[fork] == parser->path[fork])
        fork++;
    for (unsigned i = fork; i < levels; i++) {
        parser->path[i] = path[i];
        parser->column[i + 1] =
            parser->column[i] + row->node->tree->spelling[path[i]].width + parser->join_bytes;
    }
    return fork;
}

static bool is_worth_going_on(struct ragged_parser *parser) {
    const struct block_writer *writer = parser->writer;
    const struct parse_judge *judge = parser->judge;
    const uint32_t text_bytes = parser->covered - writer->text_bytes; /* in whole blocks */
    if (text_bytes < judge->once_after)
        return true;
    if (judge->once_after)
        parser->judge = NULL;
    else if (parser->rows % ROWS_A_REVIEW == 0 && parser->lines < LEAST_LINES_A_ROW * parser->rows)
        return false;
    /* Where every unit can be remembered, the literals of first uses will not come again. */
    const bool knows_all = parser->row->node->tree->spellings <= KNOWN_UNITS;
    const size_t literals = blocks_stored_literals(writer);
    const size_t bytes_of_all_units = parser->join_label; /* and of the prefix: the labels before */
    const size_t first_uses = knows_all ? MIN(literals, bytes_of_all_units) : 0;
    return judge->approves(judge->self, text_bytes,
                           writer->blocks.size - MIN(first_uses, writer->blocks.size));
}

static bool take_row(void *self, const struct row *row) {
    struct ragged_parser *parser = self;
    parser->row = row;
    parser->has_given_up =
        parser->rows ? parser->judge && !is_worth_going_on(parser) : !start_piece(parser, row);
    if (parser->has_given_up)
        return false;
    const unsigned level = follow_path(parser, row);
    const uint32_t fork = parser->column[level];
    const struct row_source source = history_add(&parser->history, row, parser->position, level);
    if (parser->siblings.levels &&
        siblings_follow(&parser->siblings, &parser->history, row, level)) {
        add_row_from_siblings(parser, fork);
    } else {
        if (parser->writer->is_run)
            blocks_end_run(parser->writer);
        add_row(parser, source, fork);
    }
    parser->rows++;
    return true;
}

enum parse_result ragged_parse(struct ragged_parser *parser, const struct piece *piece,
                               const struct parse_judge *judge, struct block_writer *writer,
                               struct error *error) {
    parser->writer = writer;
    parser->judge = judge;
    parser->rows = parser->lines = parser->position = parser->far_offset = 0;
    parser->covered = writer->copied_prefix;
    siblings_start(&parser->siblings, piece);
    if (!row_walk(parser->walker, piece, piece_labels(piece),
                  (struct row_consumer){take_row, parser}, error))
        return PARSE_FAILED;
    if (parser->has_given_up)
        return PARSE_GAVE_UP;
    if (parser->far_offset)
        add_match_until(parser, parser->position, parser->far_offset);
    end_last_line(parser, parser->position);
    assert(parser->lines == piece->lines && parser->covered == piece->text_bytes);
    return PARSED;
}
