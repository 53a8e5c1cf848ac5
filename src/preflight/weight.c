#include "preflight/weight.h"

#include "preflight/estimate.h"

enum { BEST_POSSIBLE_RATIO = 1 << 15 }; /* a block is at least 4 bytes, for 128 KiB */

bool weigh(const struct job *job, const struct preflight *preflight, uint64_t free_bytes,
           struct weight *weight) {
    text_bytes_up_to(preflight->sizes, last_row(job), &weight->text_bytes);
    weight->file_bytes = weight->text_bytes;
    weight->is_estimated = job->output.form != FORM_TEXT &&
                           !is_within(&weight->text_bytes, 1, 1, free_bytes) &&
                           is_within(&weight->text_bytes, 1, BEST_POSSIBLE_RATIO, free_bytes);
    return !weight->is_estimated || estimate_file_bytes(job, preflight, &weight->file_bytes);
}

/* ---- Finding a length that fits */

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

/* A job that selects only some lines is measured again, since leaving out words changes which. */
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

bool find_fitting_length(const struct preflight *preflight, uint64_t free_bytes, unsigned *length) {
    struct adviser adviser = {.job = preflight->job, .free_bytes = free_bytes};
    const bool done = find_advice(&adviser, preflight);
    *length = adviser.length;
    return done;
}
