/* A resolved job: all that one call is to do, with the options checked, the defaults filled in and
 * the seed drawn. It is made once for each call (resolve.h), and never changes. */
#ifndef JOB_JOB_H
#define JOB_JOB_H

#include "format/trailer.h"
#include "input/reader.h"
#include "plan/split.h"
#include "tree/line_rules.h"

/* ---- A pool is read once in a call, however many passes go over it. */

/* All zeros until the first pass. */
struct kept_pool {
    bool is_read;
    struct word word; /* with no kinds, if the input had no lines */
    struct pool pool;
    struct input_report report;
    struct words_hash hash;
};

/* Which positions are wanted, before the total is known. */
struct selection_rules {
    struct range range; /* from --skip and --limit */
    bool limits_bytes;
    struct big most_bytes;
    bool is_shuffled;
    bool is_sharded;
    uint64_t shard, shards; /* 1 and 1 for a whole job */
    bool is_sampled;
    struct big sample_lines;
    uint64_t seed;
    bool seed_was_drawn; /* the user has to be told it */
};

enum output_form {
    FORM_TEXT,
    FORM_FRAMES,       /* a zstd frame for each chunk, then the ending: see format/ending.h */
    FORM_SINGLE_FRAME, /* text, which the sink puts through one libzstd stream */
};

/* What becomes of the lines. */
struct output_rules {
    enum output_form form;
    bool allows_direct; /* frames are encoded directly, wherever that wins */
    bool has_checksums;
    int level;         /* for whatever goes to libzstd */
    size_t chunk_size; /* the most text in a chunk */
};

/* What may be done to the output file. */
struct file_rules {
    bool resume;
    bool replace; /* --force */
    bool check_space;
};

enum gpu_policy {
    GPU_NEVER,
    GPU_IF_IT_PAYS, /* for a large job's checksums or shuffle; if it fails, the CPU goes on */
    GPU_REQUIRED,   /* for all that it can do; if it fails, so does the call */
};

struct resources {
    enum gpu_policy gpu_policy;
    uint64_t max_blocks; /* in one launch of a kernel */
    uint64_t threads;    /* 0: one for each usable core */
    size_t memory;
};

struct affix_storage {
    struct buffer text, list;
};

struct job {
    struct list *lists; /* borrowed; a list keeps its own state as it is read */
    size_t list_count;
    struct kept_pool *pool; /* NULL without --pool; like a list, it changes as it is read */
    struct input_rules input;
    struct line_rules lines;
    struct selection_rules selection;
    struct split_rules split;
    struct output_rules output;
    struct file_rules file;
    struct resources resources;
    bool verifies_quickly;    /* by hashes alone, with no decoding */
    struct identity identity; /* but for the hash of the words, which needs a pass over them */

    /* What the rules point into. */
    char encoding[ENCODING_NAME_MAX_BYTES + 1];
    char separator[WORD_MAX_BYTES + 1];
    char comments[3 * COMMENTS_MAX_BYTES + 1]; /* NFC can make a text three times as long */
    struct phrase start[2];
    struct affix_storage prefixes, suffixes, joins;
    struct buffer demands, demanded_text;
};

/* Accepts NULL. */
void job_free(struct job *job);

static inline bool job_is_split(const struct job *job) {
    return job->split.lines || job->split.bytes;
}

/* Whether the selection depends on the total, so that the input has to be counted first. */
static inline bool job_needs_total(const struct job *job) {
    const struct selection_rules *rules = &job->selection;
    return rules->is_sharded || rules->is_sampled || rules->is_shuffled || job_is_split(job);
}

/* Whether its lines may be more than the plain arrangements of a short word. */
static inline bool job_may_have_rules(const struct job *job) {
    return job->pool || job->lines.repeat || rules_filter(&job->lines);
}

#endif
