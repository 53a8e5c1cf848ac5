/* What is read from finished frames: risky constructs, and the number of matches. */
#include "core/frame.h"
#include "encode/libzstd.h"
#include "support/cases.h"
#include "support/lint_frames.h"

static const struct stop never;
static struct error error;

static bool lint_finds(const char *blocks, size_t size, const char *fault) {
    uint8_t frame[64] = {0};
    struct frame_facts facts;
    memcpy(frame_write_header(frame, 0, false), blocks, size);
    const char *found = lint_frame(frame, &facts);
    return found && strstr(found, fault);
}

static void test_the_lint(void) {
    ok(lint_finds("\x25\0\0\0\x01\xFC\x01", 7, "after the sequence count") &&
           lint_finds("\x45\0\0\0\x01\x58\0\0\xF0\x03\x01", 11, "FSE table") &&
           lint_finds("\x25\0\0\x08x\x80\0", 7, "2-byte form") &&
           lint_finds("\x15\0\0\0\0", 5, "nothing in it") &&
           lint_finds("\x05\0\x10\x08x\0", 6, "block of 128 KiB") &&
           lint_finds("\x03\0\x10x", 4, "RLE"),
       "the check for risky constructs finds each of them");
}

/* Words from a small vocabulary, with some noise between them. */
static void draw_text(uint8_t *text, size_t size, unsigned alphabet, unsigned noise_percent) {
    uint8_t word[200][4];
    for (size_t i = 0; i < sizeof word; i++)
        word[i / 4][i % 4] = (uint8_t)random_below(alphabet);
    for (size_t at = 0; at < size; at += 4) {
        memcpy(text + at, PICK(word), 4);
        if (random_below(100) < noise_percent)
            text[at] = (uint8_t)random_below(alphabet);
    }
}

static bool counts_matches(void) {
    static uint8_t text[ZSTD_BLOCKSIZE_MAX], frame[2 * ZSTD_BLOCKSIZE_MAX];
    static const unsigned alphabets[] = {1, 2, 26, 256}, noises[] = {0, 1, 30, 100};
    ZSTD_CCtx *context = libzstd_new(DEFAULT_LEVEL, false, &error);
    bool passed = context;
    seed_random(2);
    for (int round = 0; passed && round < 300; round++) {
        const size_t size = 4 + 4 * random_below((sizeof text >> random_below(12)) / 4 - 1);
        struct frame_facts facts;
        draw_text(text, size, PICK(alphabets), PICK(noises));
        REQUIRE(libzstd_frame(context, (struct libzstd_job){DEFAULT_LEVEL, false, {text, size}},
                              frame, &never, &error));
        passed = !lint_frame(frame, &facts) && facts.sequences == libzstd_first_matches(frame);
    }
    ZSTD_freeCCtx(context);
    return passed;
}

int main(void) {
    test_the_lint();
    ok(counts_matches(), "a trial's matches are counted rightly, with any form of literals");
    return done_testing();
}
