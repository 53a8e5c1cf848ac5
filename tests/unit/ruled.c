/* Large pieces with spellings, filters or an order, against the reference: as frames forced through
 * the direct encoder, and as text and checksums with each instruction set.
 *
 * Given a file name, it also writes there all the frames that it made, for other decoders. */
#include "api/handle.h"
#include "core/hash.h"
#include "support/chunks.h"
#include "support/forced.h"
#include "text/enumerator.h"

static struct enumerator *enumerator;
static struct trial trial;

static struct {
    size_t ruled, with_limits, with_demands, with_affixes, with_some_units, runs_of_a_letter,
        in_order;
} reached;

static void note_pieces(const struct chunk *chunk) {
    const struct line_rules *rules = &trial.job->resolved->lines;
    for (const struct piece *piece = chunk_first(chunk); piece; piece = chunk_after(chunk, piece)) {
        if (piece->form != RULED_PIECE)
            continue;
        reached.ruled++;
        reached.in_order += rules->order == IN_ORDER;
        reached.with_limits += rules->limits_length;
        reached.with_demands += rules->demands != 0;
        reached.with_affixes += piece->ending_bytes > 1;
        reached.with_some_units += piece->take < piece->units;
        reached.runs_of_a_letter += facts.rle_literal_blocks != 0;
    }
}

static bool chunk_is_right(const struct chunk *chunk, const struct text *expected) {
    static uint8_t made[CHUNK_MAX_BYTES + VECTOR_SLACK];
    uint32_t checksum;
    if (!encodes_as(chunk, expected))
        return false;
    note_pieces(chunk);
    REQUIRE(enumerate_text(enumerator, chunk, made, &failure) &&
            enumerate_checksum(enumerator, chunk, &checksum, &failure));
    return same_text(made, chunk->text_bytes, expected) &&
           checksum == (uint32_t)XXH64(expected->data, expected->size, 0);
}

static bool jobs_are_right(enum trial_size size, const struct instruction_set *instructions) {
    static const uint32_t chunk_sizes[] = {CHUNK_MAX_BYTES, 300000, 12000};
    bool passed = true;
    for (int round = 0; passed && round < (is_quick() || archive ? 25 : 120); round++) {
        trial_draw(&trial, size);
        restart_encoder();
        enumerator = enumerator_new(instructions, &never);
        REQUIRE(enumerator);
        passed = chunks_match(&trial, PICK(chunk_sizes), chunk_is_right);
        if (!passed)
            trial_describe();
        enumerator_free(enumerator);
        trial_free(&trial);
    }
    return passed;
}

/* ---- Sizes */

/* 0 if the file is wrong. */
static size_t file_bytes(permgen_job *job) {
    struct text expected = {0}, file = {0}, decoded = {0};
    const bool is_written =
        pull_all(job, &expected) && (set(job, "format", "zstd"), write_all_to(job, &file));
    const size_t size = is_written && decode_frames(&file, &decoded) &&
                                same_text(decoded.data, decoded.size, &expected)
                            ? file.size
                            : 0;
    text_free(&expected);
    text_free(&file);
    text_free(&decoded);
    permgen_free(job);
    return size;
}

static permgen_job *pool_of(const char *list, const char *take) {
    permgen_job *job = job_on(list);
    set(job, "pool", NULL);
    set(job, "tokens", NULL);
    set(job, "take", take);
    return job;
}

static void test_sizes(void) {
    enum { LINES = 720 * 64 };
    const size_t cased = file_bytes(
        pool_of("ash Ash\nbirch Birch\nelm Elm\nmaple Maple\npoplar Poplar\nyew Yew\n", "6"));
    ok(cased && 8 * cased < 5 * LINES, "lines of spelled pieces take under 5 bits, from two twins");

    permgen_job *spelled = pool_of("0 1 2 3 4 5 6 7 8 9\n", "6"), *letters = job_on("0123456789");
    set(spelled, "repeat", NULL);
    set(letters, "repeat", NULL);
    set(letters, "take", "6");
    const size_t of_spellings = file_bytes(spelled), of_letters = file_bytes(letters);
    ok(of_spellings && of_spellings <= of_letters + of_letters / 10,
       "digits as the spellings of one unit make as small a file as letters do");
}

int main(int count, char **arguments) {
    start_forcing(count > 1 ? arguments[1] : NULL);
    seed_random(11);
    for (unsigned i = 0; instruction_set_at(i); i++) {
        const struct instruction_set *instructions = instruction_set_at(i);
        ok(jobs_are_right(TRIAL_SPELLED, instructions),
           "frames, text and checksums of spelled pools, with %s", instructions->name);
        ok(jobs_are_right(TRIAL_ORDERED, instructions),
           "and of masks, combinations and swaps, with %s", instructions->name);
    }
    ok(reached.with_limits && reached.with_limits < reached.ruled && reached.with_demands &&
           reached.with_affixes && reached.with_some_units && reached.runs_of_a_letter &&
           reached.in_order,
       "they reach ruled pieces with limits and without, demands, affixes, takes, runs and chains");
    test_sizes();
    finish_forcing();
    return done_testing();
}
