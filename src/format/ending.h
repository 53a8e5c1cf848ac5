/* All that follows a file's data frames, in skippable frames (doc/file-format.md):
 *
 *     trailer | index, from version 2 | seek table, unless there are too many frames */
#ifndef FORMAT_ENDING_H
#define FORMAT_ENDING_H

#include "format/trailer.h"

#define SEEK_TABLE_MAX_ENTRIES ((uint64_t)1 << 27) /* what readers allow */

enum { INDEX_FRAME_ENTRIES = 1 << 16 }; /* in each of the index's frames but the last */

/* The places and sizes of the parts. */
struct ending {
    uint64_t data_frames, index_frames;
    uint64_t trailer_bytes, index_bytes;
    uint64_t seek_table_bytes; /* 0 if there is none */
};

struct ending ending_of(const struct trailer *trailer, size_t trailer_bytes);

/* Where the index's entry for a data frame is, from the start of the trailer. Frames count from
 * 0. */
uint64_t ending_entry_offset(const struct ending *ending, uint64_t frame);

/* The fixed parts of the index and the seek table, which a writer and a checker both need. */
enum { INDEX_FOOTER_BYTES = 12, SEEK_FOOTER_BYTES = 9 };

struct index_frame {
    uint64_t entries;
    uint8_t header[SKIPPABLE_HEADER_BYTES], footer[INDEX_FOOTER_BYTES];
    uint32_t bytes;
};

struct index_frame ending_index_frame(const struct ending *ending, uint64_t number);

void ending_seek_table(const struct ending *ending, uint8_t header[SKIPPABLE_HEADER_BYTES],
                       uint8_t footer[SEEK_FOOTER_BYTES]);

struct byte_writer {
    bool (*write)(void *self, struct bytes data, struct error *error);
    void *self;
};

/* Completes the trailer from the index, writes the whole ending, and says how it is laid out. */
bool ending_write(struct trailer *trailer, const struct frame_index *index,
                  struct byte_writer writer, struct ending *ending, struct error *error);

/* Finds the trailer from the end of a file, and checks that the file has the size it implies. */
bool ending_load(struct ending *ending, struct trailer *trailer, int fd, const char *name,
                 struct error *error);

#endif
