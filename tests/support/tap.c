#include "tap.h"

#include <stdarg.h>
#include <stdlib.h>

static unsigned tests, failures;
static uint64_t random_state = 1;

bool ok(bool passed, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    printf("%sok %u - ", passed ? "" : "not ", ++tests);
    vprintf(format, arguments);
    putchar('\n');
    fflush(stdout);
    va_end(arguments);
    failures += !passed;
    return passed;
}

void skip(const char *description, const char *reason) {
    printf("ok %u - %s # SKIP %s\n", ++tests, description, reason);
}

void diagnose(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    fputs("# ", stdout);
    vprintf(format, arguments);
    putchar('\n');
    va_end(arguments);
}

int done_testing(void) {
    printf("1..%u\n", tests);
    return failures != 0;
}

void bail_out(const char *condition, const char *file, int line) {
    printf("Bail out! %s:%d: %s\n", file, line, condition);
    exit(1);
}

bool same_text(const void *got, size_t size, const struct text *expected) {
    const char *bytes = got;
    size_t at = 0;
    while (at < size && at < expected->size && bytes[at] == expected->data[at])
        at++;
    if (at == size && at == expected->size)
        return true;
    diagnose("got %zu bytes and expected %zu; they differ at byte %zu", size, expected->size, at);
    return false;
}

void seed_random(uint64_t seed) {
    random_state = seed;
}

uint64_t random_below(uint64_t bound) {
    random_state = random_state * 6364136223846793005U + 1442695040888963407U;
    return (uint64_t)((__uint128_t)random_state * bound >> 64);
}

bool is_quick(void) {
    const char *setting = getenv("PERMGEN_QUICK_TESTS");
    return setting && *setting;
}
