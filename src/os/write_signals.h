/* Keeps SIGPIPE and SIGXFSZ from the calling thread, so that a write fails with errno instead. */
#ifndef OS_WRITE_SIGNALS_H
#define OS_WRITE_SIGNALS_H

#include <signal.h>

struct write_signals {
    sigset_t mask_before;
};

void write_signals_block(struct write_signals *signals);
void write_signals_restore(const struct write_signals *signals);

#endif
