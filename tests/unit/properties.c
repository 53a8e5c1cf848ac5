/* Random jobs, with random options, through the public interface against the reference.
 *
 * Given a number, it draws that many jobs, which are others than the usual ones. Given "cuda" after
 * that, it has kernels write each too, and compares the back ends' bytes. */
#include "plan/shuffle.h"
#include "support/trial.h"

#include <stdlib.h>
#include <string.h>

static bool gives(permgen_job *job, bool (*run)(permgen_job *, struct text *),
                  const struct text *expected) {
    struct text got = {0};
    const bool passed = run(job, &got) && same_text(got.data, got.size, expected);
    text_free(&got);
    return passed;
}

static bool with_cuda;

static bool same_with_cuda(permgen_job *job, const struct text *expected) {
    static const uint64_t max_blocks[] = {1, 7, 65535};
    if (!with_cuda)
        return true;
    set(job, "backend", "cuda");
    set_number(job, "max-blocks", PICK(max_blocks));
    const bool passed = gives(job, write_all_to, expected) &&
                        !permgen_figure(job, PERMGEN_WHY_CPU) &&
                        (!figure(job, PERMGEN_LINES) || figure(job, PERMGEN_LAUNCHES));
    set(job, "backend", "cpu");
    return passed;
}

/* Text, zstd, count and size, at any chunk size and with any number of threads. */
static bool all_agree(permgen_job *job, const struct text *expected, size_t lines) {
    static const uint64_t chunk_sizes[] = {1, 50, 700, 5000, 100000, 8 << 20};
    const uint64_t chunk_size = PICK(chunk_sizes);
    set_number(job, "chunk-size", lines > 20000 && chunk_size < 5000 ? 5000 : chunk_size);
    set_number(job, "threads", 1 + random_below(8));
    const char *count;
    bool passed = gives(job, pull_all, expected) && gives(job, write_all_to, expected) &&
                  same_with_cuda(job, expected) && permgen_count(job, &count) == PERMGEN_OK &&
                  strtoull(count, NULL, 10) == lines &&
                  permgen_measure(job, "out.txt", NULL, NULL) == PERMGEN_OK &&
                  figure(job, PERMGEN_LINES) == lines &&
                  (permgen_figure(job, PERMGEN_ESTIMATED_TEXT_BYTES) ||
                   figure(job, PERMGEN_TEXT_BYTES) == expected->size);

    struct text file = {0}, decoded = {0};
    set(job, "format", "zstd");
    if (random_below(4) == 0)
        set_number(job, "level", 1 + random_below(5));
    passed = passed && write_all_to(job, &file) && decode_frames(&file, &decoded) &&
             same_text(decoded.data, decoded.size, expected);
    set_number(job, "threads", 1 + random_below(8));
    passed = passed && gives(job, write_all_to, &file) && same_with_cuda(job, &file);
    text_free(&file);
    text_free(&decoded);
    return passed;
}

static bool whole_is_right(const struct trial *trial, permgen_job *job) {
    return all_agree(job, &trial->all, trial->lines);
}

static bool slice_is_right(const struct trial *trial, permgen_job *job) {
    const size_t skipped = random_below(trial->lines + 2), limit = random_below(trial->lines + 2);
    size_t first = skipped < trial->lines ? skipped : trial->lines, end = trial->lines;
    set_number(job, "skip", skipped);
    if (random_below(3)) {
        set_number(job, "limit", limit);
        end = first + limit < end ? first + limit : end;
    }
    if (random_below(3) == 0) {
        const size_t bytes = random_below(trial->all.size + 2);
        set_number(job, "limit-bytes", bytes);
        while (trial_slice(trial, first, end).size > bytes)
            end--;
    }
    if (random_below(2)) {
        const size_t parts = 1 + random_below(7), part = random_below(parts), lines = end - first;
        char shard[48];
        snprintf(shard, sizeof shard, "%zu/%zu", part + 1, parts);
        set(job, "shard", shard);
        end = first + lines * (part + 1) / parts;
        first += lines * part / parts;
    }
    const struct text expected = trial_slice(trial, first, end);
    return all_agree(job, &expected, end - first);
}

/* The first line with the units that the text spells as a word. But if that is not printed so, and
 * affixes are not the reason, the first that is. */
static size_t position_of(const struct trial *trial, const char *text) {
    size_t by_units = SIZE_MAX, printed = SIZE_MAX;
    const char *phrase = trial->phrases.data;
    for (size_t line = 0; line < trial->lines; line++, phrase += strlen(phrase) + 1) {
        const struct text whole = trial_slice(trial, line, line + 1);
        const bool is_printed_so =
            whole.size == strlen(text) + 1 && memcmp(whole.data, text, whole.size - 1) == 0;
        if (by_units == SIZE_MAX && strcmp(phrase, text) == 0) {
            by_units = line;
            if (is_printed_so || trial->has_affixes)
                return line;
        }
        if (printed == SIZE_MAX && is_printed_so)
            printed = line;
    }
    return printed == SIZE_MAX ? by_units : printed;
}

static bool rank_undoes_skip(const struct trial *trial, permgen_job *job) {
    const char *wanted = trial->phrases.data, *position;
    if (!trial->lines)
        return permgen_rank(job, "a", &position) == PERMGEN_NOT_FOUND;
    for (size_t line = random_below(trial->lines); line--;)
        wanted += strlen(wanted) + 1;
    if (!*wanted)
        return true;
    const size_t first = position_of(trial, wanted);
    if (permgen_rank(job, wanted, &position) != PERMGEN_OK || strtoull(position, NULL, 10) != first)
        return false;
    const struct text expected = trial_slice(trial, first, first + 1);
    set_number(job, "skip", first);
    set(job, "limit", "1");
    return gives(job, pull_all, &expected);
}

static bool rank_takes_printed_line(const struct trial *trial, permgen_job *job) {
    if (!trial->lines)
        return true;
    const size_t drawn = random_below(trial->lines);
    const struct text line = trial_slice(trial, drawn, drawn + 1);
    char *text = strndup(line.data, line.size - 1);
    const char *position;
    const bool passed = !permgen_rank(job, text, &position) &&
                        strtoull(position, NULL, 10) == position_of(trial, text);
    free(text);
    return passed;
}

static bool sample_is_in_order(const struct trial *trial, permgen_job *job) {
    const size_t first = random_below(trial->lines + 1),
                 asked = random_below(trial->lines < 5000 ? trial->lines + 2 : 5000);
    const size_t lines = asked < trial->lines - first ? asked : trial->lines - first;
    struct text got = {0};
    set_number(job, "skip", first);
    set_number(job, "sample", asked);
    set_number(job, "seed", random_below(UINT64_MAX));
    bool passed = pull_all(job, &got);
    size_t at = 0, found = 0;
    for (size_t line = first; line < trial->lines; line++) {
        const struct text next = trial_slice(trial, line, line + 1);
        if (at + next.size <= got.size && memcmp(got.data + at, next.data, next.size) == 0)
            at += next.size, found++;
    }
    passed = passed && at == got.size && found == lines && all_agree(job, &got, lines);
    text_free(&got);
    return passed;
}

/* The reference's lines, in the order that tests/unit/shuffle.c checks. */
static struct text shuffled_lines(const struct trial *trial, uint64_t seed, size_t first,
                                  size_t end) {
    static struct shuffle shuffle;
    struct text text = {0};
    struct big lines;
    big_set(&lines, trial->lines);
    shuffle_init(&shuffle, &lines, seed);
    for (__uint128_t position; first < end; first++) {
        shuffle_positions(&shuffle, first, 1, &position);
        const struct text line = trial_slice(trial, (size_t)position, (size_t)position + 1);
        text_add(&text, line.data, line.size);
    }
    return text;
}

static bool shuffle_is_right(const struct trial *trial, permgen_job *job) {
    const uint64_t seed = random_below(UINT64_MAX);
    size_t first = random_below(2) ? random_below(trial->lines + 1) : 0,
           lines = trial->lines - first;
    set(job, "shuffle", NULL);
    set_number(job, "seed", seed);
    set_number(job, "skip", first);
    if (lines > 3000)
        set_number(job, "limit", lines = 3000);
    if (random_below(2)) {
        set(job, "shard", "2/3");
        first += lines / 3;
        lines = 2 * lines / 3 - lines / 3;
    }
    struct text expected = shuffled_lines(trial, seed, first, first + lines);
    const bool passed = all_agree(job, &expected, lines);
    text_free(&expected);
    return passed;
}

/* Each line is its position, written in digits. That is how a rounding error would show. */
static bool shuffle_is_exact(const char *digits, unsigned places) {
    enum { LINES = 999, SEED = 5 };
    static struct shuffle shuffle;
    const size_t base = strlen(digits);
    __uint128_t total = 1;
    for (unsigned i = 0; i < places; i++)
        total *= base;
    struct big lines;
    big_set_wide(&lines, total);
    shuffle_init(&shuffle, &lines, SEED);
    struct text expected = {0};
    for (size_t offset = 0; offset < LINES; offset++) {
        __uint128_t position;
        char line[128];
        shuffle_positions(&shuffle, offset, 1, &position);
        for (unsigned i = places; i--; position /= base)
            line[i] = digits[position % base];
        line[places] = '\n';
        text_add(&expected, line, places + 1);
    }
    permgen_job *job = job_on(digits);
    set(job, "repeat", NULL);
    set(job, "shuffle", NULL);
    set_number(job, "take", places);
    set_number(job, "seed", SEED);
    set_number(job, "limit", LINES);
    const bool passed = gives(job, write_all_to, &expected);
    permgen_free(job);
    text_free(&expected);
    return passed;
}

static bool widths_are_known(const struct trial *trial, permgen_job *job) {
    bool have_one = true;
    for (size_t line = 1; line < trial->lines; line++)
        have_one &= trial_slice(trial, line, line + 1).size == trial_slice(trial, 0, 1).size;
    const char *count;
    set(job, "shuffle", NULL);
    set(job, "limit-bytes", "1e9");
    return permgen_count(job, &count) == (have_one ? PERMGEN_OK : PERMGEN_BAD_USAGE);
}

int main(int count, char **arguments) {
    with_cuda = count > 2 && strcmp(arguments[2], "cuda") == 0;
    const uint64_t rounds = count > 1 ? strtoull(arguments[1], NULL, 10) : is_quick() ? 40 : 500;
    ok(trial_holds(whole_is_right, rounds), "a whole job is the reference's, in every form");
    ok(trial_holds(slice_is_right, rounds), "a slice or a shard is that part of the whole");
    ok(trial_holds(rank_undoes_skip, rounds),
       "rank finds a line's first position, and skip goes there");
    ok(trial_holds(rank_takes_printed_line, rounds), "rank finds a line as it is printed");
    ok(trial_holds(sample_is_in_order, rounds / 2),
       "a sample is different lines of the job, in order");
    ok(trial_holds(shuffle_is_right, rounds),
       "a shuffle, or a slice or a shard of one, is in its order");
    ok(shuffle_is_exact("012", 39) && shuffle_is_exact("012", 40) && shuffle_is_exact("012", 41) &&
           shuffle_is_exact("01234", 27) && shuffle_is_exact("01", 63),
       "so is one of around 2^63 lines, where the arithmetic changes");
    ok(trial_holds(widths_are_known, 3 * rounds),
       "its bytes can be limited just if its lines have one width");
    return done_testing();
}
