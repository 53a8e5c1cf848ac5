#include "core/word.h"

#include <inttypes.h>
#include <stdio.h>

const char *origin_text(struct origin origin, char *out, size_t capacity) {
    if (origin.line)
        snprintf(out, capacity, "%s:%" PRIu64, origin.list, origin.line);
    else
        snprintf(out, capacity, "%s", origin.list);
    return out;
}
