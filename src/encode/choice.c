#include "encode/choice.h"

#include "encode/lenders.h"
#include "encode/likeness.h"
#include "encode/odds.h"
#include "encode/sequences.h"
#include "encode/siblings.h"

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

/* If a row is longer than the short trial, the long one still meets a new unit in each line. Such a
 * unit takes libzstd at least half its bytes. */
static uint64_t late_first_uses(const struct piece *piece, size_t long_trial_bytes) {
    if (piece->is_ruled || !piece->kinds)
        return 0;
    const uint64_t width = piece_width(piece), seen = SHORT_TRIAL_BYTES / width,
                   row = MIN((uint64_t)MAX(piece_last_choices(piece), 0), long_trial_bytes / width);
    return (row - MIN(row, seen)) * piece_kind_bytes(piece) / piece->kinds / 2;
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

    const size_t of_short =
        rival.compress_from(rival.self, chunk, first, SHORT_TRIAL_BYTES, error).size;
    if (!of_short)
        return CHOICE_FAILED;
    const uint32_t first_uses = MAX(piece_width(first), first->is_ruled ? 0 : first->label_count);
    const uint64_t at_first = scale_to_chunk(chunk, of_short, first_uses, SHORT_TRIAL_BYTES);
    if (at_first >= direct_bytes + wide_margin)
        return CHOSE_DIRECT;

    const size_t size = MIN(MAX(text_bytes / TRIAL_PARTS, 2 * (size_t)SHORT_TRIAL_BYTES),
                            (size_t)LONGEST_TRIAL_BYTES);
    const size_t of_long = rival.compress_from(rival.self, chunk, first, size, error).size;
    if (!of_long)
        return CHOICE_FAILED;
    const uint64_t early = of_short + late_first_uses(first, size);
    const uint64_t later =
        (of_long - MIN(of_long, early)) * text_bytes / (size - SHORT_TRIAL_BYTES);
    return later >= direct_bytes + narrow_margin ? CHOSE_DIRECT : CHOSE_LIBZSTD;
}

static enum choice choose_by_trying(struct direct_encoder *encoder, struct rival rival,
                                    const struct chunk *chunk, const struct piece *first,
                                    struct odds odds, struct error *error) {
    /* libzstd copies from words that are too far back for a trial to see. */
    enum { MOST_BITS_AMONG_ALIKE_WORDS = 6 };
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
    if ((chunk->text_bytes < LEAST_TRIED_CHUNK && !odds.has_near_copies) ||
        (odds.has_alike_words && 8 * bytes > (uint64_t)MOST_BITS_AMONG_ALIKE_WORDS * chunk->lines))
        return CHOSE_LIBZSTD;
    return beats_trial(rival, chunk, first, bytes + bytes * odds.handicap / chunk->text_bytes,
                       error);
}

/* libzstd mostly spells one byte of such a line and copies the rest, which decodes faster than
 * bands do. But for some bytes it stumbles: it takes a match for every unit, and several times the
 * bits. Siblings take one match too, so with those only the size counts. */
static enum choice choose_for_near_copies(struct direct_encoder *encoder, struct rival rival,
                                          const struct chunk *chunk, const struct piece *first,
                                          struct error *error) {
    enum { TINY_TRIAL_BYTES = 4 << 10, LEAST_TELLING_MATCHES = 64 };
    const bool has_siblings = sibling_levels(first, ONE_MATCH);
    if (!has_siblings) {
        const struct trial_frame frame =
            rival.compress_from(rival.self, chunk, first, TINY_TRIAL_BYTES, error);
        if (!frame.size)
            return CHOICE_FAILED;
        const uint32_t place_bytes = (uint32_t)piece_kinds(first)->width + first->join_bytes,
                       units = TINY_TRIAL_BYTES / place_bytes;
        if (frame.matches <= MAX(units, (uint32_t)LEAST_TELLING_MATCHES))
            return CHOSE_LIBZSTD;
    }
    /* In a large chunk it does better after the trial, and far better if it stumbled. */
    struct odds odds = {.has_near_copies = true};
    if (chunk->text_bytes > MIB)
        odds.handicap = has_siblings ? chunk->text_bytes / 3 : 3 * chunk->text_bytes;
    return choose_by_trying(encoder, rival, chunk, first, odds, error);
}

/* libzstd looks a line up by a few bytes, and so finds only the nearest of many lines that have
 * those. It does well even so on lines of a few short units, however long their join, and on
 * long lines of letters with kept duplicates. */
static bool hides_repeats(const struct piece *piece) {
    enum { LEAST_LINE_BYTES = 16, MANY_PLACES = 4, WIDE_PLACE_BYTES = 8 };
    const uint32_t width = piece_width(piece);
    if (width < LEAST_LINE_BYTES || has_long_lines_of_equal_letters(piece))
        return false;
    return piece->take >= MANY_PLACES ||
           (width >= (uint32_t)WIDE_PLACE_BYTES * piece->take &&
            piece_kind_bytes(piece) >= (uint32_t)LEAST_COPIED_BYTES * piece->kinds);
}

/* The lines of pieces that repeat earlier ones, as where a list has a line twice. In a direct frame
 * those cost next to nothing, and neither the odds nor a probe sees them. */
static bool count_hidden_repeats(struct table *seen, const struct chunk *chunk, uint32_t *lines,
                                 struct error *error) {
    table_clear(seen);
    for (const struct piece *piece = chunk_first(chunk); piece; piece = chunk_after(chunk, piece)) {
        if (!hides_repeats(piece))
            continue;
        uint64_t *times = table_at(seen, piece_record(piece));
        if (!times)
            return fail_memory(error);
        *lines += (*times)++ ? piece->lines : 0;
    }
    return true;
}

/* A worker's first probe spends a millisecond on fresh memory, which would show in a tiny job. */
static bool repays_probe(const struct chunk *chunk, size_t chunk_size) {
    return chunk->text_bytes >= MAX((size_t)LEAST_PROBED_CHUNK, chunk_size / 4);
}

enum choice choose_encoder(struct direct_encoder *encoder, struct rival rival,
                           const struct chunk *chunk, size_t chunk_size, struct error *error) {
    enum { REPEATS_THAT_WIN = 40 }; /* percent */
    if (!has_large_pieces(chunk))
        return CHOSE_LIBZSTD;
    uint32_t repeats = 0;
    if (!chunk->ragged && !count_hidden_repeats(&encoder->piece_ends, chunk, &repeats, error))
        return CHOICE_FAILED;
    const unsigned repeated_percent = (unsigned)(100 * (uint64_t)repeats / chunk->lines);
    const struct odds odds = odds_of(chunk, repeated_percent);
    if (odds.verdict == SURE_WIN || repeated_percent > REPEATS_THAT_WIN)
        return CHOSE_DIRECT;
    if (!repays_probe(chunk, chunk_size))
        return CHOSE_LIBZSTD;
    const struct piece *first = middle_piece(chunk);
    if (has_rows_of_near_copies(first))
        return choose_for_near_copies(encoder, rival, chunk, first, error);
    if (odds.verdict == SURE_LOSS)
        return CHOSE_LIBZSTD;
    return choose_by_trying(encoder, rival, chunk, first, odds, error);
}
