#include "job/options.h"

#include "core/bounds.h"
#include "encode/libzstd.h"

#include <stdlib.h>

#define BETWEEN(low, high) .least = (low), .most = (high)
#define AT_LEAST(low) BETWEEN(low, UINT64_MAX)

/* clang-format off */
const struct option option_table[OPTION_COUNT] = {
    [OPTION_BYTES] = {"bytes", &switch_type, CALLS_THAT_READ, .recorded = IN_JOB},
    [OPTION_TOKENS] = {"tokens", &switch_type, CALLS_THAT_READ, .recorded = IN_WORDS},
    [OPTION_SEPARATOR] = {"separator", &text_type, CALLS_THAT_READ, .recorded = IN_WORDS,
        BETWEEN(1, WORD_MAX_BYTES)},
    [OPTION_ENCODING] = {"encoding", &encoding_type, CALLS_THAT_READ, .recorded = IN_WORDS,
        BETWEEN(1, ENCODING_NAME_MAX_BYTES)},
    [OPTION_VERBATIM] = {"verbatim", &switch_type, CALLS_THAT_READ, .recorded = IN_WORDS},
    [OPTION_MIN_WORD_LENGTH] = {"min-word-length", &number_type, CALLS_THAT_READ,
        .recorded = IN_WORDS, AT_LEAST(0)},
    [OPTION_MAX_WORD_LENGTH] = {"max-word-length", &number_type, CALLS_THAT_READ,
        .recorded = IN_WORDS, AT_LEAST(0), .default_number = UINT64_MAX},
    [OPTION_SKIP_ANAGRAMS] = {"skip-anagrams", &switch_type, CALLS_THAT_READ, .recorded = IN_WORDS},
    [OPTION_SKIP_BAD_LINES] = {"skip-bad-lines", &switch_type, CALLS_THAT_READ,
        .recorded = IN_WORDS},
    [OPTION_COMMENT] = {"comment", &texts_type, CALLS_THAT_READ, .recorded = IN_WORDS,
        BETWEEN(1, COMMENTS_MAX_BYTES)},

    [OPTION_TAKE] = {"take", &take_type, CALLS_THAT_READ, .recorded = IN_JOB},
    [OPTION_JOIN] = {"join", &text_type, CALLS_THAT_READ, .recorded = IN_JOB,
        BETWEEN(0, JOIN_MAX_BYTES)},
    [OPTION_KEEP_DUPLICATES] = {"keep-duplicates", &switch_type, CALLS_THAT_READ,
        .recorded = IN_JOB},
    [OPTION_STARTS_WITH] = {"starts-with", &phrase_type, CALLS_THAT_READ, .recorded = IN_JOB,
        AT_LEAST(0)},
    [OPTION_POOL] = {"pool", &switch_type, CALLS_THAT_READ, .recorded = IN_JOB},
    [OPTION_REPEAT] = {"repeat", &switch_type, CALLS_THAT_READ, .recorded = IN_JOB},
    [OPTION_KEEP_ORDER] = {"keep-order", &switch_type, CALLS_THAT_READ, .recorded = IN_WORDS},
    [OPTION_PREFIX] = {"prefix", &text_set_type, CALLS_THAT_READ, .recorded = IN_JOB,
        BETWEEN(0, AFFIX_MAX_BYTES)},
    [OPTION_SUFFIX] = {"suffix", &text_set_type, CALLS_THAT_READ, .recorded = IN_JOB,
        BETWEEN(0, AFFIX_MAX_BYTES)},
    [OPTION_REQUIRE] = {"require", &text_set_type, CALLS_THAT_READ, .recorded = IN_JOB,
        BETWEEN(1, 3 * (uint64_t)WORD_MAX_BYTES)},
    [OPTION_PLACE] = {"place", &place_set_type, CALLS_THAT_READ, .recorded = IN_JOB,
        BETWEEN(1, 3 * (uint64_t)WORD_MAX_BYTES)},
    [OPTION_MIN_LENGTH] = {"min-length", &number_type, CALLS_THAT_READ, .recorded = IN_JOB,
        AT_LEAST(0)},
    [OPTION_MAX_LENGTH] = {"max-length", &number_type, CALLS_THAT_READ, .recorded = IN_JOB,
        AT_LEAST(0), .default_number = UINT64_MAX},

    [OPTION_SKIP] = {"skip", &position_type, CALLS_THAT_SLICE, .recorded = IN_JOB,
        .refused_by = CALL_RANK},
    [OPTION_LIMIT] = {"limit", &count_type, CALLS_THAT_SLICE, .recorded = IN_JOB,
        .refused_by = CALL_RANK},
    [OPTION_SHARD] = {"shard", &shard_type, CALLS_THAT_SELECT, .recorded = IN_SHARD,
        .refused_by = CALL_RANK},
    [OPTION_SAMPLE] = {"sample", &count_type, CALLS_THAT_SELECT, .recorded = IN_JOB,
        .refused_by = CALL_RANK},
    [OPTION_SEED] = {"seed", &seed_type, CALLS_THAT_PLAN, .recorded = IN_JOB},
    [OPTION_SHUFFLE] = {"shuffle", &switch_type, CALLS_THAT_SELECT, .recorded = IN_JOB,
        .refused_by = CALL_RANK},
    [OPTION_LIMIT_BYTES] = {"limit-bytes", &any_size_type, CALLS_THAT_SLICE, .recorded = IN_JOB,
        AT_LEAST(0), .refused_by = CALL_RANK},
    [OPTION_SPLIT_LINES] = {"split-lines", &number_type, CALL_MEASURE | CALL_WRITE,
        .recorded = IN_JOB, AT_LEAST(1)},
    [OPTION_SPLIT_BYTES] = {"split-bytes", &size_type, CALL_MEASURE | CALL_WRITE,
        .recorded = IN_JOB, AT_LEAST(1)},

    [OPTION_FORMAT] = {"format", &format_type, CALL_MEASURE | CALLS_THAT_WRITE,
        .recorded = NOT_RECORDED},
    [OPTION_LEVEL] = {"level", &number_type, CALL_MEASURE | CALL_WRITE, .recorded = IN_ENCODING,
        BETWEEN(1, MAX_LEVEL), .needs_zstd = true},
    [OPTION_NO_CHECK] = {"no-check", &switch_type, CALL_WRITE | CALL_MERGE,
        .recorded = IN_ENCODING, .needs_zstd = true},
    [OPTION_SINGLE_FRAME] = {"single-frame", &switch_type, CALL_MEASURE | CALL_WRITE,
        .recorded = NOT_RECORDED, .needs_zstd = true},
    [OPTION_RESUME] = {"resume", &switch_type, CALL_WRITE, .recorded = NOT_RECORDED,
        .refused_by = CALL_MERGE, .needs_zstd = true},
    [OPTION_FORCE] = {"force", &switch_type, CALLS_THAT_WRITE, .recorded = NOT_RECORDED},
    [OPTION_NO_SPACE_CHECK] = {"no-space-check", &switch_type, CALLS_THAT_WRITE,
        .recorded = NOT_RECORDED},
    [OPTION_QUICK] = {"quick", &switch_type, CALL_VERIFY, .recorded = NOT_RECORDED},

    [OPTION_BACKEND] = {"backend", &backend_type, CALL_WRITE, .recorded = NOT_RECORDED,
        .default_number = BACKEND_AUTO},
    [OPTION_THREADS] = {"threads", &number_type, CALL_WRITE | CALLS_THAT_DECODE,
        .recorded = NOT_RECORDED, AT_LEAST(0)},
    [OPTION_MEMORY] = {"memory", &size_type, CALLS_THAT_READ | CALLS_THAT_DECODE,
        .recorded = NOT_RECORDED, AT_LEAST(1), .default_number = 512 * MIB},
    [OPTION_CHUNK_SIZE] = {"chunk-size", &size_type, CALLS_THAT_PLAN, .recorded = IN_ENCODING,
        BETWEEN(1, CHUNK_MAX_BYTES), .default_number = CHUNK_MAX_BYTES},
    [OPTION_MAX_BLOCKS] = {"max-blocks", &number_type, CALL_ITERATE | CALL_WRITE,
        .recorded = NOT_RECORDED, AT_LEAST(1), .default_number = UINT64_MAX},
};
/* clang-format on */

void options_free(struct options *options) {
    for (size_t id = 0; id < OPTION_COUNT; id++)
        free(options->value[id].text);
}

static bool find_option(const char *name, size_t *id, struct error *error) {
    for (*id = 0; *id < OPTION_COUNT; ++*id)
        if (strcmp(name, option_table[*id].name) == 0)
            return true;
    return fail_usage(error, "unknown option '%.200s'", name);
}

bool options_unset(struct options *options, const char *name, struct error *error) {
    size_t id;
    if (!find_option(name, &id, error))
        return false;
    free(options->value[id].text);
    options->value[id] = (struct value){0};
    return true;
}

bool options_set(struct options *options, const char *name, const char *text, struct error *error) {
    size_t id;
    if (!find_option(name, &id, error))
        return false;
    const struct option *option = &option_table[id];
    if (option->type->takes_text != (text != NULL))
        return fail_usage(error, "--%s: %s", name, text ? "takes no value" : "needs a value");

    const struct setting setting = {option->name,  text,         &options->value[id],
                                    option->least, option->most, error};
    struct value value = {.is_given = true};
    if (!option->type->parse(&setting, &value))
        return false;
    free(options->value[id].text);
    options->value[id] = value;
    return true;
}

bool options_set_range(struct options *options, const char *first, const char *end,
                       struct error *error) {
    struct value skip = {0}, limit = {.is_given = end != NULL};
    if (!big_parse(&skip.count, first) || (end && !big_parse(&limit.count, end)))
        return fail_usage(error, "a position must be a count, such as 500 or 2e9");
    if (end && big_compare(&limit.count, &skip.count) < 0)
        return fail_usage(error, "the range ends before it starts");
    big_subtract(&limit.count, &limit.count, &skip.count);
    skip.is_given = end || !big_is_zero(&skip.count);
    options->value[OPTION_SKIP] = skip;
    options->value[OPTION_LIMIT] = limit;
    return true;
}

bool options_check_pairs(const struct options *options, struct error *error) {
    const struct value *value = options->value;
#define GIVEN(name) value[OPTION_##name].is_given
    const struct {
        bool is_broken;
        const char *message;
    } rules[] = {
        {GIVEN(ENCODING) && GIVEN(BYTES), "--encoding cannot go with --bytes"},
        {GIVEN(MAX_WORD_LENGTH) &&
             value[OPTION_MIN_WORD_LENGTH].number > value[OPTION_MAX_WORD_LENGTH].number,
         "--min-word-length is above --max-word-length"},
        {GIVEN(STARTS_WITH) && GIVEN(KEEP_DUPLICATES),
         "--starts-with cannot go with --keep-duplicates"},
        {GIVEN(POOL) && GIVEN(STARTS_WITH),
         "--starts-with cannot go with --pool; use --place=1:UNIT, --place=2:UNIT and so on"},
        {GIVEN(POOL) && GIVEN(SKIP_ANAGRAMS), "--skip-anagrams cannot go with --pool"},
        {GIVEN(KEEP_DUPLICATES) && GIVEN(POOL) && (GIVEN(TOKENS) || GIVEN(SEPARATOR)),
         "--keep-duplicates cannot go with spellings (--pool with --tokens or --separator)"},
        {GIVEN(KEEP_DUPLICATES) && GIVEN(REPEAT), "--keep-duplicates cannot go with --repeat"},
        {GIVEN(KEEP_DUPLICATES) && GIVEN(REQUIRE), "--keep-duplicates cannot go with --require"},
        {GIVEN(KEEP_DUPLICATES) && GIVEN(PLACE), "--keep-duplicates cannot go with --place"},
        {GIVEN(REPEAT) && big_clamp(&value[OPTION_TAKE].count) > WORD_MAX_UNITS,
         "--take: with --repeat, the most is 1,024"},
        {GIVEN(MAX_LENGTH) && value[OPTION_MIN_LENGTH].number > value[OPTION_MAX_LENGTH].number,
         "--min-length is above --max-length"},
        {GIVEN(SAMPLE) && GIVEN(SHARD), "--sample cannot go with --shard"},
        {GIVEN(SAMPLE) && GIVEN(RESUME), "--sample cannot go with --resume"},
        {GIVEN(SEED) && !GIVEN(SAMPLE) && !GIVEN(SHUFFLE), "--seed needs --sample or --shuffle"},
        {GIVEN(SHUFFLE) && GIVEN(SAMPLE),
         "--shuffle cannot go with --sample; for some lines in a random order, use --limit"},
        {GIVEN(SHUFFLE) && GIVEN(SHARD) && !GIVEN(SEED),
         "--shuffle with --shard needs --seed, so that all the shards have one order"},
        {GIVEN(SHUFFLE) && GIVEN(RESUME) && !GIVEN(SEED),
         "--shuffle with --resume needs --seed: give the one that the first run had"},
        {GIVEN(SPLIT_LINES) && GIVEN(SPLIT_BYTES), "--split-lines cannot go with --split-bytes"},
        {GIVEN(SPLIT_LINES) && GIVEN(SHARD), "--split-lines cannot go with --shard"},
        {GIVEN(SPLIT_BYTES) && GIVEN(SHARD), "--split-bytes cannot go with --shard"},
        {GIVEN(SPLIT_LINES) && GIVEN(SAMPLE), "--split-lines cannot go with --sample"},
        {GIVEN(SPLIT_BYTES) && GIVEN(SAMPLE), "--split-bytes cannot go with --sample"},
        {GIVEN(SPLIT_LINES) && GIVEN(SINGLE_FRAME), "--split-lines cannot go with --single-frame"},
        {GIVEN(SPLIT_BYTES) && GIVEN(SINGLE_FRAME), "--split-bytes cannot go with --single-frame"},
        {GIVEN(SINGLE_FRAME) && GIVEN(RESUME), "--single-frame cannot go with --resume"},
        {GIVEN(SINGLE_FRAME) && GIVEN(SHARD), "--single-frame cannot go with --shard"},
        {GIVEN(RESUME) && GIVEN(FORCE), "--resume cannot go with -f (--force)"},
    };
    for (size_t i = 0; i < LENGTH_OF(rules); i++)
        if (rules[i].is_broken)
            return fail_usage(error, "%s", rules[i].message);
    return true;
}

/* The program's option for it. Only these two calls refuse any options. */
static const char *call_name(enum call call) {
    return call == CALL_RANK ? "rank" : "merge";
}

bool options_check_call(const struct options *options, enum call call, struct error *error) {
    for (size_t id = 0; id < OPTION_COUNT; id++)
        if (options->value[id].is_given && option_table[id].refused_by & call)
            return fail_usage(error, "--%s cannot go with --%s", call_name(call),
                              option_table[id].name);
    return true;
}

bool options_check_for_text(const struct options *options, struct error *error) {
    for (size_t id = 0; id < OPTION_COUNT; id++)
        if (options->value[id].is_given && option_table[id].needs_zstd)
            return fail_usage(error, "--%s needs zstd output: use -o NAME.zst, or --format=zstd",
                              option_table[id].name);
    return true;
}

void options_for_call(struct options *out, const struct options *options, enum call call) {
    for (size_t id = 0; id < OPTION_COUNT; id++) {
        if (options->value[id].is_given && option_table[id].calls & call)
            out->value[id] = options->value[id];
        else
            out->value[id] = (struct value){.number = option_table[id].default_number};
    }
}
