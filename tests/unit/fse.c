/* The quicker ways to take FSE steps, held to the plain one from every state. Decoders check that
 * one, in direct.c. */
#include "zstd/fse.h"
#include "core/bounds.h"
#include "support/tap.h"

static struct fse_distribution distribution;
static struct fse_encoder encoder;
static struct fse_double_encoder pairs;
static unsigned symbol[1 << FSE_MIN_LOG], symbols; /* those that occur */

/* A log of 0 is RLE mode. Counts range widely, so that some steps take no bits and some all. */
static void draw_tables(unsigned accuracy_log) {
    uint32_t counts[FSE_SYMBOLS] = {0};
    symbols = accuracy_log ? 1 + (unsigned)random_below(LENGTH_OF(symbol)) : 1;
    for (unsigned i = 0; i < symbols; i++) {
        symbol[i] = (unsigned)random_below(FSE_SYMBOLS);
        counts[symbol[i]] = 1U << random_below(16);
    }
    fse_normalise(&distribution, counts, accuracy_log);
    fse_build(&encoder, &distribution);
    fse_build_double(&pairs, &encoder, &distribution, symbol[random_below(symbols)]);
}

static bool same_bits(struct bit_writer a, struct bit_writer b) {
    return a.count == b.count && a.pending == b.pending;
}

static bool common_step_agrees(size_t state, unsigned first) {
    struct bit_writer plain = {0}, quick = {0};
    return fse_encode(&encoder, state, first, &plain) ==
               fse_encode_common(&encoder, state, first, &quick) &&
           same_bits(plain, quick);
}

static bool pair_agrees(size_t state, unsigned first) {
    struct bit_writer plain = {0}, quick = {0};
    const size_t middle = fse_encode(&encoder, state, first, &plain);
    const size_t end = fse_encode(&encoder, middle, pairs.second_symbol, &plain);
    const struct fse_known_step *second = fse_encode_double(&pairs, state, first, &quick);
    return second->state == middle && fse_encode_known(second, &quick) == end &&
           same_bits(plain, quick);
}

static bool always(bool (*agrees)(size_t state, unsigned first)) {
    static const unsigned logs[] = {0, FSE_MIN_LOG, 6, 7, 8, FSE_MAX_LOG};
    bool passed = true;
    for (unsigned round = 0; round < 300; round++) {
        draw_tables(logs[round % LENGTH_OF(logs)]);
        const size_t size = (size_t)1 << encoder.accuracy_log;
        for (size_t state = size; state < 2 * size; state++)
            for (unsigned i = 0; i < symbols; i++)
                passed &= agrees(state, symbol[i]);
    }
    return passed;
}

int main(void) {
    seed_random(1);
    ok(always(common_step_agrees), "a common symbol's step is the plain one");
    ok(always(pair_agrees), "a pair's step is two plain ones");
    return done_testing();
}
