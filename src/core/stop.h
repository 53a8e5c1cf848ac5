/* Why a call should end early: the caller cancelled it, or one of its threads failed.
 * Any thread may use these functions. */
#ifndef CORE_STOP_H
#define CORE_STOP_H

#include "core/error.h"

#include <stdatomic.h>

/* All zeros lets the call go on. */
struct stop {
    atomic_bool is_cancelled;
    atomic_bool failure_is_claimed; /* by the first thread to fail, which then writes `failure` */
    atomic_bool has_failed;         /* `failure` may be read */
    struct error failure;
};

static inline bool stop_is_due(const struct stop *stop) {
    return stop->is_cancelled || stop->has_failed;
}

/* True if the call may go on. If not, `error` gets the reason. */
static inline bool stop_check(const struct stop *stop, struct error *error) {
    if (stop->has_failed)
        return fail_with(error, &stop->failure);
    return !stop->is_cancelled || fail(error, PERMGEN_CANCELLED, "interrupted");
}

/* Stops the other threads. If several fail, the first to get here gives the reason. */
static inline void stop_for_failure(struct stop *stop, const struct error *failure) {
    if (atomic_exchange(&stop->failure_is_claimed, true))
        return;
    stop->failure = *failure;
    stop->has_failed = true;
}

/* Only while the call has no other threads. */
static inline void stop_clear(struct stop *stop) {
    stop->is_cancelled = stop->failure_is_claimed = stop->has_failed = false;
}

#endif
