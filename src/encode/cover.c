#include "encode/cover.h"

#include <assert.h>

void cover_start(struct cover *cover, struct block_writer *writer, const struct row *row,
                 uint32_t piece_lines) {
    const struct node *node = row->node;
    const struct tree *tree = node->tree;
    const struct spelling *last = &tree->spelling[tree->spellings - 1];
    cover->writer = writer;
    cover->lines = cover->position = cover->far_offset = cover->near_offset = cover->last_join = 0;
    cover->fork = cover->followed_lines = 0;
    cover->covered = writer->earlier_bytes;
    cover->join_bytes = (uint32_t)node->join.size;
    cover->ending_bytes = (uint32_t)row->ending.size;
    cover->prefix_bytes = (uint32_t)node->text_bytes;
    for (unsigned depth = row->piece_depth; depth < node->depth; depth++)
        cover->prefix_bytes -= tree->spelling[node->path[depth]].width + cover->join_bytes;
    cover->join_label = cover->prefix_bytes + last->start + last->width;
    cover->column[0] = cover->prefix_bytes;
    cover->known_mask = MIN(2U << floor_log2(piece_lines), (uint32_t)KNOWN_UNITS) - 1;
    memset(cover->known, 0, MIN(tree->spellings, cover->known_mask + 1) * sizeof *cover->known);
}

void cover_match_until(struct cover *cover, uint32_t end, uint32_t offset) {
    if (end < cover->covered + MIN_MATCH)
        return;
    assert(offset && offset <= cover->covered);
    blocks_add_match(cover->writer, (struct match){end - cover->covered, offset});
    cover->covered = end;
}

/* The labels from `label` on are the text from `start` up to `end`. Adds what is left of that. */
static void add_literals(struct cover *cover, uint32_t label, uint32_t start, uint32_t end) {
    if (cover->covered >= end)
        return;
    assert(cover->covered >= start);
    blocks_add_label_range(cover->writer, label + (cover->covered - start), end - cover->covered);
    cover->covered = end;
}

/* Spells what no match covered of the line before: its ending, and perhaps a one-byte unit. */
static void end_last_line(struct cover *cover, uint32_t end) {
    const uint32_t ending = cover->position - cover->ending_bytes;
    if (cover->covered >= end)
        return;
    if (cover->covered < ending) {
        assert(!cover->row->has_couples); /* with its ending, a couple is long enough for a match */
        const struct spelling *unit = &cover->row->node->tree->spelling[cover->last_spelling];
        add_literals(cover, cover->prefix_bytes + unit->start, ending - 1, ending);
    }
    add_literals(cover, cover->join_label + cover->join_bytes, ending, end);
}

/* A block with no literals at all is quicker to write and to read, so the join is copied too, if it
 * came after the unit before. If not, it is left uncovered. */
void cover_unit(struct cover *cover, uint32_t spelling, uint32_t start, uint32_t join_bytes) {
    const struct spelling *unit = &cover->row->node->tree->spelling[spelling];
    struct known_unit *known = &cover->known[spelling & cover->known_mask];
    const uint32_t size = unit->width + join_bytes;
    const bool is_known = known->size && known->spelling == spelling;
    if (is_known)
        cover_match_until(cover, start + MIN(size, known->size), start - known->start);
    add_literals(cover, cover->prefix_bytes + unit->start, start, start + unit->width);
    if (!is_known || size >= known->size)
        *known = (struct known_unit){spelling, start, size};
}

/* Covers what is left of the join at `start`, as far as `end`. */
static void cover_join(struct cover *cover, uint32_t start, uint32_t end) {
    if (cover->last_join && end >= cover->covered + LEAST_COPIED_BYTES)
        cover_match_until(cover, end, start - cover->last_join);
    add_literals(cover, cover->join_label, start, end);
    cover->last_join = start;
}

void cover_last_unit(struct cover *cover, uint32_t unit) {
    const struct row *row = cover->row;
    const uint32_t start = cover->position + (uint32_t)row->node->text_bytes;
    if (!row->has_couples) {
        cover_unit(cover, unit_spelling(unit), start, 0);
        return;
    }
    const uint32_t second = start + couple_first_bytes(row, unit);
    if (cover->covered < second) {
        cover_unit(cover, couple_first(unit), start, cover->join_bytes);
        cover_join(cover, second - cover->join_bytes, second);
    }
    cover_unit(cover, couple_second(unit), second, 0);
}

void cover_start_until(struct cover *cover, uint32_t column) {
    const uint32_t line = cover->position;
    if (cover->covered >= line + column)
        return;
    add_literals(cover, 0, line, line + cover->prefix_bytes);
    for (unsigned i = 0; cover->covered < line + column; i++) {
        const uint32_t end = line + cover->column[i + 1];
        if (cover->covered >= end)
            continue;
        cover_unit(cover, cover->path[i], line + cover->column[i], cover->join_bytes);
        cover_join(cover, end - cover->join_bytes, MIN(end, line + column));
    }
}

void cover_close_last_line(struct cover *cover, uint32_t end, uint32_t window, uint32_t far_limit) {
    const uint32_t line = cover->position;
    /* A near match may start in the ending before the line, unless it would then have to copy from
     * before the piece's first line. */
    const uint32_t earliest = cover->lines > 1 ? line - cover->ending_bytes : line;
    if (cover->far_offset) {
        const uint32_t near_start = line + end - MIN(window, line + end - earliest);
        uint32_t far_end = MAX(near_start, cover->covered + MIN_MATCH);
        if (far_end + MIN_MATCH > line + end)
            far_end = line + MAX(end, far_limit);
        cover_match_until(cover, MIN(far_end, line + far_limit), cover->far_offset);
    }
    end_last_line(cover, earliest);
    cover_match_until(cover, line + end,
                      cover->near_offset ? cover->near_offset : cover->last_width);
    end_last_line(cover, line);
    cover->far_offset = 0;
}

/* Each line is a match from the line above, and one from its unit's last use. */
uint32_t cover_known_lines(struct cover *cover, const uint32_t *unit, uint32_t count) {
    enum { BATCH = 128 };
    const uint32_t alike = (uint32_t)cover->row->node->text_bytes + cover->ending_bytes;
    if (cover->row->has_couples || cover->lines < 2 || cover->far_offset || cover->near_offset ||
        alike < MIN_MATCH || cover->covered + cover->ending_bytes != cover->position)
        return 0;
    struct match match[2 * BATCH], *next = match;
    uint32_t lines = 0, covered = cover->covered, last_width = cover->last_width;
    for (; lines < MIN(count, (uint32_t)BATCH); lines++) {
        const uint32_t spelling = unit_spelling(unit[lines]), width = unit_width(unit[lines]);
        struct known_unit *known = &cover->known[spelling & cover->known_mask];
        if (known->spelling != spelling || known->size != width || width < MIN_MATCH)
            break;
        *next++ = (struct match){alike, last_width};
        *next++ = (struct match){width, covered + alike - known->start};
        known->start = covered + alike;
        covered += last_width = alike + width;
    }
    if (!lines)
        return 0;
    blocks_add_matches(cover->writer, match, 2 * lines);
    cover->covered = covered;
    cover->position = covered + cover->ending_bytes - last_width;
    cover->lines += lines - 1;
    cover_pass_line(cover, unit[lines - 1]);
    return lines;
}

void cover_finish(struct cover *cover) {
    if (cover->far_offset)
        cover_match_until(cover, cover->position, cover->far_offset);
    end_last_line(cover, cover->position);
}

uint8_t cover_label(const struct cover *cover, uint32_t label) {
    const struct node *node = cover->row->node;
    if (label < cover->prefix_bytes)
        return node->text[label];
    if (label < cover->join_label)
        return node->tree->text[label - cover->prefix_bytes];
    label -= cover->join_label;
    return label < cover->join_bytes ? node->join.data[label]
                                     : cover->row->ending.data[label - cover->join_bytes];
}
