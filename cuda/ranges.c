#include "cuda/ranges.h"

#include <assert.h>

enum {
    LEAST_TEAM_THREADS = WARP_THREADS / NARROW_TEAMS, /* so that a block is whole warps */
    /* The host unranks each team's first line, so a team should have a few kilobytes to write. */
    TEAM_TEXT_BYTES = 8 << 10,
    LEAST_LINES_A_TEAM = 32,
};

/* A thread for each unit, and a few more to share the work of a long prefix or suffix. */
static unsigned team_threads_for(const struct piece *piece) {
    if (piece->units > WARP_THREADS)
        return ROUND_UP(piece->units, (unsigned)WARP_THREADS);
    const unsigned affix_bytes = piece->prefix_bytes + piece->suffix_bytes;
    unsigned threads = LEAST_TEAM_THREADS;
    while (threads < WARP_THREADS && (threads < piece->units || threads < affix_bytes / 4))
        threads *= 2;
    return threads;
}

/* 0 if the units differ in width. */
static uint16_t common_width(const struct piece *piece) {
    return piece_changes_of_width(piece) ? 0 : piece->kinds ? piece_kinds(piece)->width : 1;
}

static void write_first_lines(struct units *units, const struct piece *piece, uint32_t first_rank,
                              const struct rank_range *range, uint8_t *out) {
    for (uint32_t line = 0; line < range->lines; line += range->lines_per_team) {
        uint16_t order[WORD_MAX_UNITS];
        stock_unrank(&units->stock, piece->lines, first_rank + line, order);
        for (unsigned at = 0; at < piece->units; at++, out += sizeof(uint32_t)) {
            const uint32_t unit =
                (uint32_t)units->start[order[at]] << 16 | units->kind[order[at]].width;
            memcpy(out, &unit, sizeof unit);
        }
    }
}

bool enumerate_piece(struct batch *batch, const struct piece *piece, const uint8_t *labels,
                     uint64_t text, struct error *error) {
    assert(piece->text_bytes % piece->lines == 0);
    const unsigned team_threads = team_threads_for(piece);
    const enum list_id list = team_threads > WARP_THREADS ? WIDE_RANGES : NARROW_RANGES;
    const unsigned teams = list == WIDE_RANGES ? 1 : NARROW_TEAMS;
    struct rank_range range = {
        .width = piece_width(piece),
        .prefix_bytes = piece->prefix_bytes,
        .suffix_bytes = piece->suffix_bytes,
        .join_label = piece_join_label(piece),
        .join_bytes = piece->join_bytes,
        .take = piece->take,
        .units = piece->units,
        .unit_width = common_width(piece),
    };
    const uint32_t team_lines = MAX(TEAM_TEXT_BYTES / range.width, (uint32_t)LEAST_LINES_A_TEAM);
    struct units units;
    units_of_piece(&units, piece);

    uint64_t labels_batch = 0; /* a batch holds a piece's labels once */
    for (uint32_t rank = 0; rank < piece->lines; rank += range.lines) {
        range.lines = MIN(piece->lines - rank, teams * team_lines);
        range.lines_per_team = MIN(range.lines, team_lines);
        range.text = text + (uint64_t)rank * range.width;
        const size_t first_line_bytes = (size_t)((range.lines - 1) / range.lines_per_team + 1) *
                                        piece->units * sizeof(uint32_t);
        if (!batch_make_room(batch, list, first_line_bytes + piece->label_count, error))
            return false;
        if (labels_batch != batch->number)
            range.labels = batch_put(batch, (struct bytes){labels, piece->label_count});
        labels_batch = batch->number;
        write_first_lines(&units, piece, rank, &range,
                          batch_claim(batch, first_line_bytes, &range.first_lines));
        batch_add(batch, list, &range, 1);
        batch->list[list].team_threads = MAX(batch->list[list].team_threads, team_threads);
    }
    return true;
}
