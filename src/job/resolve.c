#include "job/resolve.h"

#include "core/hash.h"
#include "input/units.h"
#include "job/demands.h"
#include "job/option_text.h"
#include "job/values.h"
#include "zstd/libzstd.h"

#include <stdio.h>
#include <stdlib.h>
#include <strings.h>
#include <sys/random.h>

/* The result borrows the value's text, and points into `storage`. An affix is checked as text, but
 * is written just as it was given. The value's `number` is set to its hash, for the identity. */
static bool resolve_affixes(const struct job *job, enum option_id option, struct value *value,
                            struct affix_storage *storage, struct affixes *affixes,
                            struct error *error) {
    const struct bytes one_empty_affix = bytes_of("\n"); /* which is the same as none */
    struct bytes rest = value->is_given ? bytes_of(value->text) : one_empty_affix;
    value->number = bytes_equal(rest, one_empty_affix) ? 0 : XXH64(rest.data, rest.size, 0);
    if (!buffer_append(&storage->text, rest.data, rest.size))
        return fail_memory(error);
    rest.data = storage->text.data;
    for (affixes->count = 0; rest.size; affixes->count++) {
        const struct bytes text = bytes_take_item(&rest);
        if (text.size && !argument_check(&job->input, option_table[option].name, text, error))
            return false;
        const struct affix affix = {
            {text.data, text.size + (option == OPTION_SUFFIX)}, /* a newline ends each item */
            job->lines.limits_length ? (unsigned)text_length(text, job->input.bytes) : 0};
        if (!buffer_append(&storage->list, &affix, sizeof affix))
            return fail_memory(error);
    }
    affixes->each = (const struct affix *)storage->list.data;
    return true;
}

/* ---- The job, a group of rules at a time */

struct resolver {
    struct job *job;
    struct request request;
    struct error *error;
    /* The options that bear on the call. A value that is worked out here, such as the default join,
     * is written back, because the identity is spelled from these. */
    struct options options;
    char default_joins[JOIN_MAX_BYTES + 2];
};

static size_t counting_bytes(const struct resolver *resolver) {
    return resolver->options.value[OPTION_MEMORY].number / COUNTING_MEMORY_PARTS;
}

static enum order_rule order_of(const struct value *value) {
    return value[OPTION_IN_ORDER].is_given    ? IN_ORDER
           : value[OPTION_MAX_SWAPS].is_given ? BY_SWAPS
                                              : ANY_ORDER;
}

static bool has_one_of(const struct request *request) {
    for (size_t i = 0; i < request->list_count; i++)
        if (request->lists[i].is_one_of)
            return true;
    return false;
}

/* Options that another implies, so that giving them too changes nothing. */
static void resolve_implied(struct resolver *resolver) {
    struct value *value = resolver->options.value, *swaps = &value[OPTION_MAX_SWAPS];
    value[OPTION_POOL].is_given |= has_one_of(&resolver->request);
    if (order_of(value) != ANY_ORDER)
        value[OPTION_KEEP_ORDER].is_given = value[OPTION_KEEP_DUPLICATES].is_given = true;
    if (swaps->is_given)
        swaps->number = MIN(swaps->number, WORD_MAX_UNITS);
}

static bool resolve_input(struct resolver *resolver) {
    const struct value *value = resolver->options.value;
    const struct value *separator = &value[OPTION_SEPARATOR], *encoding = &value[OPTION_ENCODING];
    const struct value *comment = &value[OPTION_COMMENT];
    struct job *job = resolver->job;
    job->input = (struct input_rules){
        .bytes = value[OPTION_BYTES].is_given,
        .tokens = value[OPTION_TOKENS].is_given || separator->is_given,
        .verbatim = value[OPTION_VERBATIM].is_given,
        .pool = value[OPTION_POOL].is_given,
        .has_one_of = has_one_of(&resolver->request),
        .cases = value[OPTION_CASES].is_given,
        .window_bytes = value[OPTION_MEMORY].number,
        .pool_bytes = value[OPTION_MEMORY].number - counting_bytes(resolver),
        .min_units = value[OPTION_MIN_WORD_LENGTH].number,
        .max_units = value[OPTION_MAX_WORD_LENGTH].number,
        .keep_duplicates = value[OPTION_KEEP_DUPLICATES].is_given,
        .keep_order = value[OPTION_KEEP_ORDER].is_given,
        .skip_anagrams = value[OPTION_SKIP_ANAGRAMS].is_given,
        .skip_bad_lines = value[OPTION_SKIP_BAD_LINES].is_given,
    };
    if (encoding->is_given) {
        snprintf(job->encoding, sizeof job->encoding, "%s", encoding->text);
        job->input.encoding = job->encoding;
    }
    if (separator->is_given)
        snprintf(job->separator, sizeof job->separator, "%s", separator->text);
    if (!argument_check(&job->input, "separator", bytes_of(job->separator), resolver->error))
        return false;
    if (comment->is_given &&
        !argument_normalise(&job->input, "comment", comment->text, job->comments, resolver->error))
        return false;
    job->input.separator = bytes_of(job->separator);
    job->input.comments = bytes_of(job->comments);
    job->pool = job->input.pool ? calloc(1, sizeof *job->pool) : NULL;
    return job->pool || !job->input.pool || fail_memory(resolver->error);
}

static const char *default_join(const struct job *job) {
    if (job->pool)
        return "";
    return *job->separator ? job->separator : job->input.tokens ? " " : "";
}

static bool resolve_joins(struct resolver *resolver) {
    struct value *joins = &resolver->options.value[OPTION_JOIN];
    struct job *job = resolver->job;
    if (!joins->is_given) {
        if (strlen(default_join(job)) > JOIN_MAX_BYTES)
            return fail_usage(resolver->error,
                              "--separator: over 256 bytes, so --join must be given");
        memcpy(stpcpy(resolver->default_joins, default_join(job)), "\n", 2);
        *joins = (struct value){.is_given = true, .text = resolver->default_joins};
    }
    return resolve_affixes(job, OPTION_JOIN, joins, &job->joins, &job->lines.joins,
                           resolver->error);
}

/* The longest join that the text holds, of those that were asked for. */
static bool find_join(const struct job *job, const char *text, char *found) {
    *found = '\0';
    for (unsigned i = 0; i < job->lines.joins.count; i++) {
        const struct bytes join = job->lines.joins.each[i].text;
        if (join.size > strlen(found) && !bytes_equal(join, bytes_of(default_join(job))) &&
            memmem(text, strlen(text), join.data, join.size))
            *put_bytes((uint8_t *)found, join) = '\0';
    }
    return *found;
}

/* --starts-with is split as a word is and, if it holds a join that was asked for, at that too. */
static bool resolve_start(struct resolver *resolver) {
    struct value *value = &resolver->options.value[OPTION_STARTS_WITH];
    struct job *job = resolver->job;
    struct error *error = resolver->error;
    unsigned *starts = &job->lines.starts;
    if (!value->is_given)
        return true;
    char join[JOIN_MAX_BYTES + 1];
    const bool holds_join = find_join(job, value->text, join);
    if (argument_split(&job->input, "starts-with", bytes_of(value->text), job->start, error))
        ++*starts;
    else if (holds_join && error->status == PERMGEN_BAD_USAGE)
        error_clear(error); /* it may be too long only with its joins */
    else
        return false;
    if (holds_join && !argument_split_at(&job->input, "starts-with", value->text, join,
                                         &job->start[(*starts)++], error))
        return false;
    for (const struct phrase *start = job->start; start < job->start + *starts; start++)
        for (unsigned i = 0; i < start->units; i++) /* the hash for the identity */
            value->number = XXH64(start->unit[i].data, start->unit[i].size, value->number);
    return true;
}

static bool resolve_lines(struct resolver *resolver) {
    struct value *value = resolver->options.value;
    struct job *job = resolver->job;
    struct line_rules *lines = &job->lines;
    *lines = (struct line_rules){
        .take_min = (unsigned)value[OPTION_TAKE].number,
        .take_max = (unsigned)value[OPTION_TAKE].second_number,
        .start = job->start,
        .repeat = value[OPTION_REPEAT].is_given,
        .order = order_of(value),
        .max_swaps = order_of(value) == BY_SWAPS ? (unsigned)value[OPTION_MAX_SWAPS].number : 0,
        .may_have_equivalents =
            !job->input.bytes && (rules_keep_units_whole(&job->input) || job->input.verbatim),
        .length_is_bytes = job->input.bytes,
        .min_length = (int64_t)MIN(value[OPTION_MIN_LENGTH].number, LENGTH_UNLIMITED),
        .max_length = (int64_t)MIN(value[OPTION_MAX_LENGTH].number, LENGTH_UNLIMITED),
        .counting_bytes = counting_bytes(resolver),
        .graph_bytes = MIN(value[OPTION_MEMORY].number / GRAPH_MEMORY_PARTS, 1024 * MIB),
    };
    lines->limits_length = lines->min_length || lines->max_length < LENGTH_UNLIMITED;
    return resolve_joins(resolver) && resolve_start(resolver) &&
           resolve_affixes(job, OPTION_PREFIX, &value[OPTION_PREFIX], &job->prefixes,
                           &lines->prefixes, resolver->error) &&
           resolve_affixes(job, OPTION_SUFFIX, &value[OPTION_SUFFIX], &job->suffixes,
                           &lines->suffixes, resolver->error) &&
           resolve_demands(job, &resolver->options, resolver->error);
}

/* A list's blank lines are passed over, but a word that was asked for by itself is a mistake. */
static bool resolve_lists(const struct resolver *resolver) {
    struct job *job = resolver->job;
    job->lists = resolver->request.lists;
    job->list_count = resolver->request.list_count;
    for (size_t i = 0; i < job->list_count; i++) {
        const struct list *list = &job->lists[i];
        if (list->type == LIST_WORD && !job->input.verbatim &&
            !trim_blanks((struct bytes){list->contents.data, list->contents.size}).size)
            return fail_usage(
                resolver->error,
                "--word: has only blanks; write $HEX[20] for a space, or see --verbatim");
    }
    return true;
}

static bool resolve_selection(struct resolver *resolver) {
    struct value *value = resolver->options.value, *seed = &value[OPTION_SEED];
    const struct value *shard = &value[OPTION_SHARD], *sample = &value[OPTION_SAMPLE];
    const struct value *shuffle = &value[OPTION_SHUFFLE], *most_bytes = &value[OPTION_LIMIT_BYTES];
    const bool draws_seed = (sample->is_given || shuffle->is_given) && !seed->is_given &&
                            option_table[OPTION_SEED].calls & resolver->request.call;
    if (draws_seed && getentropy(&seed->number, sizeof seed->number) != 0)
        return fail_errno(resolver->error, "cannot draw a seed (give one with --seed)");
    resolver->job->selection = (struct selection_rules){
        .range = {value[OPTION_SKIP].count, value[OPTION_LIMIT].count,
                  .bounded = value[OPTION_LIMIT].is_given},
        .limits_bytes = most_bytes->is_given,
        .most_bytes = most_bytes->count,
        .is_shuffled = shuffle->is_given,
        .is_sharded = shard->is_given,
        .shard = shard->is_given ? shard->number : 1,
        .shards = shard->is_given ? shard->second_number : 1,
        .is_sampled = sample->is_given,
        .sample_lines = sample->count,
        .seed = seed->number,
        .seed_was_drawn = draws_seed,
    };
    resolver->job->split =
        (struct split_rules){value[OPTION_SPLIT_LINES].number, value[OPTION_SPLIT_BYTES].number};
    return true;
}

static bool format_by_name(const char *path, bool *is_zstd, struct error *error) {
    static const char *const foreign[] = {".gz",  ".tgz", ".bz2", ".xz",  ".lzma", ".lz",  ".lz4",
                                          ".lzo", ".br",  ".z",   ".zip", ".7z",   ".rar", ".sz"};
    const char *ending = strrchr(path, '.');
    *is_zstd = ending && (strcasecmp(ending, ".zst") == 0 || strcasecmp(ending, ".zstd") == 0);
    for (size_t i = 0; ending && i < LENGTH_OF(foreign); i++)
        if (strcasecmp(ending, foreign[i]) == 0)
            return fail_usage(error,
                              "--output: permgen cannot write %s files; end the name in .zst, or "
                              "say what you want with --format",
                              ending);
    return true;
}

static bool choose_form(const struct resolver *resolver, enum output_form *form) {
    const struct value *value = resolver->options.value, *format = &value[OPTION_FORMAT];
    const struct request *request = &resolver->request;
    bool is_zstd = request->call == CALL_MEASURE; /* a dry run with no name estimates for zstd */
    if (format->is_given)
        is_zstd = format->number == FORMAT_ZSTD;
    else if (request->output_path &&
             !format_by_name(request->output_path, &is_zstd, resolver->error))
        return false;

    if (request->call == CALL_MERGE) {
        *form = FORM_FRAMES;
        return is_zstd || !format->is_given ||
               fail_usage(resolver->error, "--merge cannot go with --format=text");
    }
    if (request->call == CALL_DECOMPRESS && is_zstd)
        return fail_usage(resolver->error, "--decompress writes text, %s",
                          format->is_given ? "so it cannot go with --format=zstd"
                                           : "so the output's name must not end in .zst or .zstd");
    *form = !is_zstd                              ? FORM_TEXT
            : value[OPTION_SINGLE_FRAME].is_given ? FORM_SINGLE_FRAME
                                                  : FORM_FRAMES;
    return is_zstd || request->call != CALL_WRITE ||
           options_check_for_text(&resolver->options, resolver->error);
}

static bool resolve_output(const struct resolver *resolver) {
    const struct value *value = resolver->options.value, *level = &value[OPTION_LEVEL];
    enum output_form form;
    if (!choose_form(resolver, &form))
        return false;
    resolver->job->output = (struct output_rules){
        .form = form,
        .allows_direct = form == FORM_FRAMES && !level->is_given,
        .has_checksums = !value[OPTION_NO_CHECK].is_given,
        .level = level->is_given                  ? (int)level->number
                 : value[OPTION_SHUFFLE].is_given ? SHUFFLE_LEVEL
                                                  : DEFAULT_LEVEL,
        .chunk_size = value[OPTION_CHUNK_SIZE].number,
    };
    resolver->job->file = (struct file_rules){
        .resume = value[OPTION_RESUME].is_given,
        .replace = value[OPTION_FORCE].is_given,
        .check_space = !value[OPTION_NO_SPACE_CHECK].is_given,
    };
    return true;
}

static void resolve_resources(const struct resolver *resolver) {
    static const enum gpu_policy policies[] = {
        [BACKEND_AUTO] = GPU_IF_IT_PAYS, [BACKEND_CPU] = GPU_NEVER, [BACKEND_CUDA] = GPU_REQUIRED};
    const struct value *value = resolver->options.value;
    resolver->job->resources = (struct resources){
        .gpu_policy = policies[value[OPTION_BACKEND].number],
        .max_blocks = value[OPTION_MAX_BLOCKS].number,
        .threads = value[OPTION_THREADS].number,
        .memory = value[OPTION_MEMORY].number,
    };
}

/* The hash of the words covers how --bytes splits them. It has two more effects: lengths are
 * counted in bytes, and a named token matches no equivalent. A pool that lacks the token is an
 * error. */
static bool bytes_bear_on_lines(const struct job *job) {
    const bool names_tokens =
        job->input.tokens && !job->pool && (job->lines.demands || job->start->units);
    return job->lines.limits_length || names_tokens;
}

static void resolve_identity(const struct resolver *resolver) {
    struct identity *identity = &resolver->job->identity;
    for (size_t id = 0; id < JOB_OPTIONS; id++) {
        const struct option *option = &option_table[id];
        if ((option->recorded != IN_JOB && option->recorded != IN_ENCODING) ||
            (id == OPTION_BYTES && !bytes_bear_on_lines(resolver->job)))
            continue;
        char spelled[BIG_TEXT_BYTES], by_default[BIG_TEXT_BYTES];
        option->type->spell(&(struct value){.number = option->default_number}, by_default,
                            sizeof by_default);
        option->type->spell(&resolver->options.value[id], spelled, sizeof spelled);
        if (strcmp(spelled, by_default) != 0)
            settings_add(option->recorded == IN_JOB ? identity->job : identity->encoding,
                         option->name, spelled);
    }
    /* Versions come last, so that the first difference is an option if any is. */
    settings_add(identity->encoding, "unicode-version", units_unicode_version());
}

static bool resolve(struct resolver *resolver, const struct options *given) {
    const enum call call = resolver->request.call;
    options_for_call(&resolver->options, given, call);
    if (call & CALLS_THAT_READ) {
        resolve_implied(resolver);
        if (!options_check_pairs(given, has_one_of(&resolver->request), resolver->error) ||
            !resolve_input(resolver) || !resolve_lists(resolver) || !resolve_lines(resolver))
            return false;
    }
    if ((call == CALL_RANK && !options_check_for_rank(given, resolver->error)) ||
        !resolve_selection(resolver) || !resolve_output(resolver))
        return false;
    resolver->job->verifies_quickly = resolver->options.value[OPTION_QUICK].is_given;
    resolve_resources(resolver);
    resolve_identity(resolver);
    return true;
}

struct job *job_resolve(const struct options *options, struct request request,
                        struct error *error) {
    struct job *job = calloc(1, sizeof *job);
    struct resolver *resolver = malloc(sizeof *resolver); /* too large for a caller's stack */
    if (resolver) {
        resolver->job = job;
        resolver->request = request;
        resolver->error = error;
    }
    const bool resolved = job && resolver ? resolve(resolver, options) : fail_memory(error);
    free(resolver);
    if (resolved)
        return job;
    job_free(job);
    return NULL;
}

static void affix_storage_free(struct affix_storage *storage) {
    buffer_free(&storage->text);
    buffer_free(&storage->list);
}

void job_free(struct job *job) {
    if (!job)
        return;
    if (job->pool)
        pool_free(&job->pool->pool);
    free(job->pool);
    affix_storage_free(&job->prefixes);
    affix_storage_free(&job->suffixes);
    affix_storage_free(&job->joins);
    buffer_free(&job->demands);
    buffer_free(&job->demanded_text);
    free(job);
}
