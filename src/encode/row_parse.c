#include "encode/row_parse.h"

#include "encode/siblings.h"
#include "encode/twins.h"

#include <assert.h>
#include <stdlib.h>

/* What the lines below a node copy from. */
struct sources {
    struct twin far, near;
    bool is_letter; /* the far twin differs in one byte, for enough lines to make that a run */
};

struct row_parser {
    struct row_walker *walker;
    struct block_writer *writer;
    bool has_short_rows; /* so whole nodes are copied from their twins */
    bool has_given_up;
    uint32_t rows_left; /* before it does */
    uint32_t piece_lines, usual_window;
    struct cover cover;
    struct siblings siblings;
    struct history history;
    struct twins twins;
    struct sources sources[TAILS_MAX_PLACES]; /* by level: of the nodes on the way to the row */
};

struct row_parser *row_parser_new(struct row_walker *walker) {
    struct row_parser *parser = calloc(1, sizeof *parser);
    if (parser)
        parser->walker = walker;
    return parser;
}

void row_parser_free(struct row_parser *parser) {
    if (parser)
        twins_free(&parser->twins);
    free(parser);
}

uint8_t row_parser_label(const struct row_parser *parser, uint32_t label) {
    return cover_label(&parser->cover, label);
}

/* ---- Lines */

/* The columns in which a row differs from its source, and the near match that covers them. */
struct difference {
    uint32_t from, to; /* without the join that follows, which the source has too */
    uint32_t window, window_end;
};

/* `shared` is the columns that it has in common with the line before. Its ending is left open. */
static void add_line_without_source(struct cover *cover, uint32_t unit, uint32_t shared,
                                    uint32_t window) {
    const uint32_t start_bytes = (uint32_t)cover->row->node->text_bytes;
    if (cover->lines)
        cover_close_last_line(cover, shared, window, MIN(cover->far_overshoot, shared));
    cover_start_until(cover, start_bytes);
    cover_last_unit(cover, unit);
    cover_pass_line(cover, unit);
}

/* The line's far match is left open. */
static void add_line_from_source(struct cover *cover, uint32_t unit, uint32_t shared,
                                 const struct difference *difference, uint32_t offset) {
    const uint32_t far_limit =
        offset == cover->far_offset ? difference->from : MIN(cover->far_overshoot, shared);
    cover_close_last_line(
        cover, cover->near_offset ? difference->window_end : MIN(shared, difference->window_end),
        difference->window, far_limit);
    cover_match_until(cover, cover->position + difference->from, offset);
    cover_start_until(cover, difference->to);
    cover_pass_line(cover, unit);
    cover->far_offset = offset;
}

/* Whether the next line takes just two matches: the far one that is open, and a whole window. */
static bool is_in_step(const struct cover *cover, uint32_t shared,
                       const struct difference *difference, uint32_t offset) {
    return offset == cover->far_offset &&
           (cover->near_offset || shared >= difference->window_end) &&
           cover->covered + cover->last_width == cover->position + difference->window_end &&
           cover->last_width >= difference->window + MIN_MATCH;
}

static uint32_t widest_unit(const struct cover *cover) {
    const uint32_t widest = cover->row->node->tree->widest;
    if (cover->row->tails)
        return cover->row->tails->widest;
    return cover->row->has_couples ? 2 * widest + cover->join_bytes : widest;
}

/* Covers lines that follow each other in the source too, and returns their bytes. */
static uint32_t add_lines_from_source(struct cover *cover, const uint32_t *unit, uint32_t count,
                                      uint32_t shared, const struct difference *difference,
                                      uint32_t offset) {
    const struct node *node = cover->row->node;
    const uint32_t start = cover->position;
    for (; count && !is_in_step(cover, shared, difference, offset); count--) {
        add_line_from_source(cover, *unit++, shared, difference, offset);
        cover->far_overshoot = difference->from;
        shared = (uint32_t)node->text_bytes;
    }
    if (count) {
        _Static_assert((int)ROW_WIDTH_BITS == PAIR_SIZE_BITS, "a unit's size is its width less 1");
        struct pair_series series = {offset,
                                     cover->near_offset,
                                     difference->window,
                                     cover->last_width,
                                     (uint32_t)node->text_bytes + cover->ending_bytes + 1,
                                     widest_unit(cover) - 1};
        cover->covered += blocks_add_pairs(cover->writer, &series, unit, count);
        cover->position = cover->covered - difference->window_end;
        cover->far_overshoot = difference->from;
        cover->lines += count - 1;
        cover_pass_line(cover, unit[count - 1]);
    }
    return cover->position - start;
}

/* ---- Rows */

/* A limit on length may keep a pool's narrowest units out of a row. */
static uint32_t narrowest_unit(const struct row *row) {
    const struct tree *tree = row->node->tree;
    if (row->node->depth < row->depth)
        return (row->depth + 1 - row->node->depth) * tree->narrowest;
    if (tree->narrowest >= MIN_MATCH || tree->narrowest == tree->widest)
        return tree->narrowest;
    uint32_t width = MIN_MATCH;
    for (uint32_t i = 0; i < row->lines && width > tree->narrowest; i++)
        width = MIN(width, unit_width(row->unit[i]));
    return width;
}

/* One length for all near matches costs the fewest bits. False if no window leaves room for a far
 * match. */
static bool find_difference(const struct cover *cover, struct row_source source,
                            uint32_t usual_window, struct difference *difference) {
    const struct node *node = cover->row->node;
    const uint32_t from = cover->column[source.first_level];
    const uint32_t join_end = cover->column[source.last_level + 1],
                   to = join_end - cover->join_bytes;
    const uint32_t alike = (uint32_t)node->text_bytes + cover->ending_bytes;
    const uint32_t narrowest = MIN(narrowest_unit(cover->row), MIN_MATCH);
    const uint32_t room = alike - MIN(alike, MIN_MATCH - narrowest);
    const uint32_t window = MAX(MIN(usual_window, room), to - from);
    /* The window takes in as much of the join as it has room for. */
    const uint32_t end = MIN(join_end, from + window);
    *difference = (struct difference){from, to, window,
                                      MAX(end + cover->ending_bytes, window) - cover->ending_bytes};
    return window >= MIN_MATCH && window <= room;
}

/* A couple mostly starts as that of the line before does. */
static uint32_t bytes_shared_by_couples(const struct row *row, uint32_t line) {
    const uint32_t *unit = row->unit + line;
    return row->has_couples && line && couple_first(unit[0]) == couple_first(unit[-1])
               ? couple_first_bytes(row, *unit)
               : 0;
}

/* Both rows are in order, so one pass over them finds each line's source, if it has one. */
static void add_row(struct row_parser *parser, struct row_source source, uint32_t shared) {
    struct cover *cover = &parser->cover;
    const uint32_t usual_window = parser->usual_window;
    const struct row *row = cover->row;
    const uint32_t start_bytes = (uint32_t)row->node->text_bytes;
    struct difference difference = {0};
    const uint32_t source_lines =
        source.row && find_difference(cover, source, usual_window, &difference) ? source.row->lines
                                                                                : 0;
    uint32_t source_position = source_lines ? source.row->position : 0;
    if (source_lines && source.is_twin) {
        add_lines_from_source(cover, row->unit, row->lines, shared, &difference,
                              cover->position - source_position);
        return;
    }
    const uint32_t *source_unit = source_lines ? history_units(&parser->history, source.row) : NULL;
    for (uint32_t i = 0, j = 0; i < row->lines; shared = start_bytes) {
        while (j < source_lines && source_unit[j] < row->unit[i])
            source_position += start_bytes + unit_width(source_unit[j++]) + cover->ending_bytes;
        if (j == source_lines || source_unit[j] != row->unit[i]) {
            shared += bytes_shared_by_couples(row, i);
            add_line_without_source(cover, row->unit[i++], shared, usual_window);
            for (uint32_t known; j == source_lines &&
                                 (known = cover_known_lines(cover, row->unit + i, row->lines - i));)
                i += known;
            continue;
        }
        const uint32_t count =
            equal_units(row->unit + i, source_unit + j, MIN(row->lines - i, source_lines - j));
        source_position += add_lines_from_source(cover, row->unit + i, count, shared, &difference,
                                                 cover->position - source_position);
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
static uint32_t choose_window(const struct cover *cover, const struct row *row, unsigned levels) {
    enum { LONGEST_PLAIN_MATCH = LEAST_MATCH_WITH_EXTRA_BITS - 1 };
    const uint32_t widest = row->node->tree->widest,
                   usual = row->has_couples ? 0 : usual_width(row);
    const unsigned units = levels + 1 + row->has_couples;
    const uint32_t least = MAX((levels > 1 ? 2 : 1) * (widest + cover->join_bytes), MIN_MATCH);
    const uint32_t width = cover->prefix_bytes + (units - 1) * cover->join_bytes +
                           units * (usual ? usual : widest) + cover->ending_bytes;
    const uint32_t best = usual ? width / 2 : width - MIN(width, LONGEST_PLAIN_MATCH);
    return MAX(least, MIN(best, LONGEST_PLAIN_MATCH));
}

/* ---- Nodes with twins */

/* A second twin takes a new offset, of about 20 bits, and then saves about 5 bits a line. */
enum { LEAST_LINES_TO_SPLIT = 16 };

static struct sources *find_sources(struct row_parser *parser, const struct row *row) {
    const unsigned levels = row->node->depth - row->piece_depth;
    struct sources sources = parser->sources[levels ? levels - 1 : 0];
    const struct twin twin = twins_add(&parser->twins, row, parser->cover.position);
    if (!sources.far.offset)
        sources.far = twin;
    else if (!sources.near.offset && twin.first_level > sources.far.last_level)
        sources.near = twin;
    parser->sources[levels] = sources;
    return &parser->sources[levels];
}

/* Covers all of the row, unless there is no room for the matches. */
static bool add_from_sources(struct row_parser *parser, struct sources sources, uint32_t shared) {
    struct cover *cover = &parser->cover;
    const struct row *row = cover->row;
    if (sources.is_letter) {
        const struct letter_copy copy = {sources.far.first_level, sources.far.offset};
        cover_with_letter(cover, copy, row->unit, row->lines, shared);
        return true;
    }
    blocks_end_run(parser->writer);
    const struct row_source far = {NULL, sources.far.first_level, sources.far.last_level, true};
    struct difference difference;
    if (!find_difference(cover, far, parser->usual_window, &difference))
        return false;
    if (sources.near.offset && cover->column[sources.near.first_level] >= difference.window_end)
        cover->near_offset = sources.near.offset;
    add_lines_from_source(cover, row->unit, row->lines, shared, &difference, sources.far.offset);
    cover->near_offset = 0;
    return true;
}

/* A node with many children has several rows; its path parts from the last only at the first. */
static bool add_row_from_twins(struct row_parser *parser, const struct row *row,
                               unsigned fork_level) {
    const struct sources sources = fork_level == parser->history.levels
                                       ? parser->sources[fork_level]
                                       : *find_sources(parser, row);
    return sources.far.offset &&
           add_from_sources(parser, sources, parser->cover.column[fork_level]);
}

static bool differs_in_a_letter(const struct row *row, struct twin twin) {
    const struct node *node = row->node;
    return twin.first_level == twin.last_level &&
           node->tree->spelling[node->path[row->piece_depth + twin.first_level]].width == 1;
}

/* A node that has a twin is taken whole, as one row of tails. One with many lines is passed up
 * until a second twin is known too, since its children may yet find one. */
static bool take_node(void *self, const struct row *row) {
    struct row_parser *parser = self;
    struct cover *cover = &parser->cover;
    const unsigned levels = row->node->depth - row->piece_depth;
    struct sources *sources = find_sources(parser, row);
    if (!sources->far.offset)
        return false;
    const bool has_tails = walker_fill_row_with_tails(parser->walker);
    sources->is_letter |=
        differs_in_a_letter(row, sources->far) && (!has_tails || row->lines >= LEAST_LINES_A_BLOCK);
    if (!has_tails ||
        (!sources->near.offset && !sources->is_letter && row->lines >= LEAST_LINES_TO_SPLIT))
        return false;
    return !row->lines ||
           add_from_sources(parser, *sources, cover->column[cover_follow(cover, row, levels)]);
}

/* ---- Pieces */

/* False if the piece is too deep. So it is, if rows are limited, where each is a line with few
 * twins. */
static bool start_piece(struct row_parser *parser, const struct row *row) {
    const unsigned levels = row->node->depth - row->piece_depth;
    parser->has_short_rows = walker_has_short_rows(parser->walker);
    if (levels > (parser->has_short_rows ? TAILS_MAX_PLACES - 1 : HISTORY_MAX_LEVELS) ||
        (tree_only_swaps(row->node->tree) && parser->rows_left != UINT32_MAX))
        return false;
    cover_start(&parser->cover, parser->writer, row, parser->piece_lines);
    parser->usual_window = choose_window(&parser->cover, row, levels);
    history_start(&parser->history, levels, !parser->has_short_rows);
    return true;
}

static bool take_row(void *self, const struct row *row) {
    struct row_parser *parser = self;
    struct cover *cover = &parser->cover;
    parser->has_given_up = parser->cover.lines ? !parser->has_short_rows && !parser->rows_left--
                                               : !start_piece(parser, row);
    if (parser->has_given_up)
        return false;
    const unsigned level = cover_follow(cover, row, parser->history.levels);
    const uint32_t shared = cover->column[level];
    if (parser->has_short_rows && add_row_from_twins(parser, row, level))
        return true;
    const struct row_source source =
        history_add(&parser->history, row, cover->position, parser->has_short_rows ? 0 : level);
    if (parser->siblings.levels &&
        siblings_follow(&parser->siblings, &parser->history, row, level)) {
        siblings_add_row(&parser->siblings, &parser->history, cover, shared);
    } else {
        if (!siblings_have_letter(&parser->siblings))
            blocks_end_run(parser->writer);
        add_row(parser, source, shared);
    }
    return true;
}

enum parse_result parse_rows(struct row_parser *parser, const struct piece *piece,
                             uint32_t most_rows, struct block_writer *writer, struct error *error) {
    parser->writer = writer;
    parser->rows_left = most_rows;
    parser->piece_lines = piece->lines;
    parser->cover.lines = parser->cover.position = 0;
    parser->sources[0] = (struct sources){0};
    twins_forget(&parser->twins);
    siblings_start(&parser->siblings, piece);
    if (!row_walk(parser->walker, piece, piece_labels(piece),
                  (struct row_consumer){take_row, parser, .accepts_couples = true,
                                        .take_node = take_node},
                  error))
        return PARSE_FAILED;
    if (parser->has_given_up)
        return PARSE_GAVE_UP;
    writer->out_of_memory |= parser->twins.out_of_memory;
    cover_finish(&parser->cover);
    assert(parser->cover.lines == piece->lines && parser->cover.covered == piece->text_bytes);
    return PARSED;
}
