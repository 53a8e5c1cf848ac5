#include "encode/siblings.h"

#include <assert.h>

/* A letter needs a tail of two places, which with the newline make the shortest match. */
static unsigned count_levels(const struct piece *piece) {
    const unsigned most = MIN(piece->take - MIN(piece->take, 2U), (unsigned)SIBLING_LEVELS);
    unsigned levels = 0;
    for (uint32_t lines = piece->lines;
         levels < most && lines >= LEAST_LINES_A_BLOCK * piece->kinds; lines /= piece->kinds)
        levels++;
    return levels;
}

/* About one line in each row needs another source. In short rows, that costs more bits than two
 * matches a line do. */
static bool has_long_rows(const struct piece *piece) {
    enum { LEAST_LINES_A_ROW = 15 };
    return piece->kinds - piece->take + 1 >= LEAST_LINES_A_ROW || piece_never_runs_out(piece);
}

static bool is_mostly_letters(const struct piece *piece) {
    unsigned letters = 0;
    for (unsigned k = 0; k < piece->kinds; k++)
        letters += piece_kinds(piece)[k].width == 1;
    return 3 * letters >= 2U * piece->kinds;
}

unsigned sibling_levels(const struct piece *piece) {
    const unsigned levels = piece_is_plain(piece) && has_long_rows(piece) ? count_levels(piece) : 0;
    return levels && is_mostly_letters(piece) ? levels : 0;
}

void siblings_start(struct siblings *siblings, const struct piece *piece) {
    siblings->piece = piece;
    siblings->level = siblings->levels = sibling_levels(piece);
}

/* ---- Choosing the letter */

static bool is_letter(const struct siblings *siblings, uint32_t kind) {
    return piece_kinds(siblings->piece)[kind].width == 1;
}

static void pass_child(struct siblings *siblings, unsigned level, uint32_t end_row) {
    struct family *family = &siblings->family[level];
    if (!family->child_is_remembered || !is_letter(siblings, family->child))
        return;
    uint32_t units = piece_kinds(siblings->piece)[family->child].count;
    for (unsigned above = 0; above < level; above++)
        units -= siblings->family[above].child == family->child;
    memmove(family->earlier + 1, family->earlier, (MOST_SIBLINGS - 1) * sizeof *family->earlier);
    family->earlier[0] =
        (struct sibling){family->child, units, family->first_row, .end_row = end_row};
    family->earlier_letters = MIN(family->earlier_letters + 1, (unsigned)MOST_SIBLINGS);
}

/* No tail can use up all the siblings, if they have more units than it has places. With just as
 * many, a few tails do. Their rows may end the block, so that is allowed only at the top. */
static bool has_sources(const struct siblings *siblings, unsigned level) {
    const struct family *family = &siblings->family[level];
    uint32_t units = 0;
    for (unsigned i = 0; i < family->earlier_letters; i++)
        units += family->earlier[i].units;
    const uint32_t places = siblings->piece->take - level - 1;
    return is_letter(siblings, family->child) && (level ? units > places : units >= places);
}

static void choose_level(struct siblings *siblings) {
    for (siblings->level = 0; siblings->level < siblings->levels; siblings->level++) {
        if (has_sources(siblings, siblings->level)) {
            const struct family *family = &siblings->family[siblings->level];
            siblings->sources = family->earlier_letters;
            memcpy(siblings->source, family->earlier, sizeof siblings->source);
            return;
        }
    }
}

/* Counts the siblings' units that the row's path has not used. */
static bool has_source_for_each_line(const struct siblings *siblings, const uint32_t *path,
                                     unsigned levels) {
    enum { ENOUGH = 2 }; /* one that the last unit may use up, and one to copy from */
    uint32_t units = 0;
    for (const struct sibling *source = siblings->source;
         units < ENOUGH && source < siblings->source + siblings->sources; source++) {
        units += source->units;
        for (unsigned level = siblings->level + 1; level < levels; level++)
            units -= path[level] == source->kind;
    }
    return units >= ENOUGH;
}

bool siblings_follow(struct siblings *siblings, const struct history *history,
                     const struct row *row, unsigned fork_level) {
    const uint32_t *path = row->node->path + row->piece_depth;
    const uint32_t index = history->rows - 1; /* 0 where the history starts afresh */
    for (unsigned level = index ? fork_level : 0; level < siblings->levels; level++) {
        struct family *family = &siblings->family[level];
        if (index && level == fork_level)
            pass_child(siblings, level, index);
        else
            family->earlier_letters = 0;
        family->child = path[level];
        family->first_row = index;
        family->child_is_remembered = level >= fork_level;
    }
    if (!index || fork_level <= siblings->level)
        choose_level(siblings);
    siblings->sources_at_row = 0;
    return siblings_have_letter(siblings) &&
           has_source_for_each_line(siblings, path, history->levels);
}

/* ---- Finding a line's source */

/* Lines that follow each other below one sibling. */
struct sibling_lines {
    uint32_t position, count;
};

static int compare_tails(const struct history *history, uint32_t index, unsigned level) {
    const uint32_t *path = history->path + (size_t)index * history->levels;
    const uint32_t *last_path = history->path + (size_t)(history->rows - 1) * history->levels;
    while (++level < history->levels)
        if (path[level] != last_path[level])
            return path[level] < last_path[level] ? -1 : 1;
    return 0;
}

/* If it has no row with the last row's tail, it is left with no lines to look at. */
static void move_to_row(struct sibling *source, const struct history *history, unsigned level) {
    int order = -1;
    while (source->row < source->end_row &&
           (order = compare_tails(history, source->row, level)) < 0)
        source->row++;
    source->line = order ? UINT32_MAX : 0;
    source->position = history->row[source->row].position;
}

static void pass_lines(struct sibling *source, const struct row *row, const uint32_t *unit,
                       uint32_t count) {
    source->position += count * (uint32_t)(row->node->text_bytes + row->ending.size);
    for (uint32_t i = 0; i < count; i++)
        source->position += unit_width(unit[i]);
    source->line += count;
}

/* Of the first `most` wanted lines, those that it has next. */
static struct sibling_lines take_lines(struct sibling *source, const struct history *history,
                                       const struct row *row, const uint32_t *wanted,
                                       uint32_t most) {
    const struct past_row *past = &history->row[source->row];
    const uint32_t *unit = history_units(history, past);
    uint32_t first = source->line;
    while (first < past->lines && unit[first] < *wanted)
        first++;
    if (first >= past->lines)
        return (struct sibling_lines){0};
    pass_lines(source, row, unit + source->line, first - source->line);
    const struct sibling_lines found = {
        source->position, equal_units(wanted, unit + first, MIN(most, past->lines - first))};
    pass_lines(source, row, wanted, found.count);
    return found;
}

/* The sources of some of the row's lines, from `line` on. Ask in the order of the lines. */
static struct sibling_lines find_sources(struct siblings *siblings, const struct history *history,
                                         const struct row *row, uint32_t line) {
    for (unsigned i = 0;; i++) {
        assert(i < siblings->sources);
        struct sibling *source = &siblings->source[i];
        if (i == siblings->sources_at_row) {
            move_to_row(source, history, siblings->level);
            siblings->sources_at_row++;
        }
        const struct sibling_lines found =
            take_lines(source, history, row, row->unit + line, row->lines - line);
        if (found.count)
            return found;
    }
}

/* ---- Covering a row */

/* The letter at `level` is a literal, and the far match that follows it is left open. */
static void add_line(struct cover *cover, uint32_t unit, uint32_t shared, unsigned level,
                     uint32_t offset) {
    const uint32_t column = cover->column[level];
    cover_close_last_line(cover, shared, 0, MIN(cover->far_overshoot, shared));
    cover_start_until(cover, column);
    const struct spelling *letter = &cover->row->node->tree->spelling[cover->path[level]];
    blocks_add_run_literal(cover->writer, cover->prefix_bytes + letter->start);
    cover->covered++;
    cover_pass_line(cover, unit);
    cover->far_offset = offset;
    cover->far_overshoot = column;
}

/* For more lines of the same row and source. A line's match is as long as the line before, so
 * those of equal widths go together. */
static void add_next_lines(struct cover *cover, const uint32_t *unit, uint32_t count) {
    for (uint32_t i = 0, alike; i < count; i += alike) {
        const uint32_t width = cover->last_width;
        const uint32_t last_unit_width = unit_width(*(unit + i - 1));
        for (alike = 1; i + alike < count && unit_width(unit[i + alike - 1]) == last_unit_width;)
            alike++;
        blocks_extend_run(cover->writer, (struct match){width - 1, cover->far_offset}, alike);
        cover->covered += alike * width;
        cover->position += (alike - 1) * width;
        cover->lines += alike - 1;
        cover_pass_line(cover, unit[i + alike - 1]);
    }
}

void cover_with_letter(struct cover *cover, struct letter_copy copy, const uint32_t *unit,
                       uint32_t count, uint32_t shared) {
    add_line(cover, *unit, MIN(shared, cover->column[copy.level]), copy.level, copy.offset);
    add_next_lines(cover, unit + 1, count - 1);
}

void siblings_add_row(struct siblings *siblings, const struct history *history, struct cover *cover,
                      uint32_t shared) {
    const struct row *row = cover->row;
    for (uint32_t i = 0; i < row->lines; shared = (uint32_t)row->node->text_bytes) {
        const struct sibling_lines source = find_sources(siblings, history, row, i);
        const struct letter_copy copy = {siblings->level, cover->position - source.position};
        cover_with_letter(cover, copy, row->unit + i, source.count, shared);
        i += source.count;
    }
}
