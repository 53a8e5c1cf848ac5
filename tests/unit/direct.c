/* The direct encoder, with every shape forced through it, against the reference.
 *
 * Given a file name, it also writes there all the frames that it made, for other decoders. */
#include "run/worker.h"
#include "support/chunks.h"
#include "support/forced.h"

#include <stdlib.h>
#include <zstd_errors.h>

static struct {
    size_t ruled_pieces, kept_tables;
    size_t variants[4]; /* by the labels that differ, up to the last */
} reached;

static bool all_patterns(size_t letters, bool every_take) {
    for (unsigned pattern = 0; pattern < 1U << (letters - 1); pattern++) {
        case_of_pattern(&test, letters, pattern);
        for (test.take = every_take ? 1 : letters; test.take <= letters; test.take++)
            for (test.prefix_bytes = 0; test.prefix_bytes <= 5; test.prefix_bytes++)
                for (test.suffix_bytes = 0; test.suffix_bytes <= (letters < 8 ? 3 : 0);
                     test.suffix_bytes++)
                    if (!case_matches())
                        return false;
    }
    return true;
}

/* Each kind is 1, 2 or 5 bytes wide, and comes once or more often than a line can use it. */
static bool all_ragged_patterns(size_t kinds) {
    static const size_t widths[] = {1, 2, 5};
    size_t patterns = 1;
    for (size_t k = 0; k < kinds; k++)
        patterns *= 2 * LENGTH_OF(widths);
    for (size_t pattern = 0; pattern < patterns; pattern++) {
        case_of_pattern(&test, 0, 0);
        for (size_t k = 0, rest = pattern; k < kinds; k++, rest /= 2 * LENGTH_OF(widths))
            case_add(&test, (char)('a' + k), widths[rest / 2 % LENGTH_OF(widths)],
                     rest % 2 ? 2 + pattern % 3 : 1);
        test.prefix_bytes = random_below(5);
        test.suffix_bytes = random_below(3);
        test.join = random_below(3) ? "" : "-";
        for (test.take = 1; test.take <= MIN(test.count, 5); test.take++)
            if (!case_matches())
                return false;
    }
    return true;
}

/* So many rows, or lines, that the parse's history starts afresh. */
static bool large_ragged_piece(size_t kinds, size_t take, size_t widest) {
    case_of_pattern(&test, 0, 0);
    for (size_t k = 0; k < kinds; k++)
        case_add(&test, (char)('!' + k), 1 + random_below(widest), 1);
    test.take = take;
    return case_matches();
}

static void test_ragged(void) {
    seed_random(5);
    for (size_t kinds = 1; kinds <= (is_quick() || archive ? 4 : 5); kinds++)
        ok(all_ragged_patterns(kinds), "every pattern of widths and repeats of %zu kinds", kinds);
    ok(large_ragged_piece(11, 6, 3) && large_ragged_piece(80, 3, 6) &&
           large_ragged_piece(20, 3, 200),
       "ragged pieces of many rows, of long ones, and of wide lines");
}

/* A few of them are large enough for the parse's history to start afresh. */
static bool pieces_of_many_letters(void) {
    const int rounds = is_quick() || archive ? 60 : 400;
    int with_siblings = 0;
    seed_random(8);
    for (int round = 0; round < rounds; round++) {
        case_of_many_letters(&test, round % 10 ? 400000 : CHUNK_MAX_BYTES);
        if (!case_matches())
            return false;
        with_siblings += facts.rle_literal_blocks != 0;
    }
    return with_siblings > rounds / 2;
}

static bool planned_chunk_matches(const struct chunk *chunk, const struct text *expected) {
    const bool passed = encodes_as(chunk, expected);
    reached.kept_tables += facts.repeated_tables;
    for (const struct piece *piece = chunk_first(chunk); piece; piece = chunk_after(chunk, piece)) {
        reached.ruled_pieces += piece->form == RULED_PIECE;
    }
    return passed;
}

/* Plans a random job, and forces each of its chunks through the encoder. */
static bool job_matches(const struct trial *trial) {
    restart_encoder();
    return chunks_match(trial, random_below(2) ? CHUNK_MAX_BYTES : 20000, planned_chunk_matches);
}

static bool random_jobs(void) {
    bool passed = true;
    seed_random(6);
    for (int round = 1; passed && round <= (is_quick() ? 100 : 1500); round++) {
        struct trial trial;
        trial_draw(&trial, round % 100 == 0 ? TRIAL_VAST : round % 3 ? TRIAL_SMALL : TRIAL_WIDE);
        passed = job_matches(&trial);
        if (!passed)
            trial_describe();
        trial_free(&trial);
    }
    return passed;
}

static bool tight_jobs(void) {
    bool passed = true;
    seed_random(8);
    for (int round = 0; passed && round < (is_quick() || archive ? 30 : 200); round++) {
        struct trial trial;
        trial_draw(&trial, TRIAL_TIGHT);
        passed = job_matches(&trial);
        if (!passed)
            trial_describe();
        trial_free(&trial);
    }
    return passed;
}

static bool has_reached_all(void) {
    return reached.ruled_pieces && reached.kept_tables;
}

static bool long_jobs(void) {
    bool passed = true;
    seed_random(7);
    for (int round = 0; passed && round < ((is_quick() || archive) && has_reached_all() ? 12 : 50);
         round++) {
        struct trial trial;
        struct text pulled = {0};
        trial_draw(&trial, TRIAL_LONG);
        passed = job_matches(&trial) && pull_all(trial.job, &pulled) &&
                 same_text(pulled.data, pulled.size, &trial.all);
        if (!passed)
            trial_describe();
        text_free(&pulled);
        trial_free(&trial);
    }
    return passed;
}

static bool random_chunks(void) {
    seed_random(2);
    for (int round = 0; round < (is_quick() ? 300 : 3000); round++) {
        struct chunk *chunk = NULL;
        struct text expected = {0};
        for (uint64_t pieces = 1 + random_below(4); pieces--;) {
            if (!chunk || random_below(3)) /* else the piece repeats */
                case_at_random(&test, true, round % 20 ? 60000 : 2000000);
            chunk = case_append(chunk, &test, &expected);
        }
        if (!chunk_matches(chunk, &expected))
            return false;
    }
    return true;
}

/* The piece with these bytes of its affixes changed, after another with the usual ones. */
static bool variant_matches(size_t first, size_t end) {
    struct text expected = {0};
    test.changed.end = 0;
    struct chunk *chunk = case_append(NULL, &test, &expected);
    test.changed.first = first;
    test.changed.end = end;
    chunk = case_append(chunk, &test, &expected);
    const struct piece *earlier = chunk_first(chunk);
    struct originals originals = {0};
    originals_add(&originals, (struct placed_piece){earlier, 0});
    const uint32_t labels =
        find_variant(&originals, (struct placed_piece){chunk_after(chunk, earlier), 1}).label_count;
    reached.variants[MIN(labels, LENGTH_OF(reached.variants) - 1)]++;
    return chunk_matches(chunk, &expected);
}

static bool all_variants(void) {
    const size_t affix_bytes = test.prefix_bytes + test.suffix_bytes;
    for (size_t first = 0; first < affix_bytes; first++)
        for (size_t end = first + 1; end <= affix_bytes; end++)
            if (!variant_matches(first, end))
                return false;
    return true;
}

static void test_variants(void) {
    bool passed = true;
    seed_random(9);
    for (int round = 0; passed && round < (is_quick() || archive ? 50 : 300); round++) {
        case_at_random(&test, true, round % 25 ? 10000 : 400000);
        test.prefix_bytes = random_below(5);
        test.suffix_bytes = random_below(5);
        passed = all_variants();
    }
    ok(passed && reached.variants[1] && reached.variants[2] && reached.variants[3],
       "variants that differ in every stretch of short affixes");

    case_of_pattern(&test, 3, 0);
    case_add(&test, 'd', 2, 1);
    test.take = 3;
    test.suffix_bytes = 140000;
    ok(variant_matches(7, 8) && variant_matches(7, 9) && variant_matches(0, 140000),
       "and in lines longer than a block");
}

/* Each piece's prefix parts from the last one's at a random byte, and their units differ. */
static bool long_prefixes(void) {
    seed_random(10);
    for (int round = 0; round < (is_quick() || archive ? 50 : 500); round++) {
        struct chunk *chunk = NULL;
        struct text expected = {0};
        for (int pieces = 0; pieces < 4; pieces++) {
            case_of_pattern(&test, 3, (unsigned)random_below(4));
            case_add(&test, (char)('k' + pieces), 1 + random_below(3), 1);
            test.take = 3 + (unsigned)round % 2;
            test.prefix_bytes = 32 * (1 + random_below(32)) + random_below(3) - 1;
            test.changed.first = random_below(test.prefix_bytes);
            test.changed.end = test.changed.first + random_below(2);
            chunk = case_append(chunk, &test, &expected);
        }
        if (!chunk_matches(chunk, &expected))
            return false;
    }
    return true;
}

/* Bit i of `pattern` says that unit i + 1 repeats unit i. */
static bool all_takes_match(size_t units, unsigned pattern, size_t width, size_t front,
                            size_t back) {
    static const char *const joins[] = {"", "-", "<--->"};
    case_of_pattern(&test, 0, 0);
    for (size_t i = 0, copies = 1; i < units; i++, copies++) {
        if (pattern >> i & 1)
            continue;
        case_add(&test, (char)('a' + i), width, copies);
        copies = 0;
    }
    case_share_ends(&test, front, back);
    test.join = joins[random_below(LENGTH_OF(joins))];
    test.prefix_bytes = random_below(4);
    test.suffix_bytes = random_below(3);
    for (test.take = 1; test.take <= units; test.take++)
        if (!case_matches())
            return false;
    return true;
}

/* Each pattern of repeats and common ends, with units on both sides of the least that is copied. */
static bool all_wide_patterns(size_t units) {
    for (unsigned pattern = 0; pattern < 1U << (units - 1); pattern++)
        for (size_t width = 2; width <= 6; width++)
            for (size_t front = 0; front < width; front++)
                for (size_t back = 0; front + back < width; back++)
                    if (!all_takes_match(units, pattern, width, front, back))
                        return false;
    return true;
}

/* Some units are wider than the others, and some come twice. */
static bool pieces_of_near_copies(void) {
    const int rounds = is_quick() || archive ? 30 : 200;
    int with_siblings = 0;
    seed_random(13);
    for (int round = 0; round < rounds; round++) {
        const size_t kinds = 17 + random_below(12), front = random_below(12),
                     back = random_below(12), wide = random_below(3 * kinds);
        case_of_pattern(&test, 0, 0);
        for (size_t k = 0; k < kinds; k++)
            case_add(&test, (char)('a' + k), front + 1 + (k == wide) + back,
                     round % 4 || random_below(6) ? 1 : 2);
        case_share_ends(&test, front, back);
        test.take = 3;
        test.join = random_below(2) ? "" : ", and then ";
        test.prefix_bytes = random_below(40);
        test.suffix_bytes = random_below(4) ? 0 : random_below(9);
        if (!case_matches())
            return false;
        with_siblings += facts.rle_literal_blocks != 0;
    }
    return with_siblings > rounds / 2;
}

static void test_common_ends(void) {
    ok(pieces_of_near_copies(), "units that differ in one byte, most of which copy from siblings");

    case_of_pattern(&test, 0, 0);
    for (size_t k = 0; k < 3; k++)
        case_add(&test, (char)('a' + k), 1300 + k, 1);
    case_share_ends(&test, 600, 699);
    test.take = 2;
    test.prefix_bytes = test.suffix_bytes = AFFIX_MAX_BYTES;
    ok(case_matches(), "common ends may make a join and affixes longer than a job's can be");
}

static void test_long_lines(void) {
    seed_random(12);
    for (size_t units = 2; units <= (is_quick() || archive ? 5 : 6); units++)
        ok(all_wide_patterns(units), "every pattern of %zu wide units", units);
    ok(long_prefixes(), "pieces that share part of a long prefix");
}

static void test_extremes(void) {
    case_of_pattern(&test, 0, 0);
    case_add(&test, 'a', 1, 1023);
    case_add(&test, 'b', 1, 1);
    ok(case_matches(), "a word of 1,024 units");

    case_of_pattern(&test, 0, 0);
    for (const char *letter = "abcdef"; *letter; letter++)
        case_add(&test, *letter, 680, 1);
    ok(case_matches(), "units of 680 bytes");

    bool passed = true;
    case_of_pattern(&test, 4, 0);
    for (test.prefix_bytes = 29; passed && test.prefix_bytes < 260000;
         test.prefix_bytes += 1 + test.prefix_bytes / 16)
        passed = case_matches();
    ok(passed, "every code of literal and match length, up to lines longer than a block");
}

/* A block of `count` sequences: six letters, and then matches of 3 bytes. */
static bool block_of(uint32_t count, bool as_pairs) {
    static const uint32_t labels[] = {0, 1, 2, 3, 4, 5};
    const struct match near = {3, 3}, far = {3, 6};
    struct block_writer writer = {0};
    blocks_add_literals(&writer, labels, LENGTH_OF(labels));
    if (as_pairs)
        blocks_add_cycles(&writer, (struct match[]){far, near}, 2, count / 2);
    for (uint32_t i = as_pairs ? count / 2 * 2 : 0; i < count; i++)
        blocks_add_match(&writer, i % 2 ? near : far);
    REQUIRE(blocks_finish(&writer));

    struct text expected = {0};
    text_add(&expected, "abcdef", 6);
    for (uint32_t i = 0; i < count; i++) {
        char copy[3];
        memcpy(copy, expected.data + expected.size - (i % 2 ? near : far).offset, sizeof copy);
        text_add(&expected, copy, sizeof copy);
    }
    uint8_t *blocks = memcpy(frame + FRAME_HEADER_BYTES, writer.blocks.data, writer.blocks.size);
    memcpy(blocks + ((const struct gap *)writer.gaps.data)->offset, expected.data, 6);
    blocks[writer.last_header] |= LAST_BLOCK_FLAG;
    const bool passed = frame_matches(writer.blocks.size, &expected) &&
                        facts.most_sequences == MIN(count, BLOCK_MAX_SEQUENCES - 2);
    blocks_free(&writer);
    text_free(&expected);
    return passed;
}

static void test_sequence_counts(void) {
    static const uint32_t edges[] = {4, 127, 32512, BLOCK_MAX_SEQUENCES - 2};
    for (size_t i = 0; i < LENGTH_OF(edges); i++) {
        bool passed = true;
        for (uint32_t count = edges[i] - 3; passed && count <= edges[i] + 3; count++)
            passed = block_of(count, false) && block_of(count, true);
        ok(passed, "blocks of about %u sequences", edges[i]);
    }
}

/* Goes through a worker, so that the checksum comes from where it does in a real run. */
static size_t decode_from_worker(struct chunk *chunk) {
    const struct output_rules rules = {FORM_FRAMES, true, true, DEFAULT_LEVEL, CHUNK_MAX_BYTES};
    struct output_buffer buffer = {.data = frame, .capacity = sizeof frame};
    struct worker worker;
    worker_init(&worker, &rules, &cache, &never);
    REQUIRE(worker_add(&worker, chunk, &buffer, &failure) == OUTPUT_WRITTEN &&
            buffer.counts.direct_text_bytes);
    worker_destroy(&worker);
    return ZSTD_decompress(text, sizeof text, frame, buffer.counts.bytes);
}

static void test_damaged_parse(void) {
    struct text expected = {0};
    case_of_pattern(&test, 8, 0);
    test.prefix_bytes = 6;
    struct chunk *chunk = case_append(NULL, &test, &expected);
    ok(same_text(text, decode_from_worker(chunk), &expected), "a worker's frame is right");

    stamp_for(&encoder.stamps, chunk_first(chunk), (struct reuse){0}, &failure)->labels[100] ^= 1;
    ok(ZSTD_getErrorCode(decode_from_worker(chunk)) == ZSTD_error_checksum_wrong,
       "the checksum catches a parse with one wrong literal");
    free(chunk);
    text_free(&expected);
}

int main(int count, char **arguments) {
    start_forcing(count > 1 ? arguments[1] : NULL);

    const size_t most_letters = archive || is_quick() ? 8 : 9;
    for (size_t letters = 1; letters <= most_letters; letters++)
        ok(all_patterns(letters, letters < most_letters),
           "every pattern of repeats of %zu letters, with short affixes", letters);
    ok(random_chunks(), "random shapes, with wide units, joins, takes and repeated pieces");
    test_ragged();
    ok(pieces_of_many_letters(), "pieces of many letters, most of which copy from siblings");
    ok(random_jobs(), "the chunks of random jobs, with pools, spellings and filters");
    ok(long_jobs(), "jobs with large pieces, long rows and long joins, as frames and as text");
    ok(has_reached_all(), "they reach ruled pieces, and kept tables");
    ok(tight_jobs(), "jobs with tight limits on length, whose rows end in couples");
    test_variants();
    test_long_lines();
    test_common_ends();
    test_extremes();
    test_sequence_counts();
    test_damaged_parse();

    finish_forcing();
    return done_testing();
}
