#include "jobs.h"

#include "lint_frames.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>
#include <zstd.h>

permgen_job *job_on(const char *list) {
    permgen_job *job = permgen_new();
    REQUIRE(job && permgen_add_list(job, list, strlen(list), "list") == PERMGEN_OK);
    return job;
}

static bool succeeded(const permgen_job *job, permgen_status status) {
    if (status != PERMGEN_OK)
        diagnose("%s", permgen_message(job));
    return status == PERMGEN_OK;
}

void set(permgen_job *job, const char *option, const char *value) {
    REQUIRE(succeeded(job, permgen_set(job, option, value)));
}

void set_number(permgen_job *job, const char *option, uint64_t value) {
    char digits[24];
    snprintf(digits, sizeof digits, "%" PRIu64, value);
    set(job, option, digits);
}

bool pull_all(permgen_job *job, struct text *out) {
    for (size_t size = 1; size;) {
        const char *text;
        if (!succeeded(job, permgen_next_lines(job, &text, &size)))
            return false;
        text_add(out, text, size);
    }
    return true;
}

bool write_all_to(permgen_job *job, struct text *out) {
    const int fd = memfd_create("output", 0);
    REQUIRE(fd >= 0);
    const bool written = succeeded(job, permgen_write_fd(job, fd, "output"));
    char block[1 << 16];
    lseek(fd, 0, SEEK_SET);
    for (ssize_t size; (size = read(fd, block, sizeof block)) > 0;)
        text_add(out, block, (size_t)size);
    close(fd);
    return written;
}

bool decode_frames(const struct text *file, struct text *out) {
    static char text[8 << 20];
    ZSTD_DCtx *context = ZSTD_createDCtx();
    const char *fault = NULL;
    for (size_t at = 0, size; !fault && at < file->size; at += size) {
        const char *frame = file->data + at;
        struct frame_facts facts = {0};
        size = ZSTD_findFrameCompressedSize(frame, file->size - at);
        const size_t decoded = ZSTD_isError(size)
                                   ? size
                                   : ZSTD_decompressDCtx(context, text, sizeof text, frame, size);
        if (ZSTD_isError(decoded))
            fault = ZSTD_getErrorName(decoded);
        else if (*frame == 0x28) /* not a skippable frame */
            fault = lint_frame((const uint8_t *)frame, &facts);
        if (facts.block_exceeds_text)
            fault = "a block that is larger than the text of its frame";
        text_add(out, text, fault ? 0 : decoded);
    }
    if (fault)
        diagnose("%s", fault);
    ZSTD_freeDCtx(context);
    return !fault;
}

uint64_t figure(const permgen_job *job, permgen_figure_id id) {
    const char *digits = permgen_figure(job, id);
    REQUIRE(digits);
    return strtoull(digits, NULL, 10);
}
