/* Test results in TAP, and the small things that every test wants. */
#ifndef TESTS_TAP_H
#define TESTS_TAP_H

#include "reference.h"

#include <stdint.h>

/* Returns `passed`. A description must not hold a '#'. */
bool ok(bool passed, const char *format, ...) __attribute__((format(printf, 2, 3)));
void skip(const char *description, const char *reason);
void diagnose(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* Prints the plan, and returns the exit status. */
int done_testing(void);

/* Ends the test program if the test itself cannot go on. */
#define REQUIRE(condition) ((condition) ? (void)0 : bail_out(#condition, __FILE__, __LINE__))
_Noreturn void bail_out(const char *condition, const char *file, int line);

/* Says where they first differ, if they do. */
bool same_text(const void *got, size_t size, const struct text *expected);

/* The same numbers on every run. */
void seed_random(uint64_t seed);
uint64_t random_below(uint64_t bound);
#define PICK(array) (array)[random_below(sizeof(array) / sizeof *(array))]

/* Whether PERMGEN_QUICK_TESTS asks for fewer cases, as slow builds do. */
bool is_quick(void);

#endif
