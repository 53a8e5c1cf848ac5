/* What the direct encoder's frames cost, in bytes and in a decoder's work.
 *
 * Given a file name, it also writes there all the frames that it made, for other decoders. */
#include "support/forced.h"

static void test_siblings(void) {
    case_of_pattern(&test, 0, 0);
    for (size_t k = 0; k < 20; k++)
        case_add(&test, (char)('a' + k), k % 3 == 2 ? 2 : 1, 1);
    test.take = 4;
    ok(case_matches() && facts.sequences < 20 * 19 * 18 * 17 * 15 / 10,
       "lines of many letters take fewer than two matches, even with nearly a third wide");
}

/* The bytes of a chunk's blocks, or 0 if they are wrong. This frees both. */
static size_t encoded_size(struct chunk *chunk, struct text *expected) {
    size_t size = sizeof frame;
    REQUIRE(direct_encode(&encoder, chunk, frame, &size, &failure) == DIRECT_OK);
    return chunk_matches(chunk, expected) ? size : 0;
}

static size_t size_of_orders(size_t units, size_t width, size_t front, size_t back) {
    struct text expected = {0};
    case_of_pattern(&test, 0, 0);
    for (size_t k = 0; k < units; k++)
        case_add(&test, (char)('a' + k), width, 1);
    case_share_ends(&test, front, back);
    test.join = " ";
    return encoded_size(case_append(NULL, &test, &expected), &expected);
}

static size_t literals_around_letters(size_t letters, size_t take, bool is_ragged) {
    case_of_pattern(&test, letters - 1, 0);
    case_add(&test, 'z', 1 + is_ragged, 1);
    test.take = take;
    test.join = "<------------------------------------->";
    test.suffix_bytes = 40;
    return case_matches() ? encoder.stamps.builder.writer.labels.size / sizeof(uint32_t) : SIZE_MAX;
}

static void test_wide_units(void) {
    enum { WIDTH = 32, BANDS_OF_SIX = 128 }; /* each starts with a pair of units */
    const size_t of_wide = size_of_orders(6, WIDTH, 0, 0);
    ok(of_wide && of_wide < (size_t)BANDS_OF_SIX * WIDTH,
       "wide units are copied, and not spelled for each band");
    const size_t of_front = size_of_orders(6, 3, 2, 0), of_back = size_of_orders(6, 3, 0, 2);
    ok(of_front && of_back && MAX(of_front, of_back) + BANDS_OF_SIX < size_of_orders(6, 3, 0, 0),
       "nor are the ends that they have in common");

    ok(literals_around_letters(20, 2, false) < 250 && literals_around_letters(20, 2, true) < 250 &&
           literals_around_letters(4, 4, false) < 150,
       "a long join and a long suffix are copied, and not spelled for each unit");
    case_of_pattern(&test, 0, 0);
    for (size_t k = 0; k < 20; k++)
        case_add(&test, (char)('a' + k), 12, 1);
    case_share_ends(&test, 6, 5);
    test.take = 3;
    ok(case_matches() && facts.sequences < 20 * 19 * 18 * 13 / 10,
       "units that differ in one byte take about one match a line");
}

/* In hundredths, for all orders of the letters between two affixes; 0 if the frame is wrong. */
static size_t bits_a_line(size_t letters, size_t width) {
    struct text expected = {0};
    case_of_pattern(&test, letters, 0);
    test.prefix_bytes = width / 2;
    test.suffix_bytes = width - test.prefix_bytes - letters - 1;
    struct chunk *chunk = case_append(NULL, &test, &expected);
    const size_t lines = chunk->lines;
    return 800 * encoded_size(chunk, &expected) / lines;
}

static void test_halves(void) {
    const size_t halved = bits_a_line(8, 40), drifting = bits_a_line(8, 41);
    ok(halved && halved < 150, "lines of even width take two halves, and about a bit");
    ok(drifting && drifting < 300, "those of odd width drift, and take under three");
}

/* Ragged pieces of so many stocks, and then each again with the same bytes of its affixes changed.
 * In all, they have so many matches for ten lines; 0 if the frame is wrong. */
static size_t matches_of_far_variants(size_t stocks, size_t first, size_t end,
                                      bool varies_affixes) {
    struct text expected = {0};
    struct chunk *chunk = NULL;
    for (size_t piece = 0; piece < 2 * stocks; piece++) {
        case_of_pattern(&test, 0, 0);
        for (size_t k = 0; k < 8; k++)
            case_add(&test, (char)('!' + k + piece % stocks), 4 + k % 3, 1);
        test.take = 4;
        test.prefix_bytes = test.suffix_bytes = 2;
        test.changed.first = first;
        test.changed.end = piece < stocks ? 0 : end;
        chunk = case_append(chunk, &test, &expected);
    }
    chunk->varies_affixes = varies_affixes;
    const size_t lines = chunk->lines;
    return chunk_matches(chunk, &expected) ? 10 * facts.sequences / lines : 0;
}

static void test_far_variants(void) {
    const size_t alone = matches_of_far_variants(5, 0, 4, true); /* both affixes differ */
    const size_t in_prefix = matches_of_far_variants(5, 1, 2, true),
                 in_suffix = matches_of_far_variants(5, 3, 4, true);
    ok(in_prefix && in_suffix && MAX(in_prefix, in_suffix) + 4 <= alone,
       "a piece is a variant of the last with its units, across others");
    ok(matches_of_far_variants(5, 1, 2, false) == alone, "but only in a job whose affixes vary");
    ok(matches_of_far_variants(5, 0, 2, true) && matches_of_far_variants(5, 2, 4, true) &&
           matches_of_far_variants(80, 3, 4, true),
       "such frames are right where several bytes differ, and where pieces share a slot");
}

int main(int count, char **arguments) {
    start_forcing(count > 1 ? arguments[1] : NULL);
    test_siblings();
    test_wide_units();
    test_halves();
    test_far_variants();
    finish_forcing();
    return done_testing();
}
