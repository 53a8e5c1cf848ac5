/* The check that other tests make of each frame, for constructs that some decoder refuses. */
#include "support/lint_frames.h"
#include "support/tap.h"
#include "zstd/frame.h"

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

int main(void) {
    test_the_lint();
    return done_testing();
}
