/* Refuses a job that cannot fit the disk, and says what would. */
#include "run/estimate.h"
#include "zstd/libzstd.h"

#include <inttypes.h>
#include <math.h>

enum {
    DISK_BLOCK_BYTES = 4096,       /* each part of a split may waste nearly one */
    BEST_POSSIBLE_RATIO = 1 << 15, /* a block of zstd is at least 4 bytes, for 128 KiB */
};

/* What a job, or the same with fewer words, would take. */
struct weight {
    struct big text_bytes;
    bool is_estimated; /* if not, the text fits, or nothing could make it fit */
    struct big file_bytes;
};

/* Whether `bytes` * `times` / `over` would fit. */
static bool is_within(const struct big *bytes, uint64_t times, uint64_t over, uint64_t free_bytes) {
    struct big scaled;
    big_scale(&scaled, bytes, times, over);
    return big_clamp(&scaled) <= free_bytes;
}

/* `job` is the preflight's, or that with a lower limit on length. */
static bool weigh(const struct job *job, const struct preflight *preflight, uint64_t free_bytes,
                  struct weight *weight) {
    text_bytes_up_to(preflight->sizes, last_row(job), &weight->text_bytes);
    weight->file_bytes = weight->text_bytes;
    weight->is_estimated = job->output.form != FORM_TEXT &&
                           !is_within(&weight->text_bytes, 1, 1, free_bytes) &&
                           is_within(&weight->text_bytes, 1, BEST_POSSIBLE_RATIO, free_bytes);
    return !weight->is_estimated || estimate_file_bytes(job, preflight, &weight->file_bytes);
}

static bool selects_all(const struct job *job) {
    const struct selection_rules *rules = &job->selection;
    return big_is_zero(&rules->range.first) && !rules->range.bounded && !rules->limits_bytes &&
           !rules->is_sharded && !rules->is_sampled && !rules->is_shuffled;
}

/* Sets `length` to a --max-word-length that fits, or for a pool a --take. It is 0 if none does, or
 * if the job selects lines, since leaving out words would change which. Weighing zstd takes a pass,
 * so the rough guess says which lengths are worth that, and each failure corrects the guess. */
static bool find_fitting_length(const struct preflight *preflight, uint64_t free_bytes,
                                unsigned *length) {
    const struct sizes *sizes = preflight->sizes;
    struct job shorter = *preflight->job;
    double most_bits = shorter.output.form == FORM_TEXT ? INFINITY : 8.0 * (double)free_bytes;
    double doubt = 4; /* the guess may be so many times too high */
    for (*length = selects_all(&shorter) ? sizes->longest_word : 0; *length && --*length;) {
        struct big guess;
        struct weight weight;
        guess_bits_up_to(&shorter, sizes, *length, &guess);
        if (!sizes->row[*length].words || big_to_double(&guess) > doubt * most_bits)
            continue;
        if (shorter.pool)
            shorter.lines.take_max = *length;
        else
            shorter.input.max_units = *length;
        if (!weigh(&shorter, preflight, free_bytes, &weight))
            return false;
        if (is_within(&weight.file_bytes, 1, 1, free_bytes))
            break;
        doubt = MAX(doubt / 2, 1);
        if (weight.is_estimated)
            most_bits =
                big_to_double(&guess) * (double)free_bytes / big_to_double(&weight.file_bytes);
    }
    return true;
}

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
                   uint64_t free_bytes, unsigned fitting_length) {
    struct error *error = &preflight->caller->error;
    char size[SIZE_TEXT_BYTES];
    fail(error, PERMGEN_FAILED, "%s: will not fit: %s of text", name,
         big_size_text(&weight->text_bytes, size));
    if (weight->is_estimated)
        error_append(error, " (about %s as zstd)", big_size_text(&weight->file_bytes, size));
    error_append(error, ", and %s free%s.", size_text_of(free_bytes, size),
                 preflight->split.parts ? " after a block for each part" : "");
    const struct job *job = preflight->job;
    if (!job->pool)
        blame(preflight->sizes, error);
    if (fitting_length && job->pool && fitting_length == job->lines.take_min)
        error_append(error, " It would fit with --take=%u.", fitting_length);
    else if (fitting_length && job->pool)
        error_append(error, " It would fit with --take=%u-%u.", job->lines.take_min,
                     fitting_length);
    else if (fitting_length)
        error_append(error, " It would fit with --max-word-length=%u.", fitting_length);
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
    free_bytes -= MIN(free_bytes, preflight->split.parts * DISK_BLOCK_BYTES);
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
    unsigned length;
    return find_fitting_length(preflight, free_bytes, &length) &&
           refuse(preflight, name, &weight, free_bytes, length);
}
