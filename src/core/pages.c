#include "core/pages.h"

#include <stdlib.h>
#include <sys/mman.h>

uint8_t *large_buffer_new(size_t size) {
    enum { PAGE_BYTES = 64 << 10, HUGE_PAGE_BYTES = 2 << 20 };
    void *memory;
    if (posix_memalign(&memory, size < HUGE_PAGE_BYTES ? PAGE_BYTES : HUGE_PAGE_BYTES, size) != 0)
        return NULL;
    /* Huge pages save faults, and make pinning quicker. Nothing breaks if they are refused. */
    if (size >= HUGE_PAGE_BYTES)
        madvise(memory, size, MADV_HUGEPAGE);
    return memory;
}
