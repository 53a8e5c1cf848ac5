/* The one table of options, which the library, the command line and --help all read; and a job's
 * values as given. Only the resolver reads those: everything else gets a resolved job (job.h). */
#ifndef JOB_OPTIONS_H
#define JOB_OPTIONS_H

#include "job/values.h"

/* A job's identity lists its options in this order. Files rely on that, so move none. */
enum option_id {
    OPTION_BYTES,
    OPTION_TOKENS,
    OPTION_SEPARATOR,
    OPTION_ENCODING,
    OPTION_VERBATIM,
    OPTION_MIN_WORD_LENGTH,
    OPTION_MAX_WORD_LENGTH,
    OPTION_SKIP_ANAGRAMS,
    OPTION_SKIP_BAD_LINES,
    OPTION_COMMENT,
    OPTION_TAKE,
    OPTION_JOIN,
    OPTION_KEEP_DUPLICATES,
    OPTION_STARTS_WITH,
    OPTION_POOL,
    OPTION_REPEAT,
    OPTION_KEEP_ORDER,
    OPTION_PREFIX,
    OPTION_SUFFIX,
    OPTION_REQUIRE,
    OPTION_PLACE,
    OPTION_MIN_LENGTH,
    OPTION_MAX_LENGTH,
    OPTION_SKIP,
    OPTION_LIMIT,
    OPTION_SHARD,
    OPTION_SAMPLE,
    OPTION_SEED,
    OPTION_SHUFFLE,
    OPTION_LIMIT_BYTES,
    OPTION_SPLIT_LINES,
    OPTION_SPLIT_BYTES,
    OPTION_FORMAT,
    OPTION_LEVEL,
    OPTION_NO_CHECK,
    OPTION_SINGLE_FRAME,
    OPTION_RESUME,
    OPTION_FORCE,
    OPTION_NO_SPACE_CHECK,
    OPTION_QUICK,
    OPTION_BACKEND,
    OPTION_THREADS,
    OPTION_MEMORY,
    OPTION_CHUNK_SIZE,
    OPTION_MAX_BLOCKS,
    OPTION_IN_ORDER,
    OPTION_ANYWHERE,
    OPTION_MAX_SWAPS,
    OPTION_CASES,
    JOB_OPTIONS,

    /* The rest are the program's own, and permgen_set() does not know them. */
    OPTION_WORD = JOB_OPTIONS,
    OPTION_ONE_OF,
    OPTION_OUTPUT,
    OPTION_MOUNT,
    OPTION_COUNT,
    OPTION_KEYSPACE,
    OPTION_DRY_RUN,
    OPTION_RANK,
    OPTION_DECOMPRESS,
    OPTION_VERIFY,
    OPTION_MERGE,
    OPTION_JSON,
    OPTION_PROGRESS,
    OPTION_NO_PROGRESS,
    OPTION_QUIET,
    OPTION_VERBOSE,
    OPTION_HELP,
    OPTION_VERSION,
    ALL_OPTIONS,
};

/* The public calls that do work, as bits. */
enum call {
    CALL_COUNT = 1 << 0,
    CALL_RANK = 1 << 1,
    CALL_MEASURE = 1 << 2,
    CALL_ITERATE = 1 << 3,
    CALL_WRITE = 1 << 4,
    CALL_VERIFY = 1 << 5,
    CALL_MERGE = 1 << 6,
    CALL_DECOMPRESS = 1 << 7,

    CALLS_THAT_PLAN = CALL_MEASURE | CALL_ITERATE | CALL_WRITE,
    CALLS_THAT_SELECT = CALLS_THAT_PLAN | CALL_COUNT,
    CALLS_THAT_READ = CALLS_THAT_SELECT | CALL_RANK,
    CALLS_THAT_SLICE = CALLS_THAT_SELECT | CALL_DECOMPRESS,
    CALLS_THAT_WRITE = CALL_WRITE | CALL_MERGE | CALL_DECOMPRESS,
    CALLS_THAT_DECODE = CALL_VERIFY | CALL_DECOMPRESS,
};

/* Where a file records an option, so that --resume and --merge can tell two jobs apart. */
enum recorded {
    NOT_RECORDED, /* it changes no byte of a file that has a trailer */
    IN_WORDS,     /* it acts on the words alone, so their hash covers it */
    IN_JOB,       /* it changes the text */
    IN_ENCODING,  /* it changes the bytes, and not the text */
    IN_SHARD,     /* in the trailer's own fields */
};

/* The sections of --help, in order. The last two go with any action of the program. */
enum topic {
    ON_UNITS,
    ON_LINES,
    ON_ORDER,
    ON_SELECTION,
    ON_OUTPUT,
    ON_ACTIONS,
    ON_LISTS,
    ON_RESOURCES,
    ON_MESSAGES,
    TOPICS,
};

/* NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): ordered for the table to read well */
struct option {
    const char *name;
    const char *value_name; /* for --help; NULL for a switch */
    const char *help;       /* up to 37 characters */
    enum topic topic;
    const struct value_type *type; /* NULL for the program's own */
    unsigned calls;                /* that it bears on; the others do not see it */
    enum recorded recorded;
    uint64_t least, most; /* of a number or a size, or of a text's bytes */
    uint64_t default_number;
    char letter;
    bool is_common; /* -h lists it */
    bool needs_zstd;
    bool is_action; /* it chooses the program's call, which is its `calls` */
};

extern const struct option option_table[ALL_OPTIONS];

/* All zeros has none given. */
struct options {
    struct value value[JOB_OPTIONS];
};

void options_free(struct options *options);

/* On failure, nothing changes. */
bool options_set(struct options *options, const char *name, const char *text, struct error *error);
bool options_add_join(struct options *options, const char *text, struct error *error);
bool options_unset(struct options *options, const char *name, struct error *error);
bool options_set_range(struct options *options, const char *first, const char *end,
                       struct error *error);

/* Refuses options that cannot go together, given whether a list is a --one-of. */
bool options_check_pairs(const struct options *options, bool has_one_of, struct error *error);

/* Refuses options that select lines, since a rank is a position in the whole job. */
bool options_check_for_rank(const struct options *options, struct error *error);

/* Refuses options that need zstd. */
bool options_check_for_text(const struct options *options, struct error *error);

/* Copies the options that bear on the call, and fills in default numbers. Texts are borrowed. */
void options_for_call(struct options *out, const struct options *options, enum call call);

#endif
