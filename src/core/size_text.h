/* Sizes as messages show them, such as "6.23 GB". */
#ifndef CORE_SIZE_TEXT_H
#define CORE_SIZE_TEXT_H

#include <stdint.h>

enum { SIZE_TEXT_BYTES = 32 };

/* `bytes` is a decimal number of any size. Returns `out`. */
const char *size_text(const char *bytes, char out[SIZE_TEXT_BYTES]);

const char *size_text_of(uint64_t bytes, char out[SIZE_TEXT_BYTES]);

#endif
