#include "core/size_text.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

/* Works on the digits, so that no size is too large and the locale has no say. */
const char *size_text(const char *bytes, char out[SIZE_TEXT_BYTES]) {
    static const char prefixes[] = "kMGTPE";
    const size_t digits = strlen(bytes), power = digits ? (digits - 1) / 3 : 0;
    const int whole = (int)(digits - 3 * power);
    if (!power)
        snprintf(out, SIZE_TEXT_BYTES, "%.3s B", bytes);
    else if (power < sizeof prefixes)
        snprintf(out, SIZE_TEXT_BYTES, "%.*s%s%.*s %cB", whole, bytes, whole < 3 ? "." : "",
                 3 - whole, bytes + whole, prefixes[power - 1]);
    else
        snprintf(out, SIZE_TEXT_BYTES, "%c.%.2se%u B", *bytes, bytes + 1, (unsigned)(digits - 1));
    return out;
}

const char *size_text_of(uint64_t bytes, char out[SIZE_TEXT_BYTES]) {
    char digits[SIZE_TEXT_BYTES];
    snprintf(digits, sizeof digits, "%" PRIu64, bytes);
    return size_text(digits, out);
}
