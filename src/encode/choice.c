#include "encode/choice.h"

#include "encode/odds.h"

/* A probe and a trial each take about such a part of the chunk, so that the loser's costs little.
 * In smaller chunks, that would be too little text to judge by. */
enum { PROBE_PARTS = 20, LEAST_PROBED_CHUNK = 96 << 10 };
enum { TRIAL_PARTS = 16, SHORT_TRIAL_BYTES = 16 << 10, LONGEST_TRIAL_BYTES = 128 << 10 };
enum { LEAST_TRIED_CHUNK = 384 << 10 };

static const struct piece *middle_piece(const struct chunk *chunk) {
    const struct piece *piece = chunk_first(chunk);
    for (uint32_t end = piece->text_bytes; end <= chunk->text_bytes / 2; end += piece->text_bytes)
        piece = chunk_after(chunk, piece);
    return piece;
}

/* What an encoder would take for the chunk, given its bytes for so much of the text. Up to `once`
 * of them went on what had nothing to copy from, and will not come again. */
static uint64_t scale_to_chunk(const struct chunk *chunk, uint64_t bytes, uint64_t once,
                               uint64_t text_bytes) {
    once = MIN(once, bytes);
    return once + (bytes - once) * chunk->text_bytes / text_bytes;
}

/* What a piece takes for its tables and its first use of each label, on average. */
static uint64_t usual_overhead(const struct chunk *chunk) {
    enum { BYTES_A_BLOCK = 60 };
    uint64_t labels = 0;
    for (const struct piece *piece = chunk_first(chunk); piece; piece = chunk_after(chunk, piece)) {
        const uint32_t copied = piece->prefix_bytes / PREFIX_STEP * PREFIX_STEP;
        labels += MIN(piece->label_count - copied, piece->text_bytes);
    }
    return BYTES_A_BLOCK + labels / chunk->pieces;
}

/* The chunk may have many more pieces than the probe suggests. */
static uint64_t guess_direct_bytes(const struct chunk *chunk, const struct piece *first,
                                   struct probe probe) {
    const uint64_t pieces = (uint64_t)probe.pieces * chunk->text_bytes / probe.text_bytes;
    const uint64_t more_pieces = chunk->pieces - MIN(chunk->pieces, pieces);
    return scale_to_chunk(chunk, probe.block_bytes, piece_width(first), probe.text_bytes) +
           more_pieces * usual_overhead(chunk);
}

/* libzstd does worse at first than it will later, so the direct frame has to win by a margin: a
 * wide one on a very short trial, or else a narrow one on the text that follows. */
static enum choice beats_trial(struct rival rival, const struct chunk *chunk,
                               const struct piece *first, uint64_t direct_bytes,
                               struct error *error) {
    /* The fewer bits a line takes, the more repeats may lie further on. So the wide margin is a
     * byte for each line, kept between half and twice the direct size. The benchmark's sweep sets
     * these: wider ones waste work, and narrower ones bytes. */
    const uint64_t lines = chunk->lines, text_bytes = chunk->text_bytes;
    const uint64_t wide_margin = MIN(MAX(lines, direct_bytes / 2), 2 * direct_bytes),
                   narrow_margin = direct_bytes / (direct_bytes < lines ? 3 : 20);

    const size_t of_short = rival.compress_from(rival.self, chunk, first, SHORT_TRIAL_BYTES, error);
    if (!of_short)
        return CHOICE_FAILED;
    const uint32_t first_uses = MAX(piece_width(first), first->is_ruled ? 0 : first->label_count);
    const uint64_t at_first = scale_to_chunk(chunk, of_short, first_uses, SHORT_TRIAL_BYTES);
    if (at_first >= direct_bytes + wide_margin)
        return CHOSE_DIRECT;

    const size_t size = MIN(MAX(text_bytes / TRIAL_PARTS, 2 * (size_t)SHORT_TRIAL_BYTES),
                            (size_t)LONGEST_TRIAL_BYTES);
    const size_t of_long = rival.compress_from(rival.self, chunk, first, size, error);
    if (!of_long)
        return CHOICE_FAILED;
    const uint64_t later =
        (of_long - MIN(of_long, of_short)) * text_bytes / (size - SHORT_TRIAL_BYTES);
    return later >= direct_bytes + narrow_margin ? CHOSE_DIRECT : CHOSE_LIBZSTD;
}

static enum choice choose_by_trying(struct direct_encoder *encoder, struct rival rival,
                                    const struct chunk *chunk, struct odds odds,
                                    struct error *error) {
    /* libzstd copies from words that are too far back for a trial to see. */
    enum { MOST_BITS_AMONG_ALIKE_WORDS = 6 };
    const struct piece *first = middle_piece(chunk);
    /* A power of two, so that chunks of about one size share the stamp of a shape's start. */
    const uint32_t enough = 1U << floor_log2(chunk->text_bytes / PROBE_PARTS);
    struct probe probe;
    const enum direct_status status = direct_probe(encoder, chunk, first, enough, &probe, error);
    if (status != DIRECT_OK)
        return status == DIRECT_FAILED ? CHOICE_FAILED : CHOSE_LIBZSTD;

    const uint64_t bytes = guess_direct_bytes(chunk, first, probe);
    const bool has_copies = odds.handicap || odds.has_alike_words;
    if (!has_copies && 8 * bytes <= probe.rival_bits * chunk->text_bytes / probe.text_bytes)
        return CHOSE_DIRECT;
    if (chunk->text_bytes < LEAST_TRIED_CHUNK ||
        (odds.has_alike_words && 8 * bytes > (uint64_t)MOST_BITS_AMONG_ALIKE_WORDS * chunk->lines))
        return CHOSE_LIBZSTD;
    return beats_trial(rival, chunk, first, bytes + bytes * odds.handicap / chunk->text_bytes,
                       error);
}

/* A worker's first probe spends a millisecond on fresh memory, which would show in a tiny job. */
static bool repays_probe(const struct chunk *chunk, size_t chunk_size) {
    return chunk->text_bytes >= MAX((size_t)LEAST_PROBED_CHUNK, chunk_size / 4);
}

enum choice choose_encoder(struct direct_encoder *encoder, struct rival rival,
                           const struct chunk *chunk, size_t chunk_size, struct error *error) {
    if (!direct_is_worth_trying(chunk))
        return CHOSE_LIBZSTD;
    const struct odds odds = odds_of(chunk);
    if (odds.verdict == SURE_WIN)
        return CHOSE_DIRECT;
    if (odds.verdict == SURE_LOSS || !repays_probe(chunk, chunk_size))
        return CHOSE_LIBZSTD;
    return choose_by_trying(encoder, rival, chunk, odds, error);
}
