#include "cli/signals.h"

#include "cli/progress.h"

#include <signal.h>
#include <stdatomic.h>

static const int stopping[] = {SIGINT, SIGTERM, SIGHUP, 0};

static permgen_job *_Atomic running_job;
static volatile sig_atomic_t caught;

/* timeout(1) sends its signal twice, and so does a terminal that closes. That is one request. */
#define ECHO_SECONDS 0.05

/* The handler runs with all signals blocked, and on the main thread alone. */
static void on_signal(int number) {
    static double first_time;
    if (!caught) {
        caught = number;
        first_time = stopwatch_seconds();
        permgen_cancel(running_job);
    } else if (stopwatch_seconds() - first_time > ECHO_SECONDS) {
        signal(number, SIG_DFL);
        raise(number);
    }
}

void signal_replace_handler(int number, void (*from)(int), void (*to)(int)) {
    struct sigaction action;
    if (sigaction(number, NULL, &action) != 0 || action.sa_handler != from)
        return;
    action.sa_handler = to;
    sigfillset(&action.sa_mask);
    sigaction(number, &action, NULL);
}

static void replace_handler(void (*from)(int), void (*to)(int)) {
    for (const int *number = stopping; *number; number++)
        signal_replace_handler(*number, from, to);
}

void signals_catch(permgen_job *job) {
    running_job = job;
    replace_handler(SIG_DFL, on_signal);
}

bool signals_have_come(void) {
    return caught != 0;
}

void signals_release(void) {
    replace_handler(on_signal, SIG_DFL);
    if (caught)
        raise(caught);
}

void die_of_closed_pipe(void) {
    raise(SIGPIPE);
}
