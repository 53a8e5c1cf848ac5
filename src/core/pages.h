/* Memory for large buffers. */
#ifndef CORE_PAGES_H
#define CORE_PAGES_H

#include <stddef.h>
#include <stdint.h>

/* Page-aligned, so that it can be pinned. NULL if memory ran out. Free it with free(). */
uint8_t *large_buffer_new(size_t size);

#endif
