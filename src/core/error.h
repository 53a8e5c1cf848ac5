/* A failure on its way to the caller. Each fail function returns false, to be returned in turn. */
#ifndef CORE_ERROR_H
#define CORE_ERROR_H

#include "permgen.h"

#include <stdbool.h>
#include <stdint.h>

#define PRINTF_LIKE(text, first) __attribute__((format(printf, text, first)))

enum { MESSAGE_MAX_BYTES = 16000 }; /* room for two paths, or two numbers of any size */

/* If cleaning up after a failure fails too, the first failure is kept. */
struct error {
    permgen_status status;
    char message[MESSAGE_MAX_BYTES];
};

void error_set(struct error *error, permgen_status status, const char *format, ...)
    PRINTF_LIKE(3, 4);

/* Follows the message with ": " and the text for errno. */
void error_set_errno(struct error *error, const char *format, ...) PRINTF_LIKE(2, 3);

/* Adds to the message of a failure that is already set. */
void error_append(struct error *error, const char *format, ...) PRINTF_LIKE(2, 3);

/* These are macros so that a static analyser sees the false. */
#define fail(...) (error_set(__VA_ARGS__), failed())
#define fail_errno(...) (error_set_errno(__VA_ARGS__), failed())
#define fail_usage(error, ...) fail(error, PERMGEN_BAD_USAGE, __VA_ARGS__)
#define fail_input(error, ...) fail(error, PERMGEN_BAD_INPUT, __VA_ARGS__)
#define fail_memory(error) fail(error, PERMGEN_FAILED, "out of memory")
#define fail_with(error, cause) fail(error, (cause)->status, "%s", (cause)->message)

static inline bool failed(void) {
    return false;
}

/* What a message puts after a noun, for so many. */
static inline const char *plural(uint64_t count) {
    return count == 1 ? "" : "s";
}

static inline void error_clear(struct error *error) {
    error->status = PERMGEN_OK;
    error->message[0] = '\0';
}

#endif
