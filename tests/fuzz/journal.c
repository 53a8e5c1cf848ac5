/* The journal of an unfinished file: as it comes, and again with its checksums made good. */
#include "output/journal.h"
#include "core/hash.h"
#include "fuzz.h"

static void load(const uint8_t *data, size_t size) {
    static struct journal journal;
    struct frame_index index = {0};
    struct error error = {0};
    const int fd = file_of(data, size);
    INSIST(journal_load(&journal, fd, &index, "journal", &error) == !error.status);
    INSIST(journal.size <= size && index.totals.frames * FRAME_ENTRY_BYTES == index.entries.size);
    buffer_free(&index.entries);
    close(fd);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    load(data, size);
    uint8_t *mended = malloc(size + 1);
    put_bytes(mended, (struct bytes){data, size});
    for (size_t at = 0; size - at >= 24 && get_le(mended + at, 8) <= size - at - 24;) {
        const size_t checked = 16 + get_le(mended + at, 8);
        put_le(mended + at + checked, XXH64(mended + at, checked, at), 8);
        at += checked + 8;
    }
    load(mended, size);
    free(mended);
    return 0;
}
