#include "job/options.h"

#include "core/bounds.h"
#include "encode/libzstd.h"
#include "input/decoder.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>
#include <strings.h>

void options_init(struct options *options) {
    *options = (struct options){
        .input.max_units = UINT64_MAX,
        .memory = 512 * MIB,
        .chunk_size = CHUNK_MAX_BYTES,
    };
}

void options_free(struct options *options) {
    free(options->separator);
    free(options->encoding);
    free(options->join);
    free(options->starts_with);
}

/* ---- Values */

/* One option being set. */
struct setting {
    struct options *options;
    const struct option *option;
    const char *value;
    struct error *error;
};

struct option {
    const char *name;
    bool (*set)(const struct setting *setting); /* NULL for a switch */
    size_t field;
    uint64_t least, most;
};

static void *field_of(const struct setting *setting) {
    return (char *)setting->options + setting->option->field;
}

static bool refuse(const struct setting *setting, const char *wanted) {
    return fail_usage(setting->error, "--%s: '%.200s' is not %s", setting->option->name,
                      setting->value, wanted);
}

/* Reads the count in the first `length` bytes of the text. */
static bool parse_part(struct big *count, const char *text, size_t length) {
    char part[BIG_TEXT_BYTES];
    if (length >= sizeof part)
        return false;
    memcpy(part, text, length);
    part[length] = '\0';
    return big_parse(count, part);
}

static bool parse_count(const struct setting *setting, struct big *count) {
    return big_parse(count, setting->value) || refuse(setting, "a count, such as 500 or 2e9");
}

static bool set_bounded(const struct setting *setting, const struct big *count) {
    const struct option *option = setting->option;
    const uint64_t value = big_clamp(count);
    if (value >= option->least && value <= option->most) {
        *(uint64_t *)field_of(setting) = value;
        return true;
    }
    const bool low = value < option->least;
    return fail_usage(setting->error, "--%s: '%.200s' is too %s: the %s is %" PRIu64, option->name,
                      setting->value, low ? "small" : "large", low ? "least" : "most",
                      low ? option->least : option->most);
}

static bool set_number(const struct setting *setting) {
    struct big count;
    return parse_count(setting, &count) && set_bounded(setting, &count);
}

static bool set_size(const struct setting *setting) {
    static const char suffixes[] = "KMGT";
    const size_t length = strspn(setting->value, "0123456789e");
    const char *suffix = setting->value + length;
    const char *power = *suffix ? strchr(suffixes, toupper((unsigned char)*suffix)) : NULL;
    const char *rest = power ? suffix + 1 : suffix;
    struct big size;
    if (!parse_part(&size, setting->value, length) ||
        (*rest && !(power && (strcmp(rest, "iB") == 0 || strcmp(rest, "B") == 0))))
        return refuse(setting, "a size, such as 64K, 8M or 2G");
    if (power)
        big_scale(&size, &size, (uint64_t)1 << 10 * (power - suffixes + 1), 1);
    return set_bounded(setting, &size);
}

static bool set_text(const struct setting *setting) {
    const size_t length = strlen(setting->value);
    if (length < setting->option->least)
        return fail_usage(setting->error, "--%s: must not be empty", setting->option->name);
    if (length > setting->option->most)
        return fail_usage(setting->error, "--%s: must be at most %" PRIu64 " bytes",
                          setting->option->name, setting->option->most);
    if (strpbrk(setting->value, "\n\r"))
        return fail_usage(setting->error, "--%s: must not hold a line end", setting->option->name);
    char **text = field_of(setting), *copy = strdup(setting->value);
    if (!copy)
        return fail_memory(setting->error);
    free(*text);
    *text = copy;
    return true;
}

static bool set_encoding(const struct setting *setting) {
    return encoding_is_known(setting->value) ? set_text(setting)
                                             : refuse(setting, "an encoding that iconv -l lists");
}

static bool set_skip(const struct setting *setting) {
    return parse_count(setting, &setting->options->range.first) &&
           (setting->options->has_skip = true);
}

static bool set_limit(const struct setting *setting) {
    return parse_count(setting, &setting->options->range.lines) &&
           (setting->options->range.bounded = true);
}

static bool set_sample(const struct setting *setting) {
    return parse_count(setting, &setting->options->sample) && (setting->options->has_sample = true);
}

static bool set_seed(const struct setting *setting) {
    struct big seed;
    if (!big_parse(&seed, setting->value) || seed.size > 1)
        return refuse(setting, "a number from 0 to 18446744073709551615");
    setting->options->seed = big_clamp(&seed);
    setting->options->has_seed = true;
    return true;
}

static bool set_take(const struct setting *setting) {
    const size_t length = strcspn(setting->value, "-");
    const char *rest = setting->value + length;
    struct big least, most;
    bool valid = parse_part(&least, setting->value, length) && !big_is_zero(&least);
    if (valid && *rest && rest[1])
        valid = big_parse(&most, rest + 1) && big_compare(&least, &most) <= 0;
    else if (valid)
        big_set(&most, *rest ? UINT64_MAX : big_clamp(&least));
    if (!valid)
        return refuse(setting, "K, K-M or K-, with 1 <= K <= M");
    setting->options->take_min = (unsigned)MIN(big_clamp(&least), WORD_MAX_UNITS + 1);
    setting->options->take_max = (unsigned)MIN(big_clamp(&most), WORD_MAX_UNITS + 1);
    return true;
}

static bool set_shard(const struct setting *setting) {
    const size_t length = strcspn(setting->value, "/");
    struct big index, parts;
    if (!setting->value[length] || !parse_part(&index, setting->value, length) ||
        !big_parse(&parts, setting->value + length + 1) || big_is_zero(&index) ||
        big_compare(&index, &parts) > 0 || parts.size > 1)
        return refuse(setting, "I/N, with 1 <= I <= N < 2^64 (shards count from 1)");
    setting->options->shard = big_clamp(&index);
    setting->options->shards = big_clamp(&parts);
    return true;
}

static bool set_format(const struct setting *setting) {
    const bool is_text = strcmp(setting->value, "text") == 0;
    if (!is_text && strcmp(setting->value, "zstd") != 0)
        return refuse(setting, "text or zstd");
    setting->options->format = is_text ? FORMAT_TEXT : FORMAT_ZSTD;
    return true;
}

static bool set_backend(const struct setting *setting) {
    static const char *const names[] = {"auto", "cpu", "cuda"};
    for (enum backend backend = 0; backend < LENGTH_OF(names); backend++) {
        if (strcmp(setting->value, names[backend]) == 0) {
            setting->options->backend = backend;
            return true;
        }
    }
    return refuse(setting, "auto, cpu or cuda");
}

#define FIELD(name) .field = offsetof(struct options, name)

static const struct option known_options[] = {
    {"bytes", FIELD(input.bytes)},
    {"tokens", FIELD(input.tokens)},
    {"separator", set_text, FIELD(separator), 1, WORD_MAX_BYTES},
    {"encoding", set_encoding, FIELD(encoding), 1, 200},
    {"verbatim", FIELD(input.verbatim)},
    {"min-word-length", set_number, FIELD(input.min_units), 0, UINT64_MAX},
    {"max-word-length", set_number, FIELD(input.max_units), 0, UINT64_MAX},
    {"skip-anagrams", FIELD(input.skip_anagrams)},
    {"skip-bad-lines", FIELD(input.skip_bad_lines)},
    {"take", .set = set_take},
    {"join", set_text, FIELD(join), 0, JOIN_MAX_BYTES},
    {"keep-duplicates", FIELD(input.keep_duplicates)},
    {"starts-with", set_text, FIELD(starts_with), 0, UINT64_MAX},
    {"skip", .set = set_skip},
    {"limit", .set = set_limit},
    {"shard", .set = set_shard},
    {"sample", .set = set_sample},
    {"seed", .set = set_seed},
    {"format", .set = set_format},
    {"level", set_number, FIELD(level), 1, MAX_LEVEL},
    {"no-check", FIELD(no_check)},
    {"single-frame", FIELD(single_frame)},
    {"resume", FIELD(resume)},
    {"force", FIELD(force)},
    {"no-space-check", FIELD(no_space_check)},
    {"backend", .set = set_backend},
    {"threads", set_number, FIELD(threads), 0, UINT64_MAX},
    {"memory", set_size, FIELD(memory), 1, UINT64_MAX},
    {"chunk-size", set_size, FIELD(chunk_size), 1, CHUNK_MAX_BYTES},
    {"max-blocks", set_number, FIELD(max_blocks), 1, UINT64_MAX},
};

bool options_set(struct options *options, const char *name, const char *value,
                 struct error *error) {
    for (size_t i = 0; i < LENGTH_OF(known_options); i++) {
        const struct setting setting = {options, &known_options[i], value, error};
        if (strcmp(name, setting.option->name) != 0)
            continue;
        if (!value != !setting.option->set)
            return fail_usage(error, "--%s: %s", name, value ? "takes no value" : "needs a value");
        if (value)
            return setting.option->set(&setting);
        *(bool *)field_of(&setting) = true;
        return true;
    }
    return fail_usage(error, "unknown option '%.200s'", name);
}

bool options_set_range(struct options *options, const char *first, const char *end,
                       struct error *error) {
    struct range range = {.bounded = end != NULL};
    if (!big_parse(&range.first, first) || (end && !big_parse(&range.lines, end)))
        return fail_usage(error, "a position must be a count, such as 500 or 2e9");
    if (end && big_compare(&range.lines, &range.first) < 0)
        return fail_usage(error, "the range ends before it starts");
    big_subtract(&range.lines, &range.lines, &range.first);
    options->range = range;
    options->has_skip = end || !big_is_zero(&range.first);
    return true;
}

/* ---- Combinations */

struct rule {
    bool is_broken;
    const char *message;
};

static bool check_rules(const struct rule *rules, size_t count, struct error *error) {
    for (size_t i = 0; i < count; i++)
        if (rules[i].is_broken)
            return fail_usage(error, "%s", rules[i].message);
    return true;
}

bool options_check(const struct options *o, struct error *error) {
    const struct rule rules[] = {
        {o->encoding && o->input.bytes, "--encoding cannot go with --bytes"},
        {o->input.min_units > o->input.max_units, "--min-word-length is above --max-word-length"},
        {o->starts_with && o->input.keep_duplicates,
         "--starts-with cannot go with --keep-duplicates"},
        {o->has_sample && o->shards, "--sample cannot go with --shard"},
        {o->has_sample && o->resume, "--sample cannot go with --resume"},
        {o->has_seed && !o->has_sample, "--seed needs --sample"},
        {o->single_frame && o->resume, "--single-frame cannot go with --resume"},
        {o->single_frame && o->shards, "--single-frame cannot go with --shard"},
        {o->resume && o->force, "--resume cannot go with -f (--force)"},
    };
    return check_rules(rules, LENGTH_OF(rules), error);
}

bool options_check_for_text(const struct options *o, struct error *error) {
#define NEEDS_ZSTD " needs zstd output: use -o NAME.zst, or --format=zstd"
    const struct rule rules[] = {
        {o->level != 0, "--level" NEEDS_ZSTD},
        {o->no_check, "--no-check" NEEDS_ZSTD},
        {o->single_frame, "--single-frame" NEEDS_ZSTD},
        {o->resume, "--resume" NEEDS_ZSTD},
    };
    return check_rules(rules, LENGTH_OF(rules), error);
}

bool options_format(const struct options *options, const char *path, enum format *format,
                    struct error *error) {
    static const char *const foreign[] = {".gz",  ".tgz", ".bz2", ".xz",  ".lzma", ".lz",  ".lz4",
                                          ".lzo", ".br",  ".z",   ".zip", ".7z",   ".rar", ".sz"};
    const char *ending = path ? strrchr(path, '.') : NULL;
    *format = options->format ? options->format : FORMAT_TEXT;
    if (options->format || !ending)
        return true;
    if (strcasecmp(ending, ".zst") == 0 || strcasecmp(ending, ".zstd") == 0)
        *format = FORMAT_ZSTD;
    for (size_t i = 0; i < LENGTH_OF(foreign); i++)
        if (strcasecmp(ending, foreign[i]) == 0)
            return fail_usage(error,
                              "--output: permgen cannot write %s files; end the name in .zst, or "
                              "say what you want with --format",
                              ending);
    return true;
}
