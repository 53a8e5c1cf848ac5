#include "encode/history.h"

#include <assert.h>

#define BLOCK_WEIGHT 0x85EBCA77U

static void copy_numbers(uint32_t *out, const uint32_t *in, size_t count) {
    put_blocks((uint8_t *)out, (struct bytes){(const uint8_t *)in, count * sizeof *in});
}

static uint32_t block_of(const struct row *row, const uint32_t *unit) {
    return row->has_couples ? 0 : unit_spelling(*unit) / ROW_MAX_LINES;
}

static uint16_t *path_slot(struct history *history, uint32_t hash) {
    return &history->by_path[hash >> 16];
}

/* The hash is a sum, so that of a twin's path follows from the row's own. */
static uint32_t hash_path(struct history *history, const struct row *row, const uint32_t *path,
                          unsigned fork_level) {
    for (size_t i = fork_level; i < history->levels; i++)
        history->hash_before[i + 1] = history->hash_before[i] + path[i] * history->weight[i];
    return history->hash_before[history->levels] + block_of(row, row->unit) * BLOCK_WEIGHT;
}

static void forget_rows(struct history *history) {
    history->rows = history->lines = 0;
    history->last_source = (struct row_source){0};
}

void history_start(struct history *history, unsigned levels, bool gets_every_row) {
    history->levels = levels;
    history->gets_every_row = gets_every_row;
    history->hash_before[0] = 0;
    for (uint32_t weight = 1; levels--;)
        history->weight[levels] = weight *= 0x9E3779B1;
    forget_rows(history);
}

static inline struct row_source source_at(const struct history *history, const struct row *row,
                                          const uint32_t *path, uint32_t index) {
    const struct past_row *past = &history->row[index % HISTORY_ROWS];
    if (index >= history->rows || past->start_bytes != row->node->text_bytes ||
        block_of(row, history_units(history, past)) != block_of(row, row->unit))
        return (struct row_source){0};
    const uint32_t *other = history->path + (size_t)index * history->levels;
    unsigned first = 0, last = history->levels - 1;
    while (path[first] == other[first])
        first++;
    while (path[last] == other[last])
        last--;
    return (struct row_source){past, (uint16_t)first, (uint16_t)last, .is_twin = false};
}

static struct row_source find_twin(struct history *history, const struct row *row,
                                   const uint32_t *path) {
    unsigned at = 0;
    while (at + 1 < history->levels && path[at] <= path[at + 1])
        at++;
    if (at + 1 >= history->levels)
        return (struct row_source){0};
    const uint32_t index =
        *path_slot(history, history->hash + (path[at + 1] - path[at]) *
                                                (history->weight[at] - history->weight[at + 1]));
    struct row_source twin = source_at(history, row, path, index);
    const uint32_t *other = history->path + (size_t)index * history->levels;
    twin.is_twin = twin.row && twin.first_level == at && twin.last_level == at + 1 &&
                   other[at] == path[at + 1] && other[at + 1] == path[at];
    return twin.is_twin ? twin : (struct row_source){0};
}

static bool has_same_units(const struct history *history, struct row_source source,
                           const struct row *row) {
    return source.row && source.row->lines == row->lines &&
           equal_units(history_units(history, source.row), row->unit, row->lines) == row->lines;
}

/* Where units do not run out, all that is below a node is below its last sibling too. A source
 * there stays at one distance for longer than a twin does. */
static struct row_source find_below_sibling(const struct history *history, const struct row *row,
                                            const uint32_t *path, unsigned fork_level) {
    const struct row_source last = history->last_source;
    struct row_source source = {0};
    if (last.row)
        source = source_at(history, row, path, (uint32_t)(last.row + 1 - history->row));
    if (source.first_level == last.first_level && source.last_level == last.last_level &&
        has_same_units(history, source, row))
        return source;
    if (fork_level < history->levels)
        source = source_at(history, row, path, history->first_row[fork_level]);
    return source.first_level == source.last_level && has_same_units(history, source, row)
               ? source
               : (struct row_source){0};
}

static struct row_source find_source(struct history *history, const struct row *row,
                                     const uint32_t *path, unsigned fork_level, uint32_t cousin) {
    if (!history->gets_every_row)
        return source_at(history, row, path, cousin);
    struct row_source source = {0};
    if (row->node->tree->has_repeats)
        source = find_below_sibling(history, row, path, fork_level);
    if (source.row)
        return source;
    /* A band and its twin are alike row for row, as tree/row.h promises. */
    source = history->last_source;
    if (source.is_twin && fork_level > source.last_level) {
        source.row++;
        return source;
    }
    source = find_twin(history, row, path);
    return source.row ? source : source_at(history, row, path, cousin);
}

struct row_source history_add(struct history *history, const struct row *row, uint32_t position,
                              unsigned fork_level) {
    const uint32_t *path = row->node->path + row->piece_depth;
    const uint32_t start_bytes = (uint32_t)row->node->text_bytes;
    const size_t levels = history->levels;
    if (history->rows == HISTORY_ROWS || history->lines + row->lines > HISTORY_LINES ||
        (history->rows + 1) * levels > HISTORY_PATH_ENTRIES)
        forget_rows(history);

    history->hash = hash_path(history, row, path, fork_level);
    uint16_t *same_width =
        &history->by_width[(start_bytes + 37 * block_of(row, row->unit)) % HISTORY_WIDTHS];
    const struct row_source source = find_source(history, row, path, fork_level, *same_width);
    const uint32_t index = history->rows++;
    history->last_source = source;
    *same_width = *path_slot(history, history->hash) = (uint16_t)index;
    for (size_t i = index ? fork_level : 0; i < levels; i++)
        history->first_row[i] = index;
    copy_numbers(history->path + index * levels, path, levels);
    history->row[index] = (struct past_row){position, start_bytes, history->lines, row->lines};
    if (source.is_twin) {
        assert(source.row && source.row->lines == row->lines &&
               source.row->start_bytes == start_bytes);
        history->row[index].first_line = source.row->first_line;
    } else {
        copy_numbers(history->unit + history->lines, row->unit, row->lines);
        history->lines += row->lines;
    }
    return source;
}
