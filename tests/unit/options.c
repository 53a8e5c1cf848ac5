/* The table of options: whatever changes a file is in its identity, or --resume could splice two
 * jobs. Each option is changed in turn, and the files before and after are compared. */
#include "job/options.h"
#include "file/ending.h"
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

static const struct change changes[OPTION_COUNT] = {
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
};

struct result {
    struct text text, frames;
    struct trailer trailer;
};

static void read_result(const char *path, struct result *result) {
    struct error error = {0};
    FILE *file = fopen(path, "re");
    REQUIRE(file && ending_load(&(struct ending){0}, &result->trailer, fileno(file), path, &error));
    for (uint64_t left = result->trailer.totals.frame_bytes; left--;)
        text_add(&result->frames, &(char){(char)getc(file)}, 1);
    REQUIRE(fclose(file) == 0 && remove(path) == 0 &&
            decode_frames(&result->frames, &result->text));
}

static void write_with(enum option_id id, bool is_changed, struct result *result) {
    const struct change *change = &changes[id];
    permgen_job *job = job_on(change->own_list ? change->own_list : list);
    if (change->other_option)
        set(job, change->other_option, change->other_value);
    const char *value = is_changed ? change->after : change->before;
    if (value)
        set(job, option_table[id].name, option_table[id].type->takes_text ? value : NULL);
    REQUIRE(permgen_write_file(job, "tests/unit/options-{n}.zst") == PERMGEN_OK);
    const uint64_t parts = permgen_figure(job, PERMGEN_PARTS) ? figure(job, PERMGEN_PARTS) : 0;
    read_result(parts ? "tests/unit/options-1.zst" : permgen_figure(job, PERMGEN_PATH), result);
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

static bool is_recorded_as_it_acts(enum option_id id) {
    static struct result before, after;
    write_with(id, false, &before);
    write_with(id, true, &after);
    const struct trailer *a = &before.trailer, *b = &after.trailer;
    const bool other_job = strcmp(a->identity.job, b->identity.job) != 0 || a->shard != b->shard;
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
    for (enum option_id id = 0; id < OPTION_COUNT; id++) {
        const struct option *option = &option_table[id];
        REQUIRE(option->name && option->calls && option->recorded);
        REQUIRE(changes[id].after); /* a new option needs a row */
        if (!changes[id].writes_no_trailer)
            ok(is_recorded_as_it_acts(id), "--%s changes the identity just as it does the file",
               option->name);
    }
    ok(calls_see_only_their_own(), "a call sees the options that bear on it, and defaults");
    return done_testing();
}
