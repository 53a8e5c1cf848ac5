/* What permgen asks of the system besides files: cores, threads, large pages and the time. */
#ifndef CORE_SYSTEM_H
#define CORE_SYSTEM_H

#include <pthread.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <time.h>

/* The cores that this process may use, by affinity and by cgroup quota. */
unsigned usable_cores(void);

/* The quota, in whole cores, that the files under `root` ("" for the system's) set; 0 if none. */
unsigned cgroup_cores(const char *root);

/* For measuring intervals. */
static inline double seconds_now(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

/* The thread takes no signals, so that the program's handlers run on the program's threads.
 * Callers make do without one that cannot be started. */
bool thread_start(pthread_t *thread, void *(*body)(void *), void *argument);

/* The memory is page-aligned, so that it can be pinned. NULL if memory ran out. Free it with
 * free(). */
uint8_t *large_buffer_new(size_t size);

#endif
