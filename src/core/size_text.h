/* Sizes as messages show them, such as "6.23 GB". */
#ifndef CORE_SIZE_TEXT_H
#define CORE_SIZE_TEXT_H

enum { SIZE_TEXT_BYTES = 32 };

/* `bytes` is a decimal number of any size. Returns `out`. */
const char *size_text(const char *bytes, char out[SIZE_TEXT_BYTES]);

#endif
