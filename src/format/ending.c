#include "format/ending.h"

#include "core/bounds.h"
#include "core/hash.h"
#include "core/io.h"

#define INDEX_MAGIC 0x184D2A58U
#define INDEX_FOOTER_MAGIC 0x58444E49U /* "INDX", which no trailer's size can be */
#define SEEK_TABLE_MAGIC 0x184D2A5EU
#define SEEK_FOOTER_MAGIC 0x8F92EAB1U

enum { INDEX_FRAME_OVERHEAD = SKIPPABLE_HEADER_BYTES + INDEX_FOOTER_BYTES };

/* ---- The layout */

static uint64_t index_frames_for(uint64_t data_frames) {
    return data_frames / INDEX_FRAME_ENTRIES + (data_frames % INDEX_FRAME_ENTRIES != 0);
}

static uint64_t index_bytes_for(uint64_t data_frames) {
    return data_frames * INDEX_ENTRY_BYTES + index_frames_for(data_frames) * INDEX_FRAME_OVERHEAD;
}

/* Every frame before the seek table has an entry in it. */
static uint64_t seek_entries(const struct ending *ending) {
    return ending->data_frames + 1 + ending->index_frames;
}

static uint64_t seek_table_bytes_for(uint64_t entries) {
    return SKIPPABLE_HEADER_BYTES + entries * SEEK_ENTRY_BYTES + SEEK_FOOTER_BYTES;
}

struct ending ending_of(const struct trailer *trailer, size_t trailer_bytes) {
    struct ending ending = {.data_frames = trailer->totals.frames, .trailer_bytes = trailer_bytes};
    if (trailer_has_index(trailer)) {
        ending.index_frames = index_frames_for(ending.data_frames);
        ending.index_bytes = index_bytes_for(ending.data_frames);
    }
    if (ending.data_frames < SEEK_TABLE_MAX_ENTRIES &&
        seek_entries(&ending) <= SEEK_TABLE_MAX_ENTRIES)
        ending.seek_table_bytes = seek_table_bytes_for(seek_entries(&ending));
    return ending;
}

uint64_t ending_entry_offset(const struct ending *ending, uint64_t frame) {
    return ending->trailer_bytes + frame / INDEX_FRAME_ENTRIES * INDEX_FRAME_OVERHEAD +
           SKIPPABLE_HEADER_BYTES + frame * INDEX_ENTRY_BYTES;
}

struct index_frame ending_index_frame(const struct ending *ending, uint64_t number) {
    struct index_frame frame = {
        .entries = MIN(ending->data_frames - number * INDEX_FRAME_ENTRIES, INDEX_FRAME_ENTRIES)};
    frame.bytes = (uint32_t)index_bytes_for(frame.entries);
    put_skippable_header(frame.header, INDEX_MAGIC, frame.bytes);
    put_le(put_le(frame.footer, ending->data_frames, 8), INDEX_FOOTER_MAGIC, 4);
    return frame;
}

void ending_seek_table(const struct ending *ending, uint8_t header[SKIPPABLE_HEADER_BYTES],
                       uint8_t footer[SEEK_FOOTER_BYTES]) {
    put_skippable_header(header, SEEK_TABLE_MAGIC, ending->seek_table_bytes);
    footer = put_le(footer, seek_entries(ending), 4); /* Number_Of_Frames */
    footer = put_le(footer, 0, 1);                    /* Seek_Table_Descriptor: no checksums */
    put_le(footer, SEEK_FOOTER_MAGIC, 4);             /* Seekable_Magic_Number */
}

/* ---- Writing */

/* Gathers small parts into large writes. A failure sticks. */
struct gatherer {
    struct byte_writer writer;
    struct error *error;
    bool has_failed;
    size_t size;
    uint8_t bytes[2 * TRAILER_MAX_BYTES];
};

static bool flush(struct gatherer *out) {
    const struct bytes data = {out->bytes, out->size};
    out->size = 0;
    out->has_failed = out->has_failed || !out->writer.write(out->writer.self, data, out->error);
    return !out->has_failed;
}

static void put(struct gatherer *out, const uint8_t *data, size_t size) {
    if (out->size + size > sizeof out->bytes)
        flush(out);
    memcpy(out->bytes + out->size, data, size);
    out->size += size;
}

static const uint8_t *seek_part(const struct frame_index *index, uint64_t frame) {
    return index->entries.data + frame * FRAME_ENTRY_BYTES;
}

static const uint8_t *index_part(const struct frame_index *index, uint64_t frame) {
    return seek_part(index, frame) + SEEK_ENTRY_BYTES;
}

static void put_index(struct gatherer *out, const struct ending *ending,
                      const struct frame_index *index) {
    for (uint64_t number = 0; number < ending->index_frames && !out->has_failed; number++) {
        const struct index_frame frame = ending_index_frame(ending, number);
        put(out, frame.header, sizeof frame.header);
        for (uint64_t i = 0; i < frame.entries; i++)
            put(out, index_part(index, number * INDEX_FRAME_ENTRIES + i), INDEX_ENTRY_BYTES);
        put(out, frame.footer, sizeof frame.footer);
    }
}

static void put_entry_with_no_text(struct gatherer *out, uint64_t frame_bytes) {
    uint8_t entry[FRAME_ENTRY_BYTES];
    frame_entry_write(entry, (struct frame_entry){.bytes = (uint32_t)frame_bytes});
    put(out, entry, SEEK_ENTRY_BYTES);
}

static void put_seek_table(struct gatherer *out, const struct ending *ending,
                           const struct frame_index *index) {
    uint8_t header[SKIPPABLE_HEADER_BYTES], footer[SEEK_FOOTER_BYTES];
    ending_seek_table(ending, header, footer);
    put(out, header, sizeof header);
    for (uint64_t frame = 0; frame < ending->data_frames && !out->has_failed; frame++)
        put(out, seek_part(index, frame), SEEK_ENTRY_BYTES);
    put_entry_with_no_text(out, ending->trailer_bytes);
    for (uint64_t number = 0; number < ending->index_frames; number++)
        put_entry_with_no_text(out, ending_index_frame(ending, number).bytes);
    put(out, footer, sizeof footer);
}

static uint64_t hash_index(const struct frame_index *index) {
    XXH64_state_t hash;
    XXH64_reset(&hash, 0);
    for (uint64_t frame = 0; frame < index->totals.frames; frame++)
        XXH64_update(&hash, index_part(index, frame), INDEX_ENTRY_BYTES);
    return XXH64_digest(&hash);
}

bool ending_write(struct trailer *trailer, const struct frame_index *index,
                  struct byte_writer writer, struct ending *ending, struct error *error) {
    struct gatherer out = {.writer = writer, .error = error};
    trailer->version = FORMAT_VERSION;
    trailer->totals = index->totals;
    trailer->index_hash = hash_index(index);
    out.size = trailer_format(trailer, out.bytes);
    *ending = ending_of(trailer, out.size);
    put_index(&out, ending, index);
    if (ending->seek_table_bytes)
        put_seek_table(&out, ending, index);
    return flush(&out);
}

/* ---- Finding it from the end */

/* A place in a file that moves backwards. A failure sticks, and errno says why. */
struct back_reader {
    int fd;
    uint64_t end;
    bool has_failed;
};

/* Reads the `size` bytes before the place, or zeros if the file does not reach back that far. */
static const uint8_t *peek_back(struct back_reader *file, uint8_t *out, size_t size) {
    memset(out, 0, size);
    if (!file->has_failed && file->end >= size)
        file->has_failed = read_at(file->fd, out, size, file->end - size) < 0;
    return out;
}

static void step_back(struct back_reader *file, uint64_t size) {
    file->end -= MIN(size, file->end);
}

bool ending_load(struct ending *ending, struct trailer *trailer, int fd, const char *name,
                 struct error *error) {
    uint8_t bytes[TRAILER_MAX_BYTES];
    struct stat status;
    if (fstat(fd, &status) != 0)
        return fail_errno(error, "%s", name);
    struct back_reader file = {fd, (uint64_t)status.st_size, false};
    if (get_le(peek_back(&file, bytes, SEEK_FOOTER_BYTES) + 5, 4) == SEEK_FOOTER_MAGIC)
        step_back(&file, seek_table_bytes_for(get_le(bytes, 4)));
    if (get_le(peek_back(&file, bytes, INDEX_FOOTER_BYTES) + 8, 4) == INDEX_FOOTER_MAGIC)
        step_back(&file, index_bytes_for(get_le(bytes, 8)));
    const uint64_t length = get_le(peek_back(&file, bytes, TRAILER_LENGTH_BYTES), 4);
    const size_t size = MIN(length, sizeof bytes);
    peek_back(&file, bytes, size);
    if (file.has_failed)
        return fail_errno(error, "%s", name);
    if (size < SKIPPABLE_HEADER_BYTES || get_le(bytes, 4) != TRAILER_MAGIC)
        return fail_input(error, "%s: is not a complete file of permgen's (--verify says more)",
                          name);

    if (!trailer_parse(trailer, (struct bytes){bytes, size}, name, error))
        return false;
    *ending = ending_of(trailer, size);
    if (trailer->totals.frame_bytes != file.end - size ||
        trailer->totals.frames > trailer->totals.frame_bytes ||
        file.end + ending->index_bytes + ending->seek_table_bytes != (uint64_t)status.st_size)
        return fail_input(error, "%s: damaged: its size is not what its trailer says", name);
    return true;
}
