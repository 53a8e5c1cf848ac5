/* Rows whose units are couples: their lists, and the text and checksums that are made of them. */
#include "tree/couples.h"
#include "api/handle.h"
#include "core/hash.h"
#include "run/pass.h"
#include "support/chunks.h"
#include "text/enumerator.h"

#include "tree/walker.h"
#include <stdlib.h>

static const struct stop never;
static struct error error;

/* ---- Lists */

enum { LONGEST = BLOCK_COPY_BYTES - 1, JOIN_BYTES = 1 };

static bool lists_what_fits(struct couples *couples, uint64_t in_stock,
                            struct length_limits limits) {
    const struct spelling *spelling = couples->tree->spelling;
    const unsigned lines = couples_fill_row(couples, in_stock, limits);
    unsigned line = 0;
    for (uint32_t a = 0; a < FEW_SPELLINGS; a++) {
        for (uint32_t b = 0; b < FEW_SPELLINGS; b++) {
            const int64_t length = spelling[a].length + spelling[b].length;
            if (a == b || !(in_stock >> a & in_stock >> b & 1) || length < limits.least ||
                length > limits.most)
                continue;
            const unsigned width = spelling[a].width + (unsigned)JOIN_BYTES + spelling[b].width;
            if (line == lines || couples->row[line++] != couple_unit(a, b, width))
                return false;
        }
    }
    return line == lines;
}

static void test_lists(void) {
    static struct spelling spelling[FEW_SPELLINGS];
    static uint64_t sets[3 * LONGEST + 2];
    static struct tree tree = {
        .spellings = FEW_SPELLINGS, .spelling = spelling, .shortest = 1, .longest = LONGEST};
    static struct node node = {&tree, .join = {(const uint8_t *)"-", JOIN_BYTES}};
    static struct couples couples;
    for (unsigned s = 0; s < FEW_SPELLINGS; s++) {
        const uint16_t length = (uint16_t)(1 + s * 7 % LONGEST);
        spelling[s] = (struct spelling){.width = (uint16_t)MIN(length + s % 2, LONGEST), length};
        for (size_t i = LONGEST + length + 1U; i < LENGTH_OF(sets); i++)
            sets[i] |= (uint64_t)1 << s;
    }
    bool passed = true, has_started_afresh = false;
    seed_random(1);
    for (int64_t spread = 0; spread <= 2 * (int64_t)LONGEST; spread += 3) {
        couples_start(&couples, &node, sets + LONGEST);
        for (int round = 0; passed && round < 200; round++) {
            const int64_t least =
                (int64_t)random_below(5 * (uint64_t)LONGEST) - 2 * (int64_t)LONGEST;
            const uint16_t kept = couples.kept;
            passed = lists_what_fits(&couples, round % 4 ? random_below(UINT64_MAX) : UINT64_MAX,
                                     (struct length_limits){least, least + spread});
            has_started_afresh |= couples.kept < kept;
        }
    }
    ok(passed, "a row has the couples that are in stock and fit, in order, for any limits");
    ok(has_started_afresh, "even when there are more lists than can be kept");
}

/* ---- Text */

static struct enumerator *enumerator;

/* Of the pieces that had couples. */
static struct { size_t ruled, spans, with_lengths, with_long_start; } reached;

static bool note_first_row(void *self, const struct row *row) {
    const struct piece *piece = self;
    if (row->has_couples) {
        (*(piece_is_span(piece) ? &reached.spans : &reached.ruled))++;
        reached.with_lengths += row->node->tree->total_length != row->node->tree->total_bytes;
        reached.with_long_start += row->node->text_bytes > VECTOR_SLACK;
    }
    return false;
}

static void note_pieces(const struct chunk *chunk) {
    struct row_walker *walker = row_walker_new(&never);
    REQUIRE(walker);
    for (const struct piece *piece = chunk_first(chunk); piece; piece = chunk_after(chunk, piece))
        if (piece->take || piece_is_span(piece))
            REQUIRE(row_walk(
                walker, piece, piece_labels(piece),
                (struct row_consumer){note_first_row, (void *)piece, .accepts_couples = true},
                &error));
    row_walker_free(walker);
}

static bool chunk_matches(const struct chunk *chunk, const struct text *expected) {
    static uint8_t text[CHUNK_MAX_BYTES + VECTOR_SLACK];
    uint32_t checksum;
    note_pieces(chunk);
    REQUIRE(enumerate_text(enumerator, chunk, text, &error) &&
            enumerate_checksum(enumerator, chunk, &checksum, &error));
    return same_text(text, chunk->text_bytes, expected) &&
           checksum == (uint32_t)XXH64(expected->data, expected->size, 0);
}

static bool job_matches(const struct trial *trial, const struct instruction_set *instructions) {
    enumerator = enumerator_new(instructions, &never);
    REQUIRE(enumerator);
    const bool passed =
        chunks_match(trial, random_below(2) ? CHUNK_MAX_BYTES : 100000, chunk_matches);
    enumerator_free(enumerator);
    return passed;
}

static bool tight_jobs(const struct instruction_set *instructions) {
    bool passed = true;
    for (int round = 0; passed && round < (is_quick() ? 20 : 50); round++) {
        struct trial trial;
        trial_draw(&trial, TRIAL_TIGHT);
        passed = job_matches(&trial, instructions);
        if (!passed)
            trial_describe();
        trial_free(&trial);
    }
    return passed;
}

/* ---- The choice */

/* For 6 of 60 words, so many with two letters and the rest three, in at most 13 letters. */
static bool starts_with_couples(unsigned short_words) {
    struct text list = {0};
    for (unsigned i = 0; i < 60; i++) {
        char word[16];
        text_add(&list, word,
                 (size_t)snprintf(word, sizeof word, "%0*u\n", i < short_words ? 2 : 3, i));
    }
    permgen_job *job = job_on(list.data);
    set(job, "pool", NULL);
    set(job, "take", "6");
    set(job, "max-length", "13");
    struct pass pass;
    struct chunk *chunk;
    REQUIRE(call_begin(job, CALL_ITERATE, NULL) &&
            pass_open(&pass, job->resolved, &job->caller, PASS_ONCE) &&
            pass_plan(&pass, &(struct selection){0}, CHUNK_MAX_BYTES, &error) &&
            planner_next(pass.planner, &chunk, &error) == PULL_ITEM);
    const size_t before = reached.ruled + reached.spans;
    note_pieces(chunk);
    free(chunk);
    pass_close(&pass);
    call_end(job);
    permgen_free(job);
    text_free(&list);
    return reached.ruled + reached.spans > before;
}

int main(void) {
    test_lists();
    seed_random(2);
    for (unsigned i = 0; instruction_set_at(i); i++)
        ok(tight_jobs(instruction_set_at(i)), "text and checksums under tight limits, with %s",
           instruction_set_at(i)->name);
    ok(reached.ruled > reached.with_lengths && reached.with_lengths && reached.spans &&
           reached.with_long_start,
       "they reach couples in ruled pieces and spans, with accents, and after a long start");
    ok(starts_with_couples(8), "short rows get couples");
    ok(!starts_with_couples(25), "long rows get none, however many others the limit leaves empty");
    return done_testing();
}
