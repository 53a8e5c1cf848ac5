/* The table of options, and their values as given. Only the resolver reads those: everything else
 * gets a resolved job (job.h). */
#ifndef JOB_OPTIONS_H
#define JOB_OPTIONS_H

#include "job/values.h"

/* In the order in which a job's identity lists them, which files rely on. */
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
    OPTION_COUNT,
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

/* Where a file records an option, so that --resume and --merge can tell two jobs apart.
 * None of these is 0, so that a test can see a row that leaves it out. */
enum recorded {
    NOT_RECORDED = 1, /* it changes no byte of a file that has a trailer */
    IN_WORDS,         /* it acts on the words alone, so their hash covers it */
    IN_JOB,           /* it changes the text */
    IN_ENCODING,      /* it changes the bytes, and not the text */
    IN_SHARD,         /* in the trailer's own fields */
};

struct option {
    const char *name;
    const struct value_type *type;
    unsigned calls; /* that it bears on; the others do not see it */
    enum recorded recorded;
    uint64_t least, most; /* of a number or a size, or of a text's bytes */
    uint64_t default_number;
    unsigned refused_by; /* calls for which it is a usage error */
    bool needs_zstd;
};

extern const struct option option_table[OPTION_COUNT];

/* All zeros has none given. */
struct options {
    struct value value[OPTION_COUNT];
};

void options_free(struct options *options);

/* On failure, nothing changes. */
bool options_set(struct options *options, const char *name, const char *text, struct error *error);
bool options_unset(struct options *options, const char *name, struct error *error);
bool options_set_range(struct options *options, const char *first, const char *end,
                       struct error *error);

/* Refuses options that cannot go together. */
bool options_check_pairs(const struct options *options, struct error *error);

/* Refuses options that the call cannot take. */
bool options_check_call(const struct options *options, enum call call, struct error *error);

/* Refuses options that need zstd. */
bool options_check_for_text(const struct options *options, struct error *error);

/* Copies the options that bear on the call, and fills in default numbers. Texts are borrowed. */
void options_for_call(struct options *out, const struct options *options, enum call call);

#endif
