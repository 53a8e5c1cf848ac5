#include "core/error.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

PRINTF_LIKE(2, 0) static void append(struct error *error, const char *format, va_list arguments) {
    const size_t used = strlen(error->message);
    vsnprintf(error->message + used, sizeof error->message - used, format, arguments);
}

PRINTF_LIKE(3, 0)
static bool set_first(struct error *error, permgen_status status, const char *format,
                      va_list arguments) {
    if (error->status != PERMGEN_OK)
        return false;
    error->status = status;
    error->message[0] = '\0';
    append(error, format, arguments);
    return true;
}

void error_set(struct error *error, permgen_status status, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    set_first(error, status, format, arguments);
    va_end(arguments);
}

void error_set_errno(struct error *error, const char *format, ...) {
    const int cause = errno;
    char text[128];
    va_list arguments;
    va_start(arguments, format);
    if (set_first(error, cause == EPIPE ? PERMGEN_CLOSED_PIPE : PERMGEN_FAILED, format, arguments))
        error_append(error, ": %s", strerror_r(cause, text, sizeof text));
    va_end(arguments);
}

void error_append(struct error *error, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    append(error, format, arguments);
    va_end(arguments);
}
