/* Uses a GPU as a caller of the library would: through the driver, in a primary context. Whatever
 * fails here ends the test. */
#ifndef TESTS_CARD_H
#define TESTS_CARD_H

#include <stdbool.h>
#include <stddef.h>

/* Makes that card's primary context current. False if there is no such card. */
bool card_use(int ordinal);

/* Leaves the thread with no context. */
void card_leave(void);
void *card_current_context(void);

char *card_memory_new(size_t size);
void card_memory_free(char *memory);
size_t card_free_bytes(void);

/* On card 0: twice this many addresses, of which the first half are mapped, as in a growing segment
 * of PyTorch's allocator. */
enum { CARD_MAPPED_BYTES = 2 << 20 };
char *card_segment_new(void);
void card_segment_free(char *segment);

void *card_stream_new(void);
void card_stream_free(void *stream);

/* Captures a graph, in CUDA's default mode. The end says whether the graph is still valid. */
void card_begin_capture(void *stream);
bool card_end_capture(void *stream);

/* Whether the thread's capture mode is the default. */
bool card_capture_mode_is_global(void);

/* These wait for the stream alone. */
void card_wait(void *stream);
void card_put(char *to, const void *from, size_t size, void *stream);
void card_get(void *to, const char *from, size_t size, void *stream);

#endif
