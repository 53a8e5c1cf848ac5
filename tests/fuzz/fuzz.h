/* What the libFuzzer targets share. */
#ifndef TESTS_FUZZ_H
#define TESTS_FUZZ_H

#include <stdint.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

#define INSIST(condition) ((condition) ? (void)0 : abort())

/* A descriptor that holds the data. */
static inline int file_of(const uint8_t *data, size_t size) {
    const int fd = memfd_create("input", 0);
    INSIST(fd >= 0 && write(fd, data, size) == (ssize_t)size);
    return fd;
}

#endif
