#include "preflight/space.h"

#include "encode/libzstd.h"
#include "preflight/estimate.h"

#include <inttypes.h>

enum { BEST_POSSIBLE_RATIO = 1 << 15 }; /* a block is at least 4 bytes, for 128 KiB */

enum { BLOCK_BYTES = 4096 }; /* of a disk; each part of a split may waste nearly one */

/* What a job, or the same with fewer words, would take. */
struct weight {
    struct big text_bytes;
    bool is_estimated; /* if not, the text fits, or nothing could make it fit */
    struct big file_bytes;
};

static bool is_within(const struct big *bytes, uint64_t times, uint64_t over, uint64_t free_bytes) {
    struct big scaled;
    big_scale(&scaled, bytes, times, over);
    return big_clamp(&scaled) <= free_bytes;
}

static bool weigh(const struct job *job, const struct preflight *preflight, uint64_t free_bytes,
                  struct weight *weight) {
    text_bytes_up_to(preflight->sizes, last_row(job), &weight->text_bytes);
    weight->file_bytes = weight->text_bytes;
    weight->is_estimated = job->output.form != FORM_TEXT &&
                           !is_within(&weight->text_bytes, 1, 1, free_bytes) &&
                           is_within(&weight->text_bytes, 1, BEST_POSSIBLE_RATIO, free_bytes);
    return !weight->is_estimated || estimate_file_bytes(job, preflight, &weight->file_bytes);
}

/* ---- Finding a --max-word-length that fits, or for a pool a --take */

struct adviser {
    const struct job *job;
    uint64_t free_bytes;
    const struct preflight *whole; /* of all the lines, whatever the job selects */
    unsigned length;               /* that fits; 0 if none was found */
    struct weight weight;          /* at the last length that was tried */
};

static bool selects_all(const struct job *job) {
    const struct selection_rules *rules = &job->selection;
    return big_is_zero(&rules->range.first) && !rules->range.bounded && !rules->limits_bytes &&
           !job_needs_total(job);
}

/* The sizes by length serve for any limit, but a selection moves as words are left out. */
static bool weigh_shorter(struct adviser *adviser, unsigned length) {
    struct job shorter = *adviser->job;
    if (shorter.pool)
        shorter.lines.take_max = length;
    else
        shorter.input.max_units = length;
    shorter.selection.seed_was_drawn = false;
    if (selects_all(&shorter))
        return weigh(&shorter, adviser->whole, adviser->free_bytes, &adviser->weight);
    struct preflight preflight;
    preflight_init(&preflight, &shorter, adviser->whole->caller);
    const bool weighed = preflight_measure(&preflight) &&
                         weigh(&shorter, &preflight, adviser->free_bytes, &adviser->weight);
    preflight_free(&preflight);
    return weighed;
}

static double guess_bytes(const struct adviser *adviser, unsigned length) {
    const struct job *job = adviser->job;
    struct big size;
    if (job->output.form == FORM_TEXT)
        text_bytes_up_to(adviser->whole->sizes, length, &size);
    else
        guess_bits_up_to(job, adviser->whole->sizes, length, &size);
    return big_to_double(&size) / (job->output.form == FORM_TEXT ? 1 : 8) /
           (double)job->selection.shards;
}

/* The largest limit under `too_long` that leaves out a word, and whose guess is within `bytes`. */
static unsigned longest_within(const struct adviser *adviser, unsigned too_long, double bytes) {
    unsigned length = 1;
    while (length < too_long && guess_bytes(adviser, length) <= bytes)
        length++;
    while (length > 1 && !adviser->whole->sizes->row[length].words)
        length--;
    return length - 1;
}

/* The guess was last corrected by a job that was too large, so one that only just fits may have
 * been passed over. */
static bool try_one_longer(struct adviser *adviser, unsigned too_long) {
    const double correction =
        big_to_double(&adviser->weight.file_bytes) / guess_bytes(adviser, adviser->length);
    const unsigned length =
        longest_within(adviser, too_long, 1.5 * (double)adviser->free_bytes / correction);
    if (length <= adviser->length)
        return true;
    if (!weigh_shorter(adviser, length))
        return false;
    if (is_within(&adviser->weight.file_bytes, 1, 1, adviser->free_bytes))
        adviser->length = length;
    return true;
}

/* Each trial takes a pass, so there are few. Each takes the longest limit whose guess is within
 * some multiple of the free space: a large one first, since the guess may be well too high. A trial
 * that fails corrects the guess, and the next multiple is smaller. */
static bool try_lengths(struct adviser *adviser) {
    static const double multiples[] = {4, 1.5, 0.95, 0.5};
    const bool guess_is_exact = adviser->job->output.form == FORM_TEXT && selects_all(adviser->job);
    unsigned too_long = adviser->whole->sizes->longest_word;
    double correction = 1;
    for (size_t i = 0; i < LENGTH_OF(multiples); i++) {
        const double room = (double)adviser->free_bytes * (guess_is_exact ? 1 : multiples[i]);
        const unsigned length = longest_within(adviser, too_long, room / correction);
        if (guess_bytes(adviser, length) == 0) /* no words are that short */
            return true;
        if (!weigh_shorter(adviser, length))
            return false;
        if (is_within(&adviser->weight.file_bytes, 1, 1, adviser->free_bytes)) {
            adviser->length = big_is_zero(&adviser->weight.text_bytes) ? 0 : length;
            return !i || !adviser->length || try_one_longer(adviser, too_long);
        }
        correction = big_to_double(&adviser->weight.file_bytes) / guess_bytes(adviser, length);
        too_long = length;
    }
    return true;
}

static bool find_advice(struct adviser *adviser, const struct preflight *preflight) {
    adviser->whole = preflight;
    if (selects_all(adviser->job))
        return try_lengths(adviser);
    struct job all = *adviser->job;
    all.selection = (struct selection_rules){.shard = 1, .shards = 1};
    all.split = (struct split_rules){0};
    struct preflight whole;
    preflight_init(&whole, &all, preflight->caller);
    adviser->whole = &whole;
    const bool done = preflight_measure(&whole) && try_lengths(adviser);
    adviser->whole = NULL;
    preflight_free(&whole);
    return done;
}

/* ---- Saying so */

/* One word if it makes a quarter of the text, and otherwise the length that makes the most. */
static void blame(const struct sizes *sizes, struct error *error) {
    char size[SIZE_TEXT_BYTES], where[PATH_MAX];
    struct big quarter;
    big_scale(&quarter, &sizes->text_bytes, 1, 4);
    if (big_compare(&sizes->heaviest_bytes, &quarter) >= 0) {
        error_append(error, " Most to blame is %s, of length %u, which makes %s.",
                     origin_text(sizes->heaviest, where, sizeof where), sizes->heaviest_units,
                     big_size_text(&sizes->heaviest_bytes, size));
        return;
    }
    unsigned most = 1;
    for (unsigned length = 2; length <= sizes->longest_word; length++)
        if (big_compare(row_text_bytes(&sizes->row[length]), row_text_bytes(&sizes->row[most])) > 0)
            most = length;
    error_append(error, " The words of length %u make the most: %" PRIu64 " of them, and %s.", most,
                 sizes->row[most].words, big_size_text(row_text_bytes(&sizes->row[most]), size));
}

static bool refuse(const struct preflight *preflight, const char *name, const struct weight *weight,
                   const struct adviser *adviser) {
    struct error *error = &preflight->caller->error;
    char size[SIZE_TEXT_BYTES];
    fail(error, PERMGEN_FAILED, "%s: will not fit: %s of text", name,
         big_size_text(&weight->text_bytes, size));
    if (weight->is_estimated)
        error_append(error, " (about %s as zstd)", big_size_text(&weight->file_bytes, size));
    error_append(error, ", and %s free%s.", size_text_of(adviser->free_bytes, size),
                 preflight->split.parts ? " after a block for each part" : "");
    const struct job *job = preflight->job;
    if (!job->pool)
        blame(preflight->sizes, error);
    if (adviser->length && job->pool && adviser->length == job->lines.take_min)
        error_append(error, " It would fit with --take=%u.", adviser->length);
    else if (adviser->length && job->pool)
        error_append(error, " It would fit with --take=%u-%u.", job->lines.take_min,
                     adviser->length);
    else if (adviser->length)
        error_append(error, " It would fit with --max-word-length=%u.", adviser->length);
    else
        error_append(error, " Try --limit, --take or --%s.",
                     job_is_split(job) ? "limit-bytes" : "shard");
    error_append(error, " See also --dry-run and --no-space-check");
    return false;
}

bool check_space(const struct preflight *preflight, const char *name, uint64_t free_bytes) {
    const struct job *job = preflight->job;
    if (!job->file.check_space || free_bytes == UINT64_MAX)
        return true;
    free_bytes -= MIN(free_bytes, preflight->split.parts * BLOCK_BYTES);
    struct weight weight;
    if (!weigh(job, preflight, free_bytes, &weight))
        return false;
    if (is_within(&weight.file_bytes, 1, 1, free_bytes))
        return true;

    /* An estimate may be half again too high, and far more at the levels that it does not try. */
    const bool may_fit = job->output.level > DEFAULT_LEVEL
                             ? is_within(&weight.file_bytes, 1, 4, free_bytes)
                             : is_within(&weight.file_bytes, 2, 3, free_bytes);
    if (weight.is_estimated && may_fit) {
        char size[SIZE_TEXT_BYTES], room[SIZE_TEXT_BYTES];
        caller_note(preflight->caller, false,
                    "%s: may not fit: about %s as zstd, and %s free; starting all the same", name,
                    big_size_text(&weight.file_bytes, size), size_text_of(free_bytes, room));
        return true;
    }
    struct adviser adviser = {.job = job, .free_bytes = free_bytes};
    return find_advice(&adviser, preflight) && refuse(preflight, name, &weight, &adviser);
}
