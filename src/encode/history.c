#include "encode/history.h"

static uint32_t block_of(const uint32_t *unit) {
    return unit_spelling(*unit) / ROW_MAX_LINES;
}

/* Of the path, with the two units from level `swapped` changing places, if there are two. */
static uint16_t *path_slot(struct history *history, const struct row *row, const uint32_t *path,
                           unsigned swapped) {
    uint32_t hash = block_of(row->unit);
    const bool swaps = swapped + 1 < history->levels;
    for (unsigned i = 0; i < history->levels; i++)
        hash =
            (hash + path[i + (swaps & (i == swapped)) - (swaps & (i == swapped + 1))]) * 0x9E3779B1;
    return &history->by_path[hash >> 16];
}

static struct row_source source_at(const struct history *history, const struct row *row,
                                   const uint32_t *path, uint32_t index) {
    const struct past_row *past = &history->row[index];
    if (index >= history->rows || past->start_bytes != row->node->text_bytes ||
        block_of(history->unit + past->first_line) != block_of(row->unit))
        return (struct row_source){0};
    const uint32_t *other = history->path + (size_t)index * history->levels;
    unsigned first = 0, last = history->levels - 1;
    while (path[first] == other[first])
        first++;
    while (path[last] == other[last])
        last--;
    return (struct row_source){past, history->unit + past->first_line, first, last};
}

static struct row_source find_twin(struct history *history, const struct row *row,
                                   const uint32_t *path) {
    unsigned at = 0;
    while (at + 1 < history->levels && path[at] <= path[at + 1])
        at++;
    if (at + 1 >= history->levels)
        return (struct row_source){0};
    const uint32_t index = *path_slot(history, row, path, at);
    const struct row_source twin = source_at(history, row, path, index);
    const uint32_t *other = history->path + (size_t)index * history->levels;
    const bool is_twin = twin.row && twin.first_level == at && twin.last_level == at + 1 &&
                         other[at] == path[at + 1] && other[at + 1] == path[at];
    return is_twin ? twin : (struct row_source){0};
}

struct row_source history_add(struct history *history, const struct row *row, uint32_t position,
                              uint32_t fork) {
    const uint32_t *path = row->node->path + row->piece_depth;
    const uint32_t start_bytes = (uint32_t)row->node->text_bytes;
    const size_t levels = history->levels;
    if (history->rows == HISTORY_ROWS || history->lines + row->lines > HISTORY_LINES ||
        (history->rows + 1) * levels > HISTORY_PATH_ENTRIES)
        history_start(history, history->levels);

    uint16_t *same_width =
        &history->by_width[(start_bytes + 37 * block_of(row->unit)) % HISTORY_WIDTHS];
    struct row_source source = find_twin(history, row, path);
    if (!source.row)
        source = source_at(history, row, path, *same_width);

    *same_width = *path_slot(history, row, path, history->levels) = (uint16_t)history->rows;
    for (size_t i = 0; i < levels; i++)
        history->path[history->rows * levels + i] = path[i];
    memcpy(history->unit + history->lines, row->unit, row->lines * sizeof *row->unit);
    history->row[history->rows++] =
        (struct past_row){position, start_bytes, fork, history->lines, row->lines};
    history->lines += row->lines;
    return source;
}
