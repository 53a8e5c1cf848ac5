/* Starts the library's threads. */
#ifndef CORE_THREADS_H
#define CORE_THREADS_H

#include <pthread.h>
#include <stdbool.h>

/* The thread takes no signals, so that the program's handlers run on the program's threads.
 * Callers make do without one that cannot be started. */
bool thread_start(pthread_t *thread, void *(*body)(void *), void *argument);

#endif
