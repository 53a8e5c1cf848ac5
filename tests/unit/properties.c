/* Random jobs, with random options, through the public interface against the reference.
 *
 * Given "cuda", it writes each with --backend=cuda too, and compares the back ends' bytes. */
#include "support/jobs.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#define PICK(array) (array)[random_below(sizeof(array) / sizeof *(array))]

enum { MOST_WORDS = 4, MOST_UNITS = 7 };

struct trial {
    const char *units[MOST_WORDS][MOST_UNITS];
    size_t length[MOST_WORDS], words;
    const char *separator; /* NULL: characters */
    struct reference rules;
    size_t take_min, take_max;
    size_t start_units; /* of the first word, for --starts-with */
    bool skip_anagrams;

    struct text list, all, phrases; /* `phrases` has the same lines as `all`, spelled as words */
    size_t *line_start, lines;
};

/* Each is one grapheme cluster in NFC, whatever stands next to it. */
static const char *const ascii[] = {"a", "b", "c", "d", "e", "f", "Z", "1"};
static const char *const cyrillic[] = {"а", "б", "р", "ї", "я"};
static const char *const mixed[] = {"a",  "n",  "ñ",    "é",  "q\xCC\x87",
                                    "語", "한", "🙂", "🇺🇦", "👩‍🔬"};
static const char *const tokens[] = {"a", "ab", "abc", "to", "be", "naïve", "seventeen"};

static const char *random_unit(const struct trial *trial, uint64_t alphabet) {
    return trial->separator ? PICK(tokens)
           : alphabet == 0  ? PICK(cyrillic)
           : alphabet == 1  ? PICK(mixed)
                            : PICK(ascii);
}

static const char *word_join(const struct trial *trial) {
    return trial->separator ? trial->separator : "";
}

static void spell(const struct trial *trial, const char *const *units, size_t count,
                  struct text *out) {
    for (size_t i = 0; i < count; i++) {
        text_add(out, word_join(trial), i ? strlen(word_join(trial)) : 0);
        text_add(out, units[i], strlen(units[i]));
    }
}

static bool is_anagram_of_earlier(const struct trial *trial, size_t word) {
    struct text sorted[MOST_WORDS] = {0};
    bool found = false;
    for (size_t w = word + 1; w--;) {
        reference_permute((struct reference){"|", false, 1}, trial->units[w], trial->length[w],
                          trial->length[w], &sorted[w]);
        found = found || (w < word && sorted[w].size == sorted[word].size &&
                          memcmp(sorted[w].data, sorted[word].data, sorted[w].size) == 0);
    }
    for (size_t w = 0; w <= word; w++)
        text_free(&sorted[w]);
    return found;
}

/* Joins with a byte that no unit has, filters on the start, and puts the real joins in. */
static void add_lines(struct trial *trial, size_t word, size_t take) {
    struct text marked = {0};
    reference_permute((struct reference){"|", trial->rules.keep_duplicates, 0}, trial->units[word],
                      trial->length[word], take, &marked);
    text_add(&marked, "", 0);
    for (char *rest = marked.data, *line; *(line = strsep(&rest, "\n"));) {
        const char *units[MOST_UNITS];
        bool wanted = take >= trial->start_units;
        for (size_t i = 0; i < take; i++) {
            units[i] = strsep(&line, "|");
            wanted = wanted && (i >= trial->start_units || !strcmp(units[i], trial->units[0][i]));
        }
        if (!wanted)
            continue;
        for (size_t i = 0; i < take; i++) {
            text_add(&trial->all, units[i], strlen(units[i]));
            text_add(&trial->all, i + 1 < take ? trial->rules.join : "\n",
                     i + 1 < take ? strlen(trial->rules.join) : 1);
        }
        spell(trial, units, take, &trial->phrases);
        text_add(&trial->phrases, "", 1);
        trial->lines++;
    }
    text_free(&marked);
}

static void work_out_lines(struct trial *trial) {
    text_add(&trial->all, "", 0);
    for (size_t w = 0; w < trial->words; w++) {
        spell(trial, trial->units[w], trial->length[w], &trial->list);
        text_add(&trial->list, "\n", 1);
        if (trial->skip_anagrams && is_anagram_of_earlier(trial, w))
            continue;
        for (size_t take = 1; take <= trial->length[w]; take++)
            if (trial->take_min ? take >= trial->take_min && take <= trial->take_max
                                : take == trial->length[w])
                add_lines(trial, w, take);
    }
    trial->line_start = calloc(trial->lines + 1, sizeof *trial->line_start);
    REQUIRE(trial->line_start);
    for (size_t at = 0, line = 0; at < trial->all.size; at++)
        if (trial->all.data[at] == '\n')
            trial->line_start[++line] = at + 1;
}

static void draw_trial(struct trial *trial) {
    static const char *const separators[] = {NULL, NULL, NULL, " ", ", "};
    static const char *const joins[] = {"", "-", "→", " and "};
    const uint64_t alphabet = random_below(4);
    *trial = (struct trial){.words = 1 + random_below(MOST_WORDS), .separator = PICK(separators)};
    for (size_t w = 0; w < trial->words; w++) {
        const bool is_anagram = w && random_below(4) == 0;
        trial->length[w] = is_anagram ? trial->length[0] : 1 + random_below(MOST_UNITS);
        for (size_t i = 0; i < trial->length[w]; i++)
            trial->units[w][i] = is_anagram ? trial->units[0][(i + 1) % trial->length[0]]
                                            : random_unit(trial, alphabet);
    }
    trial->rules.join = random_below(3) ? word_join(trial) : PICK(joins);
    trial->skip_anagrams = random_below(4) == 0;
    if (random_below(2)) {
        trial->take_min = 1 + random_below(5);
        trial->take_max = trial->take_min + random_below(4);
    }
    if (random_below(4) == 0)
        trial->start_units = 1 + random_below(trial->length[0]) / 2;
    else
        trial->rules.keep_duplicates = random_below(4) == 0;
    work_out_lines(trial);
}

static permgen_job *job_for(const struct trial *trial) {
    permgen_job *job = job_on(trial->list.data);
    char take[48];
    snprintf(take, sizeof take, "%zu-%zu", trial->take_min, trial->take_max);
    if (trial->take_min)
        set(job, "take", take);
    if (trial->separator && *trial->separator == ' ')
        set(job, "tokens", NULL);
    else if (trial->separator)
        set(job, "separator", trial->separator);
    if (trial->rules.join != word_join(trial))
        set(job, "join", trial->rules.join);
    if (trial->rules.keep_duplicates)
        set(job, "keep-duplicates", NULL);
    if (trial->skip_anagrams)
        set(job, "skip-anagrams", NULL);
    struct text start = {0};
    spell(trial, trial->units[0], trial->start_units, &start);
    if (start.size)
        set(job, "starts-with", start.data);
    text_free(&start);
    set(job, "backend", "cpu");
    return job;
}

/* A view of the lines from `first` up to `end`. */
static struct text slice(const struct trial *trial, size_t first, size_t end) {
    return (struct text){.data = trial->all.data + trial->line_start[first],
                         .size = trial->line_start[end] - trial->line_start[first]};
}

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
    const bool passed = gives(job, write_all_to, expected);
    set(job, "backend", "cpu");
    return passed;
}

/* Text, zstd, count and size, at any chunk size and with any number of threads. */
static bool all_agree(permgen_job *job, const struct text *expected, size_t lines) {
    static const uint64_t chunk_sizes[] = {1, 50, 700, 5000, 100000, 8 << 20};
    set_number(job, "chunk-size", PICK(chunk_sizes));
    set_number(job, "threads", 1 + random_below(8));
    const char *count;
    bool passed = gives(job, pull_all, expected) && gives(job, write_all_to, expected) &&
                  same_with_cuda(job, expected) && permgen_count(job, &count) == PERMGEN_OK &&
                  strtoull(count, NULL, 10) == lines &&
                  permgen_measure(job, "out.txt", NULL, NULL) == PERMGEN_OK &&
                  figure(job, PERMGEN_LINES) == lines &&
                  figure(job, PERMGEN_TEXT_BYTES) == expected->size;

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
    if (random_below(2)) {
        const size_t parts = 1 + random_below(7), part = random_below(parts), lines = end - first;
        char shard[48];
        snprintf(shard, sizeof shard, "%zu/%zu", part + 1, parts);
        set(job, "shard", shard);
        end = first + lines * (part + 1) / parts;
        first += lines * part / parts;
    }
    const struct text expected = slice(trial, first, end);
    return all_agree(job, &expected, end - first);
}

static bool rank_undoes_skip(const struct trial *trial, permgen_job *job) {
    const char *wanted = trial->phrases.data, *position;
    if (!trial->lines)
        return permgen_rank(job, "a", &position) == PERMGEN_NOT_FOUND;
    for (size_t line = random_below(trial->lines); line--;)
        wanted += strlen(wanted) + 1;
    size_t first = 0;
    for (const char *line = trial->phrases.data; strcmp(line, wanted) != 0; first++)
        line += strlen(line) + 1;
    if (permgen_rank(job, wanted, &position) != PERMGEN_OK || strtoull(position, NULL, 10) != first)
        return false;
    const struct text expected = slice(trial, first, first + 1);
    set_number(job, "skip", first);
    set(job, "limit", "1");
    return gives(job, pull_all, &expected);
}

/* The position is of a line with that text, or of one whose units the text spells as a word. */
static bool rank_takes_printed_line(const struct trial *trial, permgen_job *job) {
    if (!trial->lines)
        return true;
    const size_t drawn = random_below(trial->lines);
    const struct text line = slice(trial, drawn, drawn + 1);
    char *text = strndup(line.data, line.size - 1);
    size_t wanted = 0;
    for (const char *phrase = trial->phrases.data;
         wanted < trial->lines && strcmp(phrase, text) != 0; wanted++)
        phrase += strlen(phrase) + 1;
    if (wanted == trial->lines)
        for (wanted = 0; strncmp(slice(trial, wanted, wanted + 1).data, line.data, line.size) != 0;)
            wanted++;
    const char *position;
    const bool passed =
        !permgen_rank(job, text, &position) && strtoull(position, NULL, 10) == wanted;
    free(text);
    return passed;
}

static bool sample_is_in_order(const struct trial *trial, permgen_job *job) {
    const size_t first = random_below(trial->lines + 1), asked = random_below(trial->lines + 2);
    const size_t lines = asked < trial->lines - first ? asked : trial->lines - first;
    struct text got = {0};
    set_number(job, "skip", first);
    set_number(job, "sample", asked);
    set_number(job, "seed", random_below(UINT64_MAX));
    bool passed = pull_all(job, &got);
    size_t at = 0, found = 0;
    for (size_t line = first; line < trial->lines; line++) {
        const struct text next = slice(trial, line, line + 1);
        if (at + next.size <= got.size && memcmp(got.data + at, next.data, next.size) == 0)
            at += next.size, found++;
    }
    passed = passed && at == got.size && found == lines && all_agree(job, &got, lines);
    text_free(&got);
    return passed;
}

static bool holds(bool (*property)(const struct trial *, permgen_job *), uint64_t rounds) {
    bool passed = true;
    for (uint64_t seed = 1; passed && seed <= rounds; seed++) {
        struct trial trial;
        seed_random(seed * 0x9E3779B97F4A7C15);
        draw_trial(&trial);
        permgen_job *job = job_for(&trial);
        passed = property(&trial, job);
        if (!passed)
            diagnose("seed %" PRIu64, seed);
        permgen_free(job);
        text_free(&trial.list);
        text_free(&trial.all);
        text_free(&trial.phrases);
        free(trial.line_start);
    }
    return passed;
}

int main(int count, char **arguments) {
    with_cuda = count > 1 && strcmp(arguments[1], "cuda") == 0;
    const uint64_t rounds = with_cuda ? 12 : is_quick() ? 25 : 250;
    ok(holds(whole_is_right, rounds), "a whole job is the reference's, in every form");
    ok(holds(slice_is_right, rounds), "a slice or a shard is that part of the whole");
    ok(holds(rank_undoes_skip, rounds), "rank finds a line's first position, and skip goes there");
    ok(holds(rank_takes_printed_line, rounds), "rank finds a line as it is printed");
    ok(holds(sample_is_in_order, rounds / 2), "a sample is different lines of the job, in order");
    return done_testing();
}
