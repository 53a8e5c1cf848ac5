/* Words, packed one after another so that any of them can be read again. They stay in memory while
 * they are few, and otherwise go to a temporary file, which is mapped. */
#ifndef PLAN_WORD_STORE_H
#define PLAN_WORD_STORE_H

#include "core/word.h"

/* Once it is finished, threads may share it. */
struct word_store {
    size_t most_memory;
    size_t size;          /* of all the words, and so the place of the next */
    struct buffer recent; /* those that are not in the file */
    int fd;               /* -1 if there is no file, or it has been mapped */
    uint8_t *mapped;
};

static inline struct word_store word_store_new(size_t most_memory) {
    return (struct word_store){.most_memory = most_memory, .fd = -1};
}

void word_store_free(struct word_store *store);

/* For a word that is no pool. Its origin is not kept. */
bool word_store_add(struct word_store *store, const struct word *word, struct error *error);
bool word_store_finish(struct word_store *store, struct error *error);

/* Returns the place of the next word. */
size_t word_store_read(const struct word_store *store, size_t place, struct word *word);

#endif
