#include "encode/trial.h"

/* A trial of libzstd takes this part of a chunk, within these sizes. A chunk too small for one
 * takes little time either way. */
enum { TRIAL_PARTS = 16, TRIAL_MIN_BYTES = 16 << 10, TRIAL_MAX_BYTES = 128 << 10 };

static bool try_libzstd(const struct trial *trial, size_t text_bytes, size_t *size,
                        struct error *error) {
    if (!*size)
        *size = trial->compress_start(trial->self, trial->chunk, text_bytes, error);
    return *size != 0;
}

/* libzstd does worse at the start of a chunk than it will later, so the direct frame has to win by
 * a margin: a wide one on a very short trial, or else a narrow one on the text that follows. */
static enum direct_status compare_with_libzstd(void *self, uint64_t direct_bytes,
                                               struct error *error) {
    struct trial *trial = self;
    const uint64_t text_bytes = trial->chunk->text_bytes;
    const size_t size = MIN(text_bytes / TRIAL_PARTS, (size_t)TRIAL_MAX_BYTES);
    if (text_bytes < 2 * (size_t)TRIAL_MIN_BYTES)
        return DIRECT_GAVE_UP;
    if (!try_libzstd(trial, TRIAL_MIN_BYTES, &trial->of_short_start, error))
        return DIRECT_FAILED;
    uint64_t searched = scale_to_chunk(trial->chunk, trial->of_short_start, TRIAL_MIN_BYTES);
    /* The fewer bits a line takes, the more repeats may lie further on. So the wide margin is a
     * byte for each line, kept between half and twice the direct size. The benchmark's sweep sets
     * these: wider ones waste work, and narrower ones bytes. */
    const uint64_t lines = trial->chunk->lines;
    const uint64_t wide_margin = MIN(MAX(lines, direct_bytes / 2), 2 * direct_bytes),
                   narrow_margin = direct_bytes / (direct_bytes < lines ? 3 : 30);
    if (searched < direct_bytes + wide_margin && size >= 2 * (size_t)TRIAL_MIN_BYTES) {
        if (!try_libzstd(trial, size, &trial->of_long_start, error))
            return DIRECT_FAILED;
        searched = (trial->of_long_start - MIN(trial->of_long_start, trial->of_short_start)) *
                   text_bytes / (size - TRIAL_MIN_BYTES);
    }
    return searched < direct_bytes + narrow_margin ? DIRECT_GAVE_UP : DIRECT_OK;
}

struct rival trial_rival(struct trial *trial) {
    return (struct rival){compare_with_libzstd, trial};
}
