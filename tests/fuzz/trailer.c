/* A finished file, read from its end and from its start. The data is also tried as a trailer's
 * description and as an index's entries, under good checksums, which a fuzzer would never find. */
#include "core/hash.h"
#include "format/ending.h"
#include "format/frame_reader.h"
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

static void read_from(const uint8_t *data, size_t size, uint64_t line) {
    static const struct stop stop;
    const int fd = file_of(data, size);
    char path[32];
    struct error error = {0};
    snprintf(path, sizeof path, "/proc/self/fd/%d", fd);
    struct frame_reader *reader = frame_reader_open(path, &stop, &error);
    struct stored_frame frame;
    enum pull pulled = PULL_FAILED;
    INSIST(!reader ||
           (frame_reader_jump(reader, line, &error) && frame_reader_lines_passed(reader) <= line));
    while (reader && (pulled = frame_reader_next(reader, &frame, &error)) == PULL_ITEM)
        INSIST(frame.offset + frame.bytes.size <= size);
    INSIST(error.status == (pulled == PULL_END ? PERMGEN_OK : PERMGEN_BAD_INPUT));
    frame_reader_close(reader);
    close(fd);
}

static void read_as_file(const uint8_t *data, size_t size) {
    read_from(data, size, 0);
    read_from(data, size, size);
}

static bool append(void *file, struct bytes data, struct error *error) {
    (void)error;
    return buffer_append(file, data.data, data.size);
}

/* Each 20 bytes are taken as the entry of an empty frame, and get an ending whose hashes are good.
 * An odd first byte gives a frame its true sizes and hash, so that the reader gets past it. */
static void read_as_entries(const uint8_t *data, size_t size) {
    static const uint8_t empty[] = {0x28, 0xB5, 0x2F, 0xFD, 0x80, 0x68, 0, 0, 0, 0, 1, 0, 0};
    struct buffer file = {0};
    struct frame_index index = {0};
    for (; size >= FRAME_ENTRY_BYTES; data += FRAME_ENTRY_BYTES, size -= FRAME_ENTRY_BYTES) {
        uint8_t sound[FRAME_ENTRY_BYTES];
        frame_entry_write(sound,
                          (struct frame_entry){sizeof empty, 0, (uint32_t)get_le(data + 8, 4),
                                               frame_hash((struct bytes){empty, sizeof empty})});
        INSIST(buffer_append(&file, empty, sizeof empty) &&
               frame_index_add(&index, (struct bytes){*data & 1 ? sound : data, sizeof sound},
                               data[1]));
    }
    trailer = (struct trailer){.shard = 1, .shards = 1, .first = "0"};
    INSIST(ending_write(&trailer, &index, (struct byte_writer){append, &file}, &(struct ending){0},
                        &(struct error){0}));
    read_as_file(file.data, file.size);
    buffer_free(&file);
    buffer_free(&index.entries);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    read_as_file(data, size);
    read_as_entries(data, size);
    parse_as_description(data, size);
    return 0;
}
