#include "core/threads.h"

#include <signal.h>

bool thread_start(pthread_t *thread, void *(*body)(void *), void *argument) {
    enum { STACK_BYTES = 2 << 20 }; /* not left to ulimit or the C library's default */
    pthread_attr_t attributes;
    sigset_t all, before;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_BYTES);
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    const int result = pthread_create(thread, &attributes, body, argument);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    pthread_attr_destroy(&attributes);
    return result == 0;
}
