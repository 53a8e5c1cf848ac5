/* Why a call should end early: the caller cancelled it, or one of its threads failed.
 * Any thread may use these functions. */
#ifndef CORE_STOP_H
#define CORE_STOP_H

#include "core/error.h"

#include <stdatomic.h>

enum { STOP_CHECK_MS = 50 }; /* the longest wait for input or output between two checks */

/* All zeros lets the call go on. */
struct stop {
    atomic_bool is_cancelled;
    atomic_bool failure_is_claimed; /* by the first thread to fail, which then writes `failure` */
    atomic_bool has_failed;         /* `failure` may be read */
    struct error failure;

    /* Called at each check, unless NULL, so that whatever can be stopped shows progress too. */
    void (*on_check)(void *context);
    void *check_context;
};

/* Every loop whose length the user controls makes one of these two checks, many times a second. */
static inline bool stop_allows(const struct stop *stop) {
    if (stop->on_check)
        stop->on_check(stop->check_context);
    return !stop->is_cancelled && !stop->has_failed;
}

/* Sets `error` to the reason for a stop that is due, and returns false. */
static inline bool stop_explain(const struct stop *stop, struct error *error) {
    return stop->has_failed ? fail_with(error, &stop->failure)
                            : fail(error, PERMGEN_CANCELLED, "interrupted");
}

static inline bool stop_check(const struct stop *stop, struct error *error) {
    return stop_allows(stop) || stop_explain(stop, error);
}

/* Stops the other threads. If several fail, the first to get here gives the reason. */
static inline void stop_for_failure(struct stop *stop, const struct error *failure) {
    if (atomic_exchange(&stop->failure_is_claimed, true))
        return;
    stop->failure = *failure;
    stop->has_failed = true;
}

/* These two only while the call has no other threads. */
static inline void stop_forget_failure(struct stop *stop) {
    stop->failure_is_claimed = stop->has_failed = false;
}

static inline void stop_clear(struct stop *stop) {
    stop->is_cancelled = false;
    stop_forget_failure(stop);
}

#endif
