/* The table of options: whatever changes a file is in its identity, or --resume could splice two
 * jobs. Each option is changed in turn, alone and beside each other one, and the files before and
 * after are compared. */
#include "job/options.h"
#include "core/bounds.h"
#include "format/ending.h"
#include "support/jobs.h"

#include <stdlib.h>

/* Every input option changes what comes of this list, but for the one that forgives bad lines. */
static const char list[] = "abcdefg\n gfedcba\nñu\nb a,c\nx\n";

struct change {
    const char *before, *after;             /* NULL before: not given */
    const char *other_option, *other_value; /* set both times */
    const char *own_list;
    bool writes_no_trailer;
};

#define SWITCH_ON NULL, ""

static const struct change changes[JOB_OPTIONS] = {
    [OPTION_BYTES] = {SWITCH_ON},
    [OPTION_TOKENS] = {SWITCH_ON},
    [OPTION_VERBATIM] = {SWITCH_ON},
    [OPTION_SKIP_ANAGRAMS] = {SWITCH_ON},
    [OPTION_SKIP_BAD_LINES] = {SWITCH_ON},
    [OPTION_NO_CHECK] = {SWITCH_ON},
    [OPTION_RESUME] = {SWITCH_ON},
    [OPTION_QUICK] = {SWITCH_ON},
    [OPTION_FORCE] = {SWITCH_ON},
    [OPTION_NO_SPACE_CHECK] = {SWITCH_ON},
    [OPTION_SEPARATOR] = {",", "a"},
    [OPTION_ENCODING] = {NULL, "latin1"},
    [OPTION_MIN_WORD_LENGTH] = {NULL, "2"},
    [OPTION_MAX_WORD_LENGTH] = {NULL, "5"},
    [OPTION_COMMENT] = {NULL, "x"},
    [OPTION_TAKE] = {"2-3", "2-4"},
    [OPTION_JOIN] = {"-", "+"},
    [OPTION_KEEP_DUPLICATES] = {SWITCH_ON, .own_list = "aab\n"},
    [OPTION_STARTS_WITH] = {"ab", "ba"},
    [OPTION_POOL] = {SWITCH_ON},
    [OPTION_REPEAT] = {SWITCH_ON, "take", "2"},
    [OPTION_KEEP_ORDER] = {SWITCH_ON},
    [OPTION_PREFIX] = {"1", "2"},
    [OPTION_SUFFIX] = {NULL, "1"},
    [OPTION_REQUIRE] = {"a", "b", "take", "2"},
    [OPTION_PLACE] = {"1:a", "-1:a"},
    [OPTION_MIN_LENGTH] = {NULL, "2"},
    [OPTION_MAX_LENGTH] = {NULL, "0"},
    [OPTION_SKIP] = {"1", "2"},
    [OPTION_LIMIT] = {NULL, "0"},
    [OPTION_SHARD] = {"1/3", "2/3"},
    [OPTION_SAMPLE] = {"5", "6", "seed", "1"},
    [OPTION_SEED] = {"1", "2", "sample", "5"},
    [OPTION_SHUFFLE] = {SWITCH_ON},
    [OPTION_LIMIT_BYTES] = {"10", "20"},
    [OPTION_SPLIT_LINES] = {"6000", "7000", .own_list = "abcdefgh\n"},
    [OPTION_SPLIT_BYTES] = {"50K", "60K", .own_list = "abcdefgh\n"},
    [OPTION_FORMAT] = {"zstd", "text", .writes_no_trailer = true},
    [OPTION_LEVEL] = {NULL, "3"},
    [OPTION_SINGLE_FRAME] = {SWITCH_ON, .writes_no_trailer = true},
    [OPTION_BACKEND] = {"auto", "cpu"},
    [OPTION_THREADS] = {"1", "3"},
    [OPTION_MEMORY] = {NULL, "60M"},
    [OPTION_CHUNK_SIZE] = {NULL, "1K"},
    [OPTION_MAX_BLOCKS] = {NULL, "1"},
    [OPTION_IN_ORDER] = {SWITCH_ON},
    [OPTION_ANYWHERE] = {"a", "b", "in-order"},
    [OPTION_MAX_SWAPS] = {"0", "1"},
    [OPTION_CASES] = {SWITCH_ON, "pool"},
};

struct result {
    struct text text, frames;
    struct trailer trailer;
};

static void read_result(FILE *file, struct result *result) {
    struct error error = {0};
    REQUIRE(ending_load(&(struct ending){0}, &result->trailer, fileno(file), "file", &error) &&
            fseek(file, 0, SEEK_SET) == 0);
    for (uint64_t left = result->trailer.totals.frame_bytes; left--;)
        text_add(&result->frames, &(char){(char)getc(file)}, 1);
    REQUIRE(decode_frames(&result->frames, &result->text));
}

static void write_with(enum option_id id, bool is_changed, struct result *result) {
    const struct change *change = &changes[id];
    permgen_job *job = job_on(change->own_list ? change->own_list : list);
    if (change->other_option)
        set(job, change->other_option, change->other_value);
    const char *value = is_changed ? change->after : change->before;
    if (value)
        set(job, option_table[id].name, option_table[id].value_name ? value : NULL);
    REQUIRE(permgen_write_file(job, "tests/unit/options-{n}.zst") == PERMGEN_OK);
    const uint64_t parts = permgen_figure(job, PERMGEN_PARTS) ? figure(job, PERMGEN_PARTS) : 0;
    const char *first = parts ? "tests/unit/options-1.zst" : permgen_figure(job, PERMGEN_PATH);
    FILE *file = fopen(first, "re");
    REQUIRE(file);
    read_result(file, result);
    REQUIRE(fclose(file) == 0 && remove(first) == 0);
    for (unsigned part = 2; part <= parts; part++) {
        char path[64];
        snprintf(path, sizeof path, "tests/unit/options-%u.zst", part);
        REQUIRE(remove(path) == 0);
    }
    permgen_free(job);
}

static void free_result(struct result *result) {
    text_free(&result->text);
    text_free(&result->frames);
}

static bool differ(const struct text *a, const struct text *b) {
    return a->size != b->size || (a->size && memcmp(a->data, b->data, a->size) != 0);
}

static bool is_other_job(const struct result *before, const struct result *after) {
    const struct trailer *a = &before->trailer, *b = &after->trailer;
    return strcmp(a->identity.job, b->identity.job) != 0 || a->shard != b->shard ||
           a->shards != b->shards;
}

static bool is_recorded_as_it_acts(enum option_id id) {
    static struct result before, after;
    write_with(id, false, &before);
    write_with(id, true, &after);
    const struct trailer *a = &before.trailer, *b = &after.trailer;
    const bool other_job = is_other_job(&before, &after);
    const bool other_encoding = strcmp(a->identity.encoding, b->identity.encoding) != 0;
    const bool other_text = differ(&before.text, &after.text);
    const bool other_bytes = differ(&before.frames, &after.frames);
    free_result(&before);
    free_result(&after);
    /* The last condition shows that the change above does put the option to the test. */
    return other_text == other_job && (other_bytes && !other_text) == other_encoding &&
           (other_bytes || option_table[id].recorded == NOT_RECORDED ||
            id == OPTION_SKIP_BAD_LINES);
}

/* ---- In pairs */

/* A value for each option that may change the text, or NULL. They are such that most pairs give
 * lines from the words below, and that the accent is named in the form that those do not have. */
static const char *const paired_value[JOB_OPTIONS] = {
    [OPTION_BYTES] = "",
    [OPTION_TOKENS] = "",
    [OPTION_SEPARATOR] = "a",
    [OPTION_ENCODING] = "latin1",
    [OPTION_VERBATIM] = "",
    [OPTION_MIN_WORD_LENGTH] = "2",
    [OPTION_MAX_WORD_LENGTH] = "2",
    [OPTION_SKIP_ANAGRAMS] = "",
    [OPTION_COMMENT] = "a",
    [OPTION_TAKE] = "1-2",
    [OPTION_JOIN] = "→",
    [OPTION_KEEP_DUPLICATES] = "",
    [OPTION_STARTS_WITH] = "e\u0301",
    [OPTION_POOL] = "",
    [OPTION_REPEAT] = "",
    [OPTION_KEEP_ORDER] = "",
    [OPTION_PREFIX] = "ü",
    [OPTION_SUFFIX] = "ü",
    [OPTION_REQUIRE] = "e\u0301",
    [OPTION_PLACE] = "-1:e\u0301",
    [OPTION_MIN_LENGTH] = "3",
    [OPTION_MAX_LENGTH] = "3",
    [OPTION_SKIP] = "1",
    [OPTION_LIMIT] = "3",
    [OPTION_SHARD] = "1/2",
    [OPTION_LIMIT_BYTES] = "9",
    [OPTION_IN_ORDER] = "",
    [OPTION_MAX_SWAPS] = "0",
    [OPTION_CASES] = "",
};

/* Options often bear on each other only for one sort of input. */
static const struct input {
    const char *list, *option;
} inputs[] = {{"ba\naab\nab\n", "skip-bad-lines"},
              {"bé\né\naab\n", "skip-bad-lines"},
              {"é b\nb é\né\nab ab\n", "tokens"},
              {"é\nb\n", "pool"}};

/* False if the options cannot go together. */
static bool write_pair(struct input input, enum option_id id, enum option_id other,
                       struct result *result) {
    permgen_job *job = job_on(input.list);
    set(job, input.option, NULL);
    set(job, "format", "zstd");
    for (enum option_id each = 0; each < JOB_OPTIONS; each++)
        if (each == id || each == other)
            set(job, option_table[each].name, *paired_value[each] ? paired_value[each] : NULL);
    FILE *file = tmpfile();
    REQUIRE(file);
    const permgen_status status = permgen_write_fd(job, fileno(file), "pair");
    REQUIRE(status != PERMGEN_FAILED);
    if (!status)
        read_result(file, result);
    permgen_free(job);
    REQUIRE(fclose(file) == 0);
    return !status;
}

static bool is_recorded_beside(struct input input, enum option_id other, unsigned *changes_seen) {
    static struct result before, after;
    if (!write_pair(input, other, other, &before))
        return true;
    bool passed = true;
    for (enum option_id id = 0; id < JOB_OPTIONS; id++) {
        if (!paired_value[id] || !write_pair(input, id, other, &after))
            continue;
        const bool other_text = differ(&before.text, &after.text);
        *changes_seen += other_text;
        if (other_text && !is_other_job(&before, &after)) {
            diagnose("--%s beside --%s and --%s", option_table[id].name, option_table[other].name,
                     input.option);
            passed = false;
        }
        free_result(&after);
    }
    free_result(&before);
    return passed;
}

static void test_pairs(enum option_id other) {
    unsigned changes_seen = 0;
    bool passed = true;
    for (size_t i = 0; i < LENGTH_OF(inputs); i++)
        if (!is_quick() || !changes_seen || strcmp(inputs[i].option, "tokens") == 0)
            passed &= is_recorded_beside(inputs[i], other, &changes_seen);
    ok(passed && changes_seen, "beside --%s, what changes the text changes the identity",
       option_table[other].name);
}

static bool calls_see_only_their_own(void) {
    static struct options given, seen;
    struct error error = {0};
    REQUIRE(options_set(&given, "memory", "1G", &error) &&
            options_set(&given, "take", "2", &error));
    options_for_call(&seen, &given, CALL_VERIFY);
    return seen.value[OPTION_MEMORY].number == 1 << 30 && !seen.value[OPTION_TAKE].is_given &&
           seen.value[OPTION_CHUNK_SIZE].number == 8 << 20;
}

int main(void) {
    for (enum option_id id = 0; id < JOB_OPTIONS; id++) {
        const struct option *option = &option_table[id];
        REQUIRE(option->name && option->calls);
        REQUIRE(changes[id].after); /* a new option needs a row */
        if (!changes[id].writes_no_trailer)
            ok(is_recorded_as_it_acts(id), "--%s changes the identity just as it does the file",
               option->name);
        if (paired_value[id])
            test_pairs(id);
    }
    ok(calls_see_only_their_own(), "a call sees the options that bear on it, and defaults");
    return done_testing();
}
