/* Starts the library's threads. */
#ifndef OS_THREADS_H
#define OS_THREADS_H

#include "core/error.h"

#include <pthread.h>

/* The thread takes no signals, so that the program's handlers run on the program's threads. */
bool thread_start(pthread_t *thread, void *(*body)(void *), void *argument, struct error *error);

#endif
