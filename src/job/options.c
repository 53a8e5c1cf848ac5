#include "job/options.h"

#include "core/bounds.h"
#include "zstd/libzstd.h"

#include <stdlib.h>

#define BETWEEN(low, high) .least = (low), .most = (high)
#define AT_LEAST(low) BETWEEN(low, UINT64_MAX)

/* A row leaves out its last fields if they are zero. */
#pragma GCC diagnostic ignored "-Wmissing-field-initializers"

/* clang-format off */
const struct option option_table[ALL_OPTIONS] = {
    [OPTION_BYTES] = {"bytes", NULL, "move bytes, not characters",
        ON_LISTS, &switch_type, CALLS_THAT_READ, IN_JOB},
    [OPTION_TOKENS] = {"tokens", NULL, "move words (with --pool: spellings)",
        ON_UNITS, &switch_type, CALLS_THAT_READ, IN_WORDS, .is_common = true},
    [OPTION_SEPARATOR] = {"separator", "SEP", "split tokens at SEP, not at blanks",
        ON_LISTS, &text_type, CALLS_THAT_READ, IN_WORDS, BETWEEN(1, WORD_MAX_BYTES)},
    [OPTION_ENCODING] = {"encoding", "NAME", "convert the lists from NAME",
        ON_LISTS, &encoding_type, CALLS_THAT_READ, IN_WORDS, BETWEEN(1, ENCODING_NAME_MAX_BYTES)},
    [OPTION_VERBATIM] = {"verbatim", NULL, "no trimming, NFC or $HEX[...]",
        ON_LISTS, &switch_type, CALLS_THAT_READ, IN_WORDS},
    [OPTION_MIN_WORD_LENGTH] = {"min-word-length", "N", "leave out words of fewer units",
        ON_LISTS, &number_type, CALLS_THAT_READ, IN_WORDS, AT_LEAST(0)},
    [OPTION_MAX_WORD_LENGTH] = {"max-word-length", "N", "leave out words of more units",
        ON_LISTS, &number_type, CALLS_THAT_READ, IN_WORDS, AT_LEAST(0),
        .default_number = UINT64_MAX},
    [OPTION_SKIP_ANAGRAMS] = {"skip-anagrams", NULL, "leave out anagrams of earlier words",
        ON_LISTS, &switch_type, CALLS_THAT_READ, IN_WORDS},
    [OPTION_SKIP_BAD_LINES] = {"skip-bad-lines", NULL, "leave out lines that would be refused",
        ON_LISTS, &switch_type, CALLS_THAT_READ, IN_WORDS},
    [OPTION_COMMENT] = {"comment", "TEXT", "pass over lines that start so",
        ON_LISTS, &texts_type, CALLS_THAT_READ, IN_WORDS, BETWEEN(1, COMMENTS_MAX_BYTES)},
    [OPTION_TAKE] = {"take", "K[-M]", "use K units of each word, or K to M",
        ON_UNITS, &take_type, CALLS_THAT_READ, IN_JOB, .letter = 'k', .is_common = true},
    [OPTION_JOIN] = {"join", "TEXT", "put TEXT between units; repeatable",
        ON_LINES, &join_set_type, CALLS_THAT_READ, IN_JOB, BETWEEN(0, JOIN_MAX_BYTES),
        .is_common = true},
    [OPTION_KEEP_DUPLICATES] = {"keep-duplicates", NULL, "tell equal units apart",
        ON_ORDER, &switch_type, CALLS_THAT_READ, IN_JOB},
    [OPTION_STARTS_WITH] = {"starts-with", "TEXT", "only the lines that start so",
        ON_ORDER, &phrase_type, CALLS_THAT_READ, IN_JOB, AT_LEAST(0)},
    [OPTION_POOL] = {"pool", NULL, "each line is a unit of one word",
        ON_UNITS, &switch_type, CALLS_THAT_READ, IN_JOB, .is_common = true},
    [OPTION_REPEAT] = {"repeat", NULL, "use a unit any number of times",
        ON_UNITS, &switch_type, CALLS_THAT_READ, IN_JOB, .is_common = true},
    [OPTION_KEEP_ORDER] = {"keep-order", NULL, "rank units as given, not sorted",
        ON_ORDER, &switch_type, CALLS_THAT_READ, IN_WORDS},
    [OPTION_PREFIX] = {"prefix", "TEXT", "put TEXT before each line; repeatable",
        ON_LINES, &text_set_type, CALLS_THAT_READ, IN_JOB, BETWEEN(0, AFFIX_MAX_BYTES)},
    [OPTION_SUFFIX] = {"suffix", "TEXT", "put TEXT after each line; repeatable",
        ON_LINES, &text_set_type, CALLS_THAT_READ, IN_JOB, BETWEEN(0, AFFIX_MAX_BYTES)},
    [OPTION_REQUIRE] = {"require", "UNIT", "only lines that hold UNIT; repeatable",
        ON_LINES, &text_list_type, CALLS_THAT_READ, IN_JOB, BETWEEN(1,
        3 * (uint64_t)WORD_MAX_BYTES), .is_common = true},
    [OPTION_PLACE] = {"place", "P:UNIT", "only UNIT in place P; -1 is the last",
        ON_LINES, &place_set_type, CALLS_THAT_READ, IN_JOB, BETWEEN(1,
        3 * (uint64_t)WORD_MAX_BYTES)},
    [OPTION_MIN_LENGTH] = {"min-length", "N", "only lines of N characters or more",
        ON_LINES, &number_type, CALLS_THAT_READ, IN_JOB, AT_LEAST(0)},
    [OPTION_MAX_LENGTH] = {"max-length", "N", "only lines of N characters or fewer",
        ON_LINES, &number_type, CALLS_THAT_READ, IN_JOB, AT_LEAST(0), .default_number = UINT64_MAX},
    [OPTION_SKIP] = {"skip", "N", "start at position N, from 0",
        ON_SELECTION, &position_type, CALLS_THAT_SLICE, IN_JOB, .letter = 's'},
    [OPTION_LIMIT] = {"limit", "N", "write at most N lines",
        ON_SELECTION, &count_type, CALLS_THAT_SLICE, IN_JOB, .letter = 'l', .is_common = true},
    [OPTION_SHARD] = {"shard", "I/N", "part I of N, from 1; needs {n} in -o",
        ON_SELECTION, &shard_type, CALLS_THAT_SELECT, IN_SHARD},
    [OPTION_SAMPLE] = {"sample", "N", "N random lines, in order",
        ON_SELECTION, &count_type, CALLS_THAT_SELECT, IN_JOB},
    [OPTION_SEED] = {"seed", "N", "repeat a sample or a shuffle",
        ON_SELECTION, &seed_type, CALLS_THAT_PLAN, IN_JOB},
    [OPTION_SHUFFLE] = {"shuffle", NULL, "all the lines, in a random order",
        ON_SELECTION, &switch_type, CALLS_THAT_SELECT, IN_JOB, .is_common = true},
    [OPTION_LIMIT_BYTES] = {"limit-bytes", "SIZE", "write as many lines as fit in SIZE",
        ON_SELECTION, &any_size_type, CALLS_THAT_SLICE, IN_JOB, AT_LEAST(0)},
    [OPTION_SPLIT_LINES] = {"split-lines", "N", "files of N lines; needs {n} in -o",
        ON_OUTPUT, &number_type, CALL_MEASURE | CALL_WRITE, IN_JOB, AT_LEAST(1)},
    [OPTION_SPLIT_BYTES] = {"split-bytes", "SIZE", "files of SIZE of text; needs {n} too",
        ON_OUTPUT, &size_type, CALL_MEASURE | CALL_WRITE, IN_JOB, AT_LEAST(1)},
    [OPTION_FORMAT] = {"format", "text|zstd", "whatever the name",
        ON_OUTPUT, &format_type, CALL_MEASURE | CALLS_THAT_WRITE, NOT_RECORDED},
    [OPTION_LEVEL] = {"level", "N", "compress with libzstd, at 1 to 22",
        ON_OUTPUT, &number_type, CALL_MEASURE | CALL_WRITE, IN_ENCODING, BETWEEN(1, MAX_LEVEL),
        .needs_zstd = true},
    [OPTION_NO_CHECK] = {"no-check", NULL, "leave out the text's checksums",
        ON_OUTPUT, &switch_type, CALL_WRITE, IN_ENCODING, .needs_zstd = true},
    [OPTION_SINGLE_FRAME] = {"single-frame", NULL, "for readers that stop after a frame",
        ON_OUTPUT, &switch_type, CALL_MEASURE | CALL_WRITE, NOT_RECORDED, .needs_zstd = true},
    [OPTION_RESUME] = {"resume", NULL, "continue an unfinished zstd file",
        ON_OUTPUT, &switch_type, CALL_WRITE, NOT_RECORDED, .needs_zstd = true},
    [OPTION_FORCE] = {"force", NULL, "replace an existing file",
        ON_OUTPUT, &switch_type, CALLS_THAT_WRITE, NOT_RECORDED, .letter = 'f'},
    [OPTION_NO_SPACE_CHECK] = {"no-space-check", NULL, "start even if it cannot fit",
        ON_OUTPUT, &switch_type, CALLS_THAT_WRITE, NOT_RECORDED},
    [OPTION_QUICK] = {"quick", NULL, "verify by hashes, with no decoding",
        ON_ACTIONS, &switch_type, CALL_VERIFY, NOT_RECORDED},
    [OPTION_BACKEND] = {"backend", "NAME", "auto (default), cpu or cuda",
        ON_RESOURCES, &backend_type, CALL_WRITE, NOT_RECORDED, .default_number = BACKEND_AUTO},
    [OPTION_THREADS] = {"threads", "N", "default: all usable cores",
        ON_RESOURCES, &number_type, CALL_WRITE | CALLS_THAT_DECODE, NOT_RECORDED, AT_LEAST(0),
        .letter = 'T'},
    [OPTION_MEMORY] = {"memory", "SIZE", "default: 512M",
        ON_RESOURCES, &size_type, CALLS_THAT_READ | CALLS_THAT_DECODE, NOT_RECORDED, AT_LEAST(1),
        .default_number = 512 * MIB},
    [OPTION_CHUNK_SIZE] = {"chunk-size", "SIZE", "the most text in a frame",
        ON_RESOURCES, &size_type, CALLS_THAT_PLAN, IN_ENCODING, BETWEEN(1, CHUNK_MAX_BYTES),
        .default_number = CHUNK_MAX_BYTES},
    [OPTION_MAX_BLOCKS] = {"max-blocks", "N", "the most blocks in a GPU launch",
        ON_RESOURCES, &number_type, CALL_ITERATE | CALL_WRITE, NOT_RECORDED, AT_LEAST(1),
        .default_number = UINT64_MAX},
    [OPTION_IN_ORDER] = {"in-order", NULL, "keep the units in the order given",
        ON_ORDER, &switch_type, CALLS_THAT_READ, IN_JOB, .is_common = true},
    [OPTION_ANYWHERE] = {"anywhere", "UNIT", "with --in-order: UNIT may go anywhere",
        ON_ORDER, &text_list_type, CALLS_THAT_READ, IN_JOB, BETWEEN(1,
        3 * (uint64_t)WORD_MAX_BYTES)},
    [OPTION_MAX_SWAPS] = {"max-swaps", "N", "the order given, within N swaps",
        ON_ORDER, &number_type, CALLS_THAT_READ, IN_JOB, AT_LEAST(0), .default_number = UINT64_MAX,
        .is_common = true},
    [OPTION_CASES] = {"cases", NULL, "add lower, Capital and UPPER forms",
        ON_UNITS, &switch_type, CALLS_THAT_READ, IN_WORDS, .is_common = true},

    [OPTION_WORD] = {"word", "WORD", "take WORD as a line; repeatable",
        ON_UNITS, .calls = CALLS_THAT_READ, .letter = 'w', .is_common = true},
    [OPTION_ONE_OF] = {"one-of", "FILE", "a unit that is any line of FILE",
        ON_UNITS, .calls = CALLS_THAT_READ, .is_common = true},
    [OPTION_OUTPUT] = {"output", "FILE", "zstd if FILE ends in .zst",
        ON_OUTPUT, .calls = CALLS_THAT_WRITE, .letter = 'o', .is_common = true},
    [OPTION_MOUNT] = {"mount", "PATH", "show the text as a file, made as read",
        ON_OUTPUT, .calls = CALL_ITERATE, .is_action = true},
    [OPTION_COUNT] = {"count", NULL, "print the number of lines",
        ON_ACTIONS, .calls = CALL_COUNT, .is_action = true},
    [OPTION_KEYSPACE] = {"keyspace", NULL, "the same, by hashcat's name",
        ON_ACTIONS, .calls = CALL_COUNT, .is_action = true},
    [OPTION_DRY_RUN] = {"dry-run", NULL, "print sizes by word length",
        ON_ACTIONS, .calls = CALL_MEASURE, .is_action = true, .letter = 'n', .is_common = true},
    [OPTION_RANK] = {"rank", "LINE", "print the position of LINE",
        ON_ACTIONS, .calls = CALL_RANK, .is_action = true},
    [OPTION_DECOMPRESS] = {"decompress", NULL, "write the text of FILEs, or a slice",
        ON_ACTIONS, .calls = CALL_DECOMPRESS, .is_action = true, .letter = 'd'},
    [OPTION_VERIFY] = {"verify", NULL, "check FILEs that permgen wrote",
        ON_ACTIONS, .calls = CALL_VERIFY, .is_action = true},
    [OPTION_MERGE] = {"merge", NULL, "join the shard FILEs into -o FILE",
        ON_ACTIONS, .calls = CALL_MERGE, .is_action = true},
    [OPTION_JSON] = {"json", NULL, "answer -n or --verify in JSON",
        ON_ACTIONS, .calls = CALL_MEASURE | CALL_VERIFY},
    [OPTION_PROGRESS] = {"progress", NULL, "show progress, even with no terminal",
        ON_MESSAGES},
    [OPTION_NO_PROGRESS] = {"no-progress", NULL, "show none",
        ON_MESSAGES},
    [OPTION_QUIET] = {"quiet", NULL, "print only errors and vital notes",
        ON_MESSAGES, .letter = 'q'},
    [OPTION_VERBOSE] = {"verbose", NULL, "print details of the run",
        ON_MESSAGES, .letter = 'v'},
    [OPTION_HELP] = {"help", NULL, "list all options; -h, the common ones",
        ON_MESSAGES, .letter = 'h'},
    [OPTION_VERSION] = {"version", NULL, "print the version",
        ON_MESSAGES, .letter = 'V'},
};
/* clang-format on */

void options_free(struct options *options) {
    for (size_t id = 0; id < JOB_OPTIONS; id++)
        free(options->value[id].text);
}

static bool find_option(const char *name, size_t *id, struct error *error) {
    for (*id = 0; *id < JOB_OPTIONS; ++*id)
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

static bool parse_value(struct options *options, size_t id, const char *text,
                        const struct value *earlier, struct error *error) {
    const struct option *option = &option_table[id];
    if (!option->value_name != !text)
        return fail_usage(error, "--%s: %s", option->name,
                          text ? "takes no value" : "needs a value");

    const struct setting setting = {option->name,  text,         earlier,
                                    option->least, option->most, error};
    struct value value = {.is_given = true};
    if (!option->type->parse(&setting, &value))
        return false;
    free(options->value[id].text);
    options->value[id] = value;
    return true;
}

bool options_set(struct options *options, const char *name, const char *text, struct error *error) {
    static const struct value none;
    size_t id;
    return find_option(name, &id, error) &&
           parse_value(options, id, text, id == OPTION_JOIN ? &none : &options->value[id], error);
}

bool options_add_join(struct options *options, const char *text, struct error *error) {
    return parse_value(options, OPTION_JOIN, text, &options->value[OPTION_JOIN], error);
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

bool options_check_pairs(const struct options *options, bool has_one_of, struct error *error) {
    const struct value *value = options->value;
#define GIVEN(name) value[OPTION_##name].is_given
    const bool is_pool = GIVEN(POOL) || has_one_of;
    const bool keeps_duplicates = GIVEN(KEEP_DUPLICATES) && !GIVEN(IN_ORDER) && !GIVEN(MAX_SWAPS);
    const struct {
        bool is_broken;
        const char *message;
    } rules[] = {
        {GIVEN(ENCODING) && GIVEN(BYTES), "--encoding cannot go with --bytes"},
        {GIVEN(MAX_WORD_LENGTH) &&
             value[OPTION_MIN_WORD_LENGTH].number > value[OPTION_MAX_WORD_LENGTH].number,
         "--min-word-length is above --max-word-length"},
        {GIVEN(CASES) && GIVEN(BYTES), "--cases cannot go with --bytes"},
        {GIVEN(CASES) && !is_pool,
         "--cases needs --pool or --one-of; put each piece on a line of its own"},
        {GIVEN(IN_ORDER) && GIVEN(MAX_SWAPS), "--in-order cannot go with --max-swaps"},
        {GIVEN(IN_ORDER) && GIVEN(PLACE), "--in-order cannot go with --place; see --require"},
        {GIVEN(IN_ORDER) && GIVEN(STARTS_WITH), "--in-order cannot go with --starts-with"},
        {GIVEN(IN_ORDER) && GIVEN(SKIP_ANAGRAMS), "--in-order cannot go with --skip-anagrams"},
        {GIVEN(IN_ORDER) && GIVEN(REPEAT) && GIVEN(REQUIRE),
         "--in-order with --repeat cannot go with --require"},
        {GIVEN(IN_ORDER) && GIVEN(REPEAT) && GIVEN(ANYWHERE),
         "--in-order with --repeat cannot go with --anywhere"},
        {GIVEN(MAX_SWAPS) && GIVEN(PLACE), "--max-swaps cannot go with --place"},
        {GIVEN(MAX_SWAPS) && GIVEN(STARTS_WITH), "--max-swaps cannot go with --starts-with"},
        {GIVEN(MAX_SWAPS) && GIVEN(SKIP_ANAGRAMS), "--max-swaps cannot go with --skip-anagrams"},
        {GIVEN(MAX_SWAPS) && GIVEN(TAKE),
         "--max-swaps cannot go with -k (--take), since it uses all the units"},
        {GIVEN(MAX_SWAPS) && GIVEN(REPEAT), "--max-swaps cannot go with --repeat"},
        {GIVEN(MAX_SWAPS) && GIVEN(REQUIRE),
         "--max-swaps cannot go with --require, since it uses all the units"},
        {GIVEN(MAX_SWAPS) && GIVEN(ANYWHERE), "--max-swaps cannot go with --anywhere"},
        {GIVEN(ANYWHERE) && !GIVEN(IN_ORDER),
         "--anywhere needs --in-order; without that, every unit may stand anywhere"},
        {has_one_of && GIVEN(STARTS_WITH),
         "--starts-with cannot go with --one-of; use --place=1:UNIT, --place=2:UNIT and so on"},
        {has_one_of && GIVEN(SKIP_ANAGRAMS), "--skip-anagrams cannot go with --one-of"},
        {keeps_duplicates && (has_one_of || GIVEN(CASES)),
         "--keep-duplicates cannot go with spellings (--one-of or --cases)"},
        {GIVEN(STARTS_WITH) && GIVEN(KEEP_DUPLICATES),
         "--starts-with cannot go with --keep-duplicates"},
        {GIVEN(POOL) && GIVEN(STARTS_WITH),
         "--starts-with cannot go with --pool; use --place=1:UNIT, --place=2:UNIT and so on"},
        {GIVEN(POOL) && GIVEN(SKIP_ANAGRAMS), "--skip-anagrams cannot go with --pool"},
        {keeps_duplicates && GIVEN(POOL) && (GIVEN(TOKENS) || GIVEN(SEPARATOR)),
         "--keep-duplicates cannot go with spellings (--pool with --tokens or --separator)"},
        {keeps_duplicates && GIVEN(REPEAT), "--keep-duplicates cannot go with --repeat"},
        {keeps_duplicates && GIVEN(REQUIRE), "--keep-duplicates cannot go with --require"},
        {keeps_duplicates && GIVEN(PLACE), "--keep-duplicates cannot go with --place"},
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

bool options_check_for_rank(const struct options *options, struct error *error) {
    for (size_t id = 0; id < JOB_OPTIONS; id++)
        if (options->value[id].is_given && option_table[id].topic == ON_SELECTION)
            return fail_usage(error, "--rank cannot go with --%s", option_table[id].name);
    return true;
}

bool options_check_for_text(const struct options *options, struct error *error) {
    for (size_t id = 0; id < JOB_OPTIONS; id++)
        if (options->value[id].is_given && option_table[id].needs_zstd)
            return fail_usage(error, "--%s needs zstd output: use -o NAME.zst, or --format=zstd",
                              option_table[id].name);
    return true;
}

void options_for_call(struct options *out, const struct options *options, enum call call) {
    for (size_t id = 0; id < JOB_OPTIONS; id++) {
        if (options->value[id].is_given && option_table[id].calls & call)
            out->value[id] = options->value[id];
        else
            out->value[id] = (struct value){.number = option_table[id].default_number};
    }
}
