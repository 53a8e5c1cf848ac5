/* One source of words, as raw bytes that can be read more than once. */
#ifndef INPUT_LIST_H
#define INPUT_LIST_H

#include "core/bytes.h"
#include "core/stop.h"

#include <sys/stat.h>

enum list_type { LIST_WORD, LIST_MEMORY, LIST_PATH, LIST_FD };

struct list {
    enum list_type type;
    bool is_one_of;         /* its lines are the spellings of one unit */
    char *name;             /* for messages; for LIST_PATH, the path */
    struct buffer contents; /* of a word, or a list in memory */
    int fd;                 /* -1 while it is not open */
    uint64_t start;         /* where a regular file's list begins */
    uint64_t offset;        /* how far this pass has read */

    /* A regular file must stay as it was from one pass to the next. */
    bool seen;
    struct stat first_seen;

    /* A stream, such as a pipe, can be read only once. For later passes, a copy is kept in a
     * temporary file, the spool. */
    bool is_stream, stream_ended;
    bool spooling;              /* this pass adds to the spool */
    uint64_t streamed, spooled; /* bytes read from the stream, and bytes kept */
    int spool;
};

/* `contents` is for words and memory, and `fd` for LIST_FD. False if memory ran out. */
bool list_init(struct list *list, enum list_type type, const char *name, struct bytes contents,
               int fd);
void list_destroy(struct list *list);

/* A file may change between calls, but not within one. Each call starts with this. */
static inline void list_allow_change(struct list *list) {
    list->seen = false;
}

/* Starts a pass. With `again`, a stream is spooled for a later one. */
bool list_open(struct list *list, bool again, struct error *error);
void list_close(struct list *list);

/* Reads up to `capacity` bytes, and 0 only at the end. Gives up waiting once a stop is due. */
bool list_read(struct list *list, uint8_t *out, size_t capacity, size_t *size,
               const struct stop *stop, struct error *error);

/* Whether a read might have to wait. */
bool list_would_block(const struct list *list);

/* Whether it can be read twice at no more cost than once: it is not a pipe or the like. */
bool list_is_at_rest(const struct list *list);

/* False if the list is not in a file that can be found. */
bool list_status(const struct list *list, struct stat *status);

#endif
