/* Counting and planning by themselves, against GMP's integers and the reference's lines. */
#include "input/sort.h"
#include "plan/planner.h"
#include "plan/ranks.h"
#include "plan/seek.h"
#include "plan/sizes.h"
#include "support/cases.h"
#include "text/enumerator.h"

#include <gmp.h>
#include <stdlib.h>

/* ---- Numbers */

static bool equals(const struct big *got, const mpz_t wanted) {
    char digits[BIG_TEXT_BYTES], wanted_digits[BIG_TEXT_BYTES];
    return strcmp(big_format(got, digits), mpz_get_str(wanted_digits, 10, wanted)) == 0;
}

/* Limbs of all ones and all zeros are where carries go wrong. */
static void draw_number(struct big *ours, mpz_t theirs) {
    uint64_t limbs[6];
    char digits[BIG_TEXT_BYTES];
    const size_t size = random_below(LENGTH_OF(limbs) + 1);
    for (size_t i = 0; i < size; i++)
        limbs[i] = random_below(2) ? random_below(UINT64_MAX) : 0 - random_below(2);
    mpz_import(theirs, size, -1, sizeof *limbs, 0, 0, limbs);
    REQUIRE(big_parse(ours, mpz_get_str(digits, 10, theirs)));
}

static bool arithmetic_agrees(mpz_t x, mpz_t y, mpz_t wanted) {
    struct big a, b, sum, difference, scaled;
    const uint64_t times = random_below(UINT64_MAX), over = 1 + random_below(1000);
    draw_number(&a, x);
    draw_number(&b, y);
    big_add(&sum, &a, &b);
    big_subtract(&difference, &sum, &b);
    big_scale(&scaled, &a, times, over);
    return (big_compare(&a, &b) < 0) == (mpz_cmp(x, y) < 0) && equals(&difference, x) &&
           (mpz_add(wanted, x, y), equals(&sum, wanted)) &&
           (mpz_mul_ui(wanted, x, times), mpz_fdiv_q_ui(wanted, wanted, over),
            equals(&scaled, wanted));
}

static void test_numbers(void) {
    mpz_t x, y, wanted;
    mpz_inits(x, y, wanted, NULL);
    bool passed = true;
    for (int round = 0; passed && round < 5000; round++)
        passed = arithmetic_agrees(x, y, wanted);
    ok(passed, "big numbers agree with GMP's integers");
    mpz_clears(x, y, wanted, NULL);
}

/* ---- One word, as a source of sections */

static struct piece_case test;
static struct word word;
static struct text expected;
static struct line_rules rules;
static const struct stop never;

static enum pull pull_once(void *self, const struct word **out, struct error *error) {
    (void)error;
    *out = &word;
    return (*(int *)self)++ ? PULL_END : PULL_ITEM;
}

static struct sections *open_sections(void) {
    static int pulls;
    pulls = 0;
    struct sections *sections =
        sections_new(&rules, (struct word_source){pull_once, &pulls}, &never);
    REQUIRE(sections);
    return sections;
}

/* Returns the number of lines. */
static size_t draw_word(void) {
    static const struct phrase no_start;
    static const struct affix no_prefix = {{(const uint8_t *)"", 0}, 0},
                              newline = {{(const uint8_t *)"\n", 1}, 0};
    static struct phrase phrase;
    case_at_random(&test, true, 30000);
    phrase.units = (unsigned)test.count;
    for (size_t i = 0; i < test.count; i++)
        phrase.unit[i] = bytes_of(test.units[i]);
    sort_phrase(&phrase, test.keep_duplicates, &word);
    word.origin.list = "list";
    static struct affix join;
    join.text = bytes_of(test.join);
    rules = (struct line_rules){
        (unsigned)test.take,         (unsigned)test.take,       &no_start,
        .prefixes = {&no_prefix, 1}, .suffixes = {&newline, 1}, .joins = {&join, 1}};
    text_free(&expected);
    reference_permute((struct reference){test.join, test.keep_duplicates, 0}, test.units,
                      test.count, test.take, &expected);
    size_t lines = 0;
    for (size_t at = 0; at < expected.size; at++)
        lines += expected.data[at] == '\n';
    return lines;
}

/* The reference's `lines` lines from position `first`. */
static struct text expected_slice(size_t first, size_t lines) {
    char *start = expected.data, *end;
    while (first--)
        start = (char *)rawmemchr(start, '\n') + 1;
    for (end = start; lines--;)
        end = (char *)rawmemchr(end, '\n') + 1;
    return (struct text){.data = start, .size = (size_t)(end - start)};
}

static bool ranks_agree(size_t lines) {
    struct sections *sections = open_sections();
    struct error error = {0};
    struct big rank, back, bytes;
    struct amount total;
    static uint8_t found[LINE_MAX_BYTES + VECTOR_SLACK];
    const size_t position = random_below(lines);
    const struct text line = expected_slice(position, 1);
    REQUIRE(sections_next(sections, &error) == PULL_ITEM);
    node_count(section_node(sections), true, &total);
    big_set(&rank, position);
    REQUIRE(section_bytes_before(sections, &rank, &bytes, &error) &&
            section_go_to(sections, &rank, &error) && section_rank_here(sections, &back, &error) &&
            section_write_line(sections, &rank, found, &error));
    const bool passed = sections->lines == lines && big_clamp(&total.lines) == lines &&
                        big_clamp(&total.bytes) == expected.size && big_clamp(&back) == position &&
                        big_clamp(&bytes) == (size_t)(line.data - expected.data) &&
                        memcmp(found, line.data, line.size) == 0;
    sections_free(sections);
    return passed;
}

static struct selection draw_range(size_t lines) {
    struct selection selection = {.range.bounded = true};
    big_set(&selection.range.first, random_below(lines));
    big_set(&selection.range.lines, random_below(lines - big_clamp(&selection.range.first)) + 1);
    return selection;
}

static struct text selected_text(const struct selection *selection) {
    return expected_slice(big_clamp(&selection->range.first), big_clamp(&selection->range.lines));
}

static bool sizes_agree(size_t lines) {
    const struct selection selection = draw_range(lines);
    struct sections *sections = open_sections();
    struct sizes *sizes = calloc(1, sizeof *sizes);
    struct error error = {0};
    REQUIRE(sizes && sizes_measure(sizes, sections, &selection, &error));
    const bool passed = big_compare(&sizes->lines, &selection.range.lines) == 0 &&
                        big_clamp(&sizes->text_bytes) == selected_text(&selection).size;
    free(sizes);
    sections_free(sections);
    return passed;
}

/* A planner that starts where a chunk does must make that chunk, or --resume would differ. */
static bool starts_alike(const struct selection *selection, size_t chunk_size, uint64_t offset,
                         const struct chunk *chunk) {
    struct sections *sections = open_sections();
    struct planner *planner = planner_new(sections, selection, chunk_size);
    struct error error = {0};
    struct chunk *again;
    REQUIRE(planner);
    planner_jump(planner, &(struct big){offset != 0, {offset}});
    REQUIRE(planner_next(planner, &again, &error) == PULL_ITEM);
    bool passed = again->pieces == chunk->pieces;
    for (const struct piece *a = chunk_first(chunk), *b = chunk_first(again); passed && a;
         a = chunk_after(chunk, a), b = chunk_after(again, b))
        passed = bytes_equal(piece_record(a), piece_record(b));
    free(again);
    free(planner);
    sections_free(sections);
    return passed;
}

static bool chunks_tile(size_t lines) {
    static uint8_t text[LINE_MAX_BYTES + 30000];
    const struct selection selection = draw_range(lines);
    const size_t chunk_size = 1 + random_below(5000);
    struct enumerator *enumerator = enumerator_new(instruction_set_at(0), &never);
    struct sections *sections = open_sections();
    struct planner *planner = planner_new(sections, &selection, chunk_size);
    struct error error = {0};
    REQUIRE(enumerator && planner);
    bool passed = true;
    uint64_t offset = 0, size = 0;
    for (struct chunk *chunk; passed && planner_next(planner, &chunk, &error) == PULL_ITEM;
         free(chunk)) {
        passed = (chunk->text_bytes <= chunk_size || chunk->lines == 1) &&
                 (random_below(4) || starts_alike(&selection, chunk_size, offset, chunk));
        REQUIRE(enumerate_text(enumerator, chunk, text + size, &error));
        size += chunk->text_bytes;
        offset += chunk->lines;
    }
    const struct text wanted = selected_text(&selection);
    free(planner);
    sections_free(sections);
    enumerator_free(enumerator);
    return passed && same_text(text, size, &wanted);
}

static bool sample_is_sorted(const char *total, size_t count, uint64_t seed) {
    struct selection selection = {.is_sampled = true};
    struct big lines, last, position;
    REQUIRE(big_parse(&lines, total) &&
            sample_draw(&selection.sample, count, &lines, seed, &never, &(struct error){0}));
    bool passed = true;
    for (size_t i = 0; passed && i < selection.sample.count; i++, last = position) {
        selection_sampled(&selection, i, &position);
        passed = (!i || big_compare(&last, &position) < 0) && big_compare(&position, &lines) < 0;
    }
    sample_free(&selection.sample);
    return passed;
}

static bool large_sample_is_sorted(const char *total) {
    return sample_is_sorted(total, 100000, 1);
}

/* These often crowd the last slots of the set that they are drawn into. */
static bool small_samples_are_sorted(void) {
    bool passed = true;
    for (uint64_t seed = 0; passed && seed < 3000; seed++)
        passed = sample_is_sorted(seed % 2 ? "60" : "1e30", 1 + seed % 13, seed);
    return passed;
}

static bool holds(bool (*property)(size_t lines)) {
    for (int round = 0; round < (is_quick() ? 40 : 400); round++) {
        if (!property(draw_word())) {
            case_describe(&test);
            return false;
        }
    }
    return true;
}

int main(void) {
    seed_random(4);
    test_numbers();
    ok(holds(ranks_agree), "a rank leads to its line, the bytes before it, and back");
    ok(holds(sizes_agree), "a range's lines and bytes are exact");
    ok(holds(chunks_tile),
       "chunks tile a range, keep to their size, and depend only on their start");
    ok(large_sample_is_sorted("100001") && large_sample_is_sorted("131072") &&
           large_sample_is_sorted("18446744073709551616") && large_sample_is_sorted("1e40"),
       "a large sample is in order, with no position twice");
    ok(small_samples_are_sorted(), "so are small ones");
    text_free(&expected);
    return done_testing();
}
