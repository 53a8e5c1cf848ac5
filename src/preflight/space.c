#include "preflight/space.h"

#include "encode/libzstd.h"
#include "preflight/estimate.h"

enum { BEST_POSSIBLE_RATIO = 1 << 15 }; /* a block is at least 4 bytes, for 128 KiB */

static bool is_within(const struct big *bytes, uint64_t times, uint64_t over, uint64_t free_bytes) {
    struct big scaled;
    big_scale(&scaled, bytes, times, over);
    return big_clamp(&scaled) <= free_bytes;
}

/* Sets `fits`, and `estimate` if it takes one to tell. An estimate gets the benefit of the doubt:
 * a quarter off, or three quarters at the levels that it does not try. */
static bool weigh(const struct preflight *preflight, uint64_t free_bytes, struct big *estimate,
                  bool *fits) {
    const struct output_rules *output = &preflight->job->output;
    const struct big *text_bytes = &preflight->sizes->text_bytes;
    *fits = is_within(text_bytes, 1, 1, free_bytes);
    if (*fits || output->form == FORM_TEXT ||
        !is_within(text_bytes, 1, BEST_POSSIBLE_RATIO, free_bytes))
        return true;
    if (!estimate_file_bytes(preflight, estimate))
        return false;
    *fits = is_within(estimate, output->level > DEFAULT_LEVEL ? 1 : 3, 4, free_bytes);
    return true;
}

/* Weighs the job that --max-word-length=`length` would make, with the same seed. */
static bool weigh_shorter(const struct preflight *original, unsigned length, uint64_t free_bytes,
                          bool *fits, bool *has_lines) {
    struct job shorter = *original->job;
    shorter.input.max_units = length;
    shorter.selection.seed_was_drawn = false;
    struct preflight preflight;
    struct big estimate;
    preflight_init(&preflight, &shorter, original->caller);
    const bool done =
        preflight_measure(&preflight) && weigh(&preflight, free_bytes, &estimate, fits);
    *has_lines = done && !big_is_zero(&preflight.sizes->lines);
    preflight_free(&preflight);
    return done;
}

/* Sets `length` to 0 if no limit leaves any lines and makes them fit. */
static bool find_longest_fit(const struct preflight *preflight, uint64_t free_bytes,
                             unsigned *length) {
    *length = 0;
    for (unsigned fitting = 0, too_long = preflight->sizes->longest_word; fitting + 1 < too_long;) {
        const unsigned middle = (fitting + too_long) / 2;
        bool fits, has_lines;
        if (!weigh_shorter(preflight, middle, free_bytes, &fits, &has_lines))
            return false;
        *(fits ? &fitting : &too_long) = middle;
        if (fits && has_lines)
            *length = middle;
    }
    return true;
}

static bool refuse(const struct preflight *preflight, const char *name, uint64_t free_bytes,
                   const struct big *estimate, unsigned fitting_length) {
    const struct sizes *sizes = preflight->sizes;
    struct error *error = &preflight->caller->error;
    char size[SIZE_TEXT_BYTES], where[PATH_MAX];
    struct big room;
    big_set(&room, free_bytes);
    fail(error, PERMGEN_FAILED, "%s: will not fit: %s of text", name,
         big_size_text(&sizes->text_bytes, size));
    if (!big_is_zero(estimate))
        error_append(error, " (about %s as zstd)", big_size_text(estimate, size));
    error_append(error, ", and %s free.", big_size_text(&room, size));
    error_append(error, " Most to blame is %s, of length %u, which makes %s.",
                 origin_text(sizes->heaviest, where, sizeof where), sizes->heaviest_units,
                 big_size_text(&sizes->heaviest_bytes, size));
    if (fitting_length)
        error_append(error, " The largest that fits is --max-word-length=%u.", fitting_length);
    else
        error_append(error, " No --max-word-length fits; try --limit, --take or --shard.");
    error_append(error, " See also --dry-run and --no-space-check");
    return false;
}

bool check_space(const struct preflight *preflight, const char *name, uint64_t free_bytes) {
    struct big estimate = {0};
    bool fits;
    unsigned length;
    if (!weigh(preflight, free_bytes, &estimate, &fits))
        return false;
    return fits || (find_longest_fit(preflight, free_bytes, &length) &&
                    refuse(preflight, name, free_bytes, &estimate, length));
}
