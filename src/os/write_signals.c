#include "os/write_signals.h"

#include "core/bounds.h"

#include <pthread.h>
#include <time.h>

static const int write_signals[] = {SIGPIPE, SIGXFSZ};

void write_signals_block(struct write_signals *signals) {
    sigset_t blocked;
    sigemptyset(&blocked);
    for (size_t i = 0; i < LENGTH_OF(write_signals); i++)
        sigaddset(&blocked, write_signals[i]);
    pthread_sigmask(SIG_BLOCK, &blocked, &signals->mask_before);
}

/* A signal that was raised meanwhile is pending, so it is taken before the mask is restored. */
void write_signals_restore(const struct write_signals *signals) {
    for (size_t i = 0; i < LENGTH_OF(write_signals); i++) {
        sigset_t raised;
        sigemptyset(&raised);
        sigaddset(&raised, write_signals[i]);
        if (!sigismember(&signals->mask_before, write_signals[i]))
            sigtimedwait(&raised, NULL, &(struct timespec){0});
    }
    pthread_sigmask(SIG_SETMASK, &signals->mask_before, NULL);
}
