/* Threads, signals, time and memory, as the rest of run/ wants them. */
#ifndef OS_SYSTEM_H
#define OS_SYSTEM_H

#include "core/error.h"

#include <pthread.h>
#include <signal.h>

/* The thread takes no signals, so that the program's handlers run on the program's threads. */
bool thread_start(pthread_t *thread, void *(*run)(void *), void *argument, struct error *error);

/* While it is up, a write on this thread fails with errno where it would raise SIGPIPE or SIGXFSZ.
 */
struct write_signals {
    sigset_t mask_before;
};

void write_signals_block(struct write_signals *signals);
void write_signals_restore(const struct write_signals *signals);

double seconds_now(void);

/* The cores that this process may use, by affinity and by cgroup quota. */
unsigned usable_cores(void);

/* The quota, in whole cores, that the files under `root` ("" for the system's) set; 0 if none. */
unsigned cgroup_cores(const char *root);

/* Page-aligned, so that it can be pinned. NULL if memory ran out. Free it with free(). */
uint8_t *large_buffer_new(size_t size);

#endif
