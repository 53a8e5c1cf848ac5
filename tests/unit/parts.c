/* Random jobs, split into files and read back: the parts tile the text, and any slice that is
 * decompressed is that slice of it. */
#include "support/trial.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MOST_PARTS = 60 };

static char directory[] = "tests/unit/parts-XXXXXX";

static struct {
    size_t count;
    char name[MOST_PARTS][64];
    const char *path[MOST_PARTS];
} parts;

/* Removes the file too. */
static void take_file(const char *path, bool is_zstd, struct text *out) {
    struct text bytes = {0};
    FILE *file = fopen(path, "re");
    REQUIRE(file);
    char block[1 << 16];
    for (size_t size; (size = fread(block, 1, sizeof block, file));)
        text_add(is_zstd ? &bytes : out, block, size);
    REQUIRE(fclose(file) == 0 && remove(path) == 0 && decode_frames(&bytes, out));
    text_free(&bytes);
}

static bool write_parts(permgen_job *job, bool is_zstd) {
    char pattern[64];
    snprintf(pattern, sizeof pattern, "%s/{n}.%s", directory, is_zstd ? "zst" : "txt");
    set_number(job, "threads", 1 + random_below(4));
    set_number(job, "chunk-size", (uint64_t)300 << random_below(12));
    if (permgen_write_file(job, pattern)) {
        diagnose("%s", permgen_message(job));
        return false;
    }
    parts.count = figure(job, PERMGEN_PARTS);
    REQUIRE(parts.count <= MOST_PARTS);
    for (size_t i = 0; i < parts.count; i++) {
        snprintf(parts.name[i], sizeof *parts.name, "%s/%0*zu.%s", directory,
                 parts.count > 9 ? 2 : 1, i + 1, is_zstd ? "zst" : "txt");
        parts.path[i] = parts.name[i];
    }
    return true;
}

/* The size of as many lines from `at` as keep within both limits, and are no fewer than `least`. */
static size_t size_of_lines(const struct text *text, size_t at, size_t least, uint64_t lines,
                            uint64_t bytes) {
    size_t size = 0;
    for (size_t taken = 0; taken < lines && at + size < text->size; taken++) {
        const size_t more = strcspn(text->data + at + size, "\n") + 1;
        if (taken >= least && size + more > bytes)
            break;
        size += more;
    }
    return size;
}

static bool slice_decompresses(const struct text *whole, size_t lines) {
    const uint64_t skip = random_below(lines + 2);
    const uint64_t limit = random_below(2) ? random_below(lines + 2) : UINT64_MAX;
    const uint64_t bytes = random_below(2) ? random_below(whole->size + 2) : UINT64_MAX;
    permgen_job *job = permgen_new();
    set_number(job, "skip", skip);
    set_number(job, "limit", limit);
    set_number(job, "limit-bytes", bytes);
    set_number(job, "threads", 1 + random_below(4));
    char path[64];
    snprintf(path, sizeof path, "%s/slice", directory);
    struct text got = {0};
    const size_t at = size_of_lines(whole, 0, 0, skip, UINT64_MAX);
    const struct text wanted = {.data = whole->data + at,
                                .size = size_of_lines(whole, at, 0, limit, bytes)};
    bool passed = !permgen_decompress(job, parts.path, parts.count, path, -1);
    if (passed)
        take_file(path, false, &got);
    passed = passed && same_text(got.data, got.size, &wanted) &&
             figure(job, PERMGEN_TEXT_BYTES) == got.size;
    text_free(&got);
    permgen_free(job);
    return passed;
}

static bool parts_tile(const struct trial *trial, permgen_job *job) {
    const bool is_zstd = random_below(3), is_shuffled = trial->lines < 50000 && !random_below(4);
    const bool by_lines = is_shuffled || random_below(2);
    if (is_shuffled) {
        set(job, "shuffle", NULL);
        set(job, "seed", "3");
    }
    if (random_below(2))
        set_number(job, "skip", random_below(trial->lines + 2));
    if (!is_shuffled && !random_below(3))
        set_number(job, "limit-bytes", random_below(trial->all.size + 2));
    struct text whole = {0};
    bool passed = write_all_to(job, &whole);
    const size_t lines = figure(job, PERMGEN_LINES);
    text_add(&whole, "", 1);
    whole.size--;

    const uint64_t most = (by_lines ? lines : whole.size) / (1 + random_below(20)) + 1;
    set_number(job, by_lines ? "split-lines" : "split-bytes", most);
    passed = passed && write_parts(job, is_zstd) && figure(job, PERMGEN_TEXT_BYTES) == whole.size &&
             (!is_zstd || !permgen_verify(job, parts.path, parts.count));
    for (int round = 0; is_zstd && round < 3; round++)
        passed = passed && slice_decompresses(&whole, lines);
    size_t at = 0;
    for (size_t i = 0; passed && i < parts.count; i++) {
        struct text got = {0};
        const size_t size = size_of_lines(&whole, at, 1, by_lines ? most : UINT64_MAX,
                                          by_lines ? UINT64_MAX : most);
        take_file(parts.path[i], is_zstd, &got);
        passed =
            (size || parts.count == 1) &&
            same_text(got.data, got.size, &(struct text){.data = whole.data + at, .size = size});
        at += size;
        text_free(&got);
    }
    passed = passed && at == whole.size;
    text_free(&whole);
    return passed;
}

int main(void) {
    REQUIRE(mkdtemp(directory));
    ok(trial_holds(parts_tile, is_quick() ? 30 : 250),
       "parts are as full as they may be, tile the text, verify, and decompress in slices");
    ok(rmdir(directory) == 0, "nothing else is left behind");
    return done_testing();
}
