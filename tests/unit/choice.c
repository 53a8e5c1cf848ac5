/* The choice of encoder: how little work it takes, and what it makes of its measurements. */
#include "encode/choice.h"
#include "pipeline/stamp_cache.h"
#include "support/cases.h"
#include "support/chunks.h"

#include <stdlib.h>

static const struct stop never;
static struct error error;
static struct stamp_cache cache;
static struct stamp_user stamps;
static struct piece_case test;

/* Of the last choice. */
static struct work {
    uint64_t parsed_text, compressed_text;
    const struct piece *first_compressed;
} work;
static unsigned rival_bits_a_line; /* 0 makes it fail */
static unsigned rival_matches_a_line = 1;
static size_t chunk_size = MIB, probed_chunks, tried_chunks;

static const struct stamp *get_stamp(void *self, struct stamp_request request, struct error *why) {
    (void)self;
    work.parsed_text +=
        MIN(request.piece->text_bytes, request.enough ? request.enough : UINT32_MAX);
    return stamp_user_source(&stamps).get(&stamps, request, why);
}

static struct trial_frame compress_from(void *self, const struct chunk *chunk,
                                        const struct piece *first, size_t text_bytes,
                                        struct error *why) {
    (void)self, (void)why;
    work.compressed_text += text_bytes;
    work.first_compressed = first;
    const size_t lines = text_bytes * chunk->lines / chunk->text_bytes;
    return (struct trial_frame){rival_bits_a_line ? lines * rival_bits_a_line / 8 + 1 : 0,
                                (uint32_t)lines * rival_matches_a_line};
}

static struct direct_encoder encoder = {.stamps.get = get_stamp};

static enum choice choose(const struct chunk *chunk, unsigned bits_a_line) {
    work = (struct work){0};
    rival_bits_a_line = bits_a_line;
    return choose_encoder(&encoder, (struct rival){compress_from, NULL}, chunk, chunk_size, &error);
}

/* A user of stamps serves the ruled pieces of only one job. */
static void start_afresh(void) {
    stamp_user_destroy(&stamps);
    stamps = (struct stamp_user){&cache, .builder.stop = &never};
}

static struct chunk *append_case(struct chunk *chunk) {
    struct text text = {0};
    chunk = case_append(chunk, &test, &text);
    text_free(&text);
    return chunk;
}

/* So many units, which are as wide as `narrowest` and up to `spread` more. */
static struct chunk *append_piece(struct chunk *chunk, size_t kinds, size_t take, size_t narrowest,
                                  size_t spread) {
    case_of_pattern(&test, 0, 0);
    for (size_t k = 0; k < kinds; k++)
        case_add(&test, (char)('!' + k), narrowest + k % (spread + 1), 1);
    test.take = take;
    return append_case(chunk);
}

static bool takes_little_work(const struct chunk *chunk, const struct text *expected) {
    const bool chose = choose(chunk, 1) != CHOICE_FAILED;
    probed_chunks += work.parsed_text != 0;
    tried_chunks += work.compressed_text != 0;
    return chose && work.parsed_text <= expected->size / 5 &&
           work.compressed_text <= expected->size / 8;
}

/* Some chunks took a trial, and some only a probe. */
static bool has_reached_both(void) {
    return tried_chunks && probed_chunks > tried_chunks;
}

static void test_work(void) {
    bool passed = true;
    seed_random(1);
    for (int round = 0; passed && round < 60 && !(is_quick() && has_reached_both()); round++) {
        struct trial trial;
        trial_draw(&trial, round % 2 ? TRIAL_LONG : TRIAL_TIGHT);
        passed = chunks_match(&trial, round % 3 ? CHUNK_MAX_BYTES : 600000, takes_little_work);
        if (!passed)
            trial_describe();
        trial_free(&trial);
        start_afresh();
    }
    ok(passed && has_reached_both(),
       "a choice parses at most a fifth of a chunk, and compresses at most an eighth");
}

static bool is_chosen_by_plan(struct chunk *chunk, enum choice expected) {
    const bool passed = choose(chunk, 1) == expected && !work.parsed_text && !work.compressed_text;
    free(chunk);
    return passed;
}

/* All orders of so many units, of which two are equal. */
static struct chunk *with_duplicate(size_t units, size_t width) {
    case_of_pattern(&test, 0, 0);
    for (size_t k = 0; k + 1 < units; k++)
        case_add(&test, (char)('a' + k), width, k ? 1 : 2);
    test.keep_duplicates = true;
    return append_case(NULL);
}

static void test_plans(void) {
    ok(is_chosen_by_plan(append_piece(NULL, 8, 8, 1, 0), CHOSE_DIRECT) &&
           is_chosen_by_plan(append_piece(NULL, 19, 5, 1, 0), CHOSE_DIRECT) &&
           is_chosen_by_plan(append_piece(NULL, 12, 5, 4, 3), CHOSE_DIRECT),
       "a word, a few of many letters, and a pool of words need no probe");
    ok(is_chosen_by_plan(append_piece(NULL, 6, 6, 40, 9), CHOSE_DIRECT),
       "nor do the orders of six long words");
    ok(is_chosen_by_plan(with_duplicate(7, 8), CHOSE_DIRECT) &&
           !is_chosen_by_plan(with_duplicate(8, 1), CHOSE_DIRECT),
       "a kept duplicate raises a doubt among letters, but not among words");
    ok(is_chosen_by_plan(append_piece(NULL, 40, 2, 9, 0), CHOSE_LIBZSTD),
       "a doubtful chunk that is too small to judge goes to libzstd");
}

/* So many different pieces of a few of 7 units, and then the last one again so many times. */
static struct chunk *with_repeats(size_t pieces, size_t repeats, size_t take, size_t width) {
    struct chunk *chunk = NULL;
    for (size_t piece = 0; piece < pieces + repeats; piece++) {
        case_of_pattern(&test, 0, 0);
        for (size_t k = 0; k < 7; k++)
            case_add(&test, (char)('a' + k + MIN(piece, pieces - 1)), width, 1);
        test.take = take;
        chunk = append_case(chunk);
    }
    return chunk;
}

static void test_repeats(void) {
    ok(is_chosen_by_plan(with_repeats(5, 5, 4, 5), CHOSE_DIRECT) &&
           is_chosen_by_plan(with_repeats(9, 1, 4, 5), CHOSE_DIRECT) &&
           is_chosen_by_plan(with_repeats(11, 1, 4, 5), CHOSE_LIBZSTD),
       "small pieces of 4 words are direct if a tenth of them are repeats, but not for fewer");
    ok(is_chosen_by_plan(with_repeats(5, 5, 3, 8), CHOSE_DIRECT) &&
           is_chosen_by_plan(with_repeats(6, 4, 3, 8), CHOSE_LIBZSTD),
       "those of 3 words need over two fifths");
    ok(is_chosen_by_plan(with_repeats(5, 5, 3, 6), CHOSE_LIBZSTD) &&
           is_chosen_by_plan(with_repeats(5, 5, 4, 3), CHOSE_LIBZSTD),
       "repeats of a few short units do not count, since libzstd finds them");
}

static void test_trials(void) {
    struct chunk *chunk = append_piece(NULL, 5, 5, 30, 0);
    chunk = append_piece(chunk, 30, 3, 30, 0);
    ok(choose(chunk, 100) == CHOSE_DIRECT && choose(chunk, 2) == CHOSE_LIBZSTD,
       "a doubtful chunk goes to whichever encoder seems smaller");
    ok(work.first_compressed == chunk_after(chunk, chunk_first(chunk)),
       "that is judged at its middle piece");
    ok(choose(chunk, 0) == CHOICE_FAILED, "a trial that fails is a failure");
    chunk_size = 5 * (size_t)chunk->text_bytes;
    ok(is_chosen_by_plan(chunk, CHOSE_LIBZSTD), "the small end of a job is not worth a probe");
    chunk_size = MIB;
}

/* Pieces of so many units, which differ in one of their 40 bytes. */
static struct chunk *pieces_of_near_copies(size_t pieces, size_t kinds, size_t take) {
    struct chunk *chunk = NULL;
    for (size_t piece = 0; piece < pieces; piece++) {
        case_of_pattern(&test, 0, 0);
        for (size_t k = 0; k < kinds; k++)
            case_add(&test, (char)('!' + piece + k), 40, 1);
        case_share_ends(&test, 20, 19);
        test.take = take;
        chunk = append_case(chunk);
    }
    return chunk;
}

static struct chunk *near_copies(size_t kinds, size_t take) {
    return pieces_of_near_copies(1, kinds, take);
}

/* The fewest that libzstd has to take in a trial, for the chunk to be direct. */
static unsigned losing_bits_a_line(size_t pieces, size_t kinds, size_t take) {
    struct chunk *chunk = pieces_of_near_copies(pieces, kinds, take);
    unsigned bits = 1;
    while (bits < 1000 && choose(chunk, bits) != CHOSE_DIRECT)
        bits++;
    free(chunk);
    return bits;
}

static void test_near_copies(void) {
    ok(is_chosen_by_plan(near_copies(20, 3), CHOSE_DIRECT),
       "near copies in long rows are copied from siblings, with no probe");
    struct chunk *short_rows = near_copies(13, 3), *no_siblings = near_copies(50, 2);
    chunk_size = MIB / 2;
    ok(choose(short_rows, 100) == CHOSE_DIRECT && choose(short_rows, 1) == CHOSE_LIBZSTD,
       "in shorter rows they go to whichever seems smaller, even in a small chunk");
    ok(choose(no_siblings, 200) == CHOSE_LIBZSTD && !work.parsed_text,
       "with no siblings they go to libzstd, if that takes one match a line");
    rival_matches_a_line = 5;
    ok(choose(no_siblings, 200) == CHOSE_DIRECT, "but not if it takes one for every unit");
    ok(choose(no_siblings, 1) == CHOSE_LIBZSTD, "unless its frame still seems the smaller");
    ok(choose(no_siblings, 0) == CHOICE_FAILED, "that trial may fail too");
    ok(choose(no_siblings, 1) == CHOSE_LIBZSTD && work.compressed_text <= 52 * KIB,
       "all three trials of a small chunk take 52 KiB");
    /* Each piece has about 200 kB. */
    ok(100 * losing_bits_a_line(6, 13, 3) >= 120 * losing_bits_a_line(4, 13, 3),
       "a chunk of over 1 MiB needs a wider margin");
    ok(losing_bits_a_line(6, 50, 2) >= 3 * losing_bits_a_line(4, 50, 2),
       "and one several times wider with no siblings");
    rival_matches_a_line = 1;
    chunk_size = MIB;
    free(short_rows);
    free(no_siblings);
}

/* After a ragged piece: 6 of 10 letters, and then 6 of the first so many of them. */
static struct chunk *two_words(size_t letters) {
    return append_piece(append_piece(append_piece(NULL, 2, 1, 1, 1), 10, 6, 1, 0), letters, 6, 1,
                        0);
}

static bool has_thrift(struct chunk *chunk, enum thrift expected) {
    const bool passed =
        thrift_of(chunk_after(chunk, chunk_first(chunk)), pace_of(chunk)) == expected;
    free(chunk);
    return passed;
}

/* The start is a twentieth of the piece. */
static bool start_tells_size(struct chunk *chunk) {
    const struct piece *piece = chunk_first(chunk);
    const struct stamp start =
        *get_stamp(NULL, (struct stamp_request){piece, .enough = piece->text_bytes / 20}, &error);
    const uint32_t whole =
        get_stamp(NULL, (struct stamp_request){.piece = piece}, &error)->block_bytes;
    const bool passed = start.block_bytes < whole / 4 && start.likely_bytes > whole * 2 / 3 &&
                        start.likely_bytes < whole * 3 / 2;
    if (!passed)
        diagnose("%u bytes, then a guess of %u, for %u", start.block_bytes, start.likely_bytes,
                 whole);
    free(chunk);
    return passed;
}

int main(void) {
    stamp_cache_init(&cache, 16 * MIB);
    start_afresh();
    test_work();
    test_plans();
    test_repeats();
    test_trials();
    test_near_copies();
    ok(has_thrift(two_words(8), FEWER_MATCHES) &&
           has_thrift(append_piece(append_piece(two_words(9), 10, 6, 1, 0), 9, 6, 1, 0), ONE_MATCH),
       "words that share many lines with the one before call for more thrift");
    ok(start_tells_size(append_piece(NULL, 20, 4, 9, 0)),
       "a parse of bands stops early, with a fair guess");
    ok(start_tells_size(append_piece(NULL, 40, 3, 5, 3)), "so does a parse of rows");
    direct_encoder_free(&encoder);
    stamp_user_destroy(&stamps);
    stamp_cache_destroy(&cache);
    return done_testing();
}
