/* Reads and writes that survive short counts and EINTR. On failure, errno says why. */
#ifndef CORE_IO_H
#define CORE_IO_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/stat.h>
#include <sys/types.h>

bool write_all(int fd, const void *data, size_t size);

/* Returns less than `size` only at the end of the file, and -1 on failure. */
ssize_t read_at(int fd, void *data, size_t size, uint64_t offset);

/* Waits until all that was written to `fd` is on the disk. */
bool sync_to_disk(int fd);

/* TMPDIR, or /tmp. */
const char *temporary_directory(void);

/* A file there that has no name, and that only this user could have opened. -1 on failure. */
int temporary_file_open(void);

static inline bool same_file(const struct stat *a, const struct stat *b) {
    return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

#endif
