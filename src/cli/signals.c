#include "cli/signals.h"

#include <signal.h>
#include <stdatomic.h>

static const int stopping[] = {SIGINT, SIGTERM, SIGHUP, 0};

static permgen_job *_Atomic running_job;
static volatile sig_atomic_t caught;

static void on_signal(int number) {
    caught = number;
    permgen_cancel(running_job);
}

static void replace_handler(void (*from)(int), void (*to)(int)) {
    for (const int *number = stopping; *number; number++) {
        struct sigaction action;
        if (sigaction(*number, NULL, &action) != 0 || action.sa_handler != from)
            continue;
        action.sa_handler = to;
        sigaction(*number, &action, NULL);
    }
}

void signals_catch(permgen_job *job) {
    running_job = job;
    replace_handler(SIG_DFL, on_signal);
}

void signals_release(void) {
    replace_handler(on_signal, SIG_DFL);
    if (caught)
        raise(caught);
}

void die_of_closed_pipe(void) {
    raise(SIGPIPE);
}
