/* A finished file, read from its end and from its start. The data is also tried as a trailer's
 * description, under a good checksum, which a fuzzer would never find. */
#include "core/hash.h"
#include "file/frame_reader.h"
#include "fuzz.h"

#include <stdio.h>

static struct trailer trailer;

static void parse_as_description(const uint8_t *data, size_t size) {
    uint8_t *frame = malloc(size + 20), again[TRAILER_MAX_BYTES];
    uint8_t *end = put_le(put_le(frame, TRAILER_MAGIC, 4), size + 12, 4);
    end = put_bytes(end, (struct bytes){data, size});
    put_le(put_le(end, XXH64(data, size, 0), 8), size + 20, 4);
    struct error error = {0};
    if (trailer_parse(&trailer, (struct bytes){frame, size + 20}, "file", &error))
        INSIST(trailer_parse(&trailer, (struct bytes){again, trailer_format(&trailer, again)},
                             "file", &error));
    free(frame);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    const int fd = file_of(data, size);
    char path[32];
    struct error error = {0};
    snprintf(path, sizeof path, "/proc/self/fd/%d", fd);
    const bool loads = trailer_load(&trailer, fd, path, &error);

    struct frame_reader *reader = frame_reader_open(path, &error);
    struct stored_frame frame;
    enum pull pulled;
    while ((pulled = frame_reader_next(reader, &frame, &error)) == PULL_ITEM)
        INSIST(frame.offset + frame.bytes.size <= size);
    INSIST(pulled == PULL_END ? loads : error.status == PERMGEN_BAD_INPUT);
    frame_reader_close(reader);
    close(fd);
    parse_as_description(data, size);
    return 0;
}
