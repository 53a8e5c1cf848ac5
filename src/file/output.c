#include "file/output.h"

#include "core/bounds.h"
#include "core/io.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/statvfs.h>
#include <unistd.h>

enum {
    FLUSH_BYTES = 4 << 20,
    PIPE_BYTES = 1 << 20,
    PIPE_WRITE_BYTES = 8 << 10, /* a write holds the pipe's lock, so a long one stalls the reader */
};

static bool set_names(struct output *output, const char *name, struct error *error) {
    *output = (struct output){.fd = -1, .lock = -1};
    if (!*name)
        return fail_usage(error, "--output: the name is empty");
    if (strlen(name) >= sizeof output->name)
        return fail(error, PERMGEN_FAILED, "the output's name is too long");
    snprintf(output->name, sizeof output->name, "%s", name);
    snprintf(output->part_name, sizeof output->part_name, "%s.part", name);
    snprintf(output->journal_name, sizeof output->journal_name, "%s.part.job", name);
    return true;
}

static bool examine_path(struct output *output, struct error *error) {
    const char *path = output->name;
    output->exists = stat(path, &output->status) == 0;
    if (!output->exists && errno != ENOENT)
        return fail_errno(error, "%s", path);
    if (output->exists && S_ISDIR(output->status.st_mode))
        return fail(error, PERMGEN_FAILED, "%s: is a directory; name a file in it", path);
    output->is_regular = !output->exists || S_ISREG(output->status.st_mode);
    output->type = output->is_regular ? OUTPUT_ATOMIC : OUTPUT_IN_PLACE;
    /* A symbolic link that leads nowhere takes the name too. */
    output->exists = output->exists || lstat(path, &output->status) == 0;
    return true;
}

static bool examine_descriptor(struct output *output, int fd, struct error *error) {
    if (fstat(fd, &output->status) != 0)
        return fail_errno(error, "%s", output->name);
    output->type = OUTPUT_DESCRIPTOR;
    output->exists = true;
    output->is_regular = S_ISREG(output->status.st_mode);
    output->fd = fd;
    return true;
}

bool output_examine(struct output *output, struct destination destination, struct error *error) {
    return set_names(output, destination.name, error) &&
           (destination.is_descriptor ? examine_descriptor(output, destination.fd, error)
                                      : examine_path(output, error));
}

static bool path_is_file(const char *path, const struct stat *file) {
    struct stat status;
    return stat(path, &status) == 0 && same_file(&status, file);
}

bool output_would_overwrite(const struct output *output, const struct stat *file) {
    if (output->is_regular && output->exists && same_file(&output->status, file))
        return true;
    return output->type == OUTPUT_ATOMIC &&
           (path_is_file(output->part_name, file) || path_is_file(output->journal_name, file));
}

static const char *directory_of(const struct output *output, char scratch[PATH_MAX]) {
    return dirname(memcpy(scratch, output->name, PATH_MAX));
}

uint64_t output_free_bytes(const struct output *output, bool discard_part) {
    char scratch[PATH_MAX];
    struct statvfs disk;
    if (!output->is_regular)
        return UINT64_MAX;
    const int result = output->type == OUTPUT_ATOMIC ? statvfs(directory_of(output, scratch), &disk)
                                                     : fstatvfs(output->fd, &disk);
    if (result != 0 || !disk.f_blocks)
        return UINT64_MAX;
    struct stat part;
    const bool frees =
        discard_part && output->type == OUTPUT_ATOMIC && lstat(output->part_name, &part) == 0;
    return disk.f_bavail * disk.f_frsize + (frees ? (uint64_t)part.st_blocks * 512 : 0);
}

bool output_refuse_existing(const struct output *output, struct error *error) {
    return fail(error, PERMGEN_FAILED, "%s: already exists; use -f to replace it", output->name);
}

static bool fail_busy(const struct output *output, struct error *error) {
    return fail(error, PERMGEN_FAILED, "%s: another permgen is writing it", output->name);
}

/* Takes the lock on an open .part, and checks that it still has that name. */
static bool lock_part(const struct output *output, int fd, struct stat *status,
                      struct error *error) {
    if (flock(fd, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK)
        return fail_busy(output, error); /* any other failure is a file system with no locks */
    struct stat named;
    if (fstat(fd, status) != 0)
        return fail_errno(error, "%s", output->part_name);
    return (lstat(output->part_name, &named) == 0 && same_file(&named, status)) ||
           fail_busy(output, error);
}

static bool adopt_part(struct output *output, int fd, struct error *error) {
    output->lock = fd;
    output->fd = fcntl(fd, F_DUPFD_CLOEXEC, 0);
    return output->fd >= 0 || fail_errno(error, "%s", output->part_name);
}

/* Leaves the output open if the .part is kept, and the name free if it is discarded. A link under
 * that name is never followed, and never written through. */
static bool deal_with_old_part(struct output *output, enum part_policy policy, uint64_t *part_bytes,
                               struct error *error) {
    struct stat status;
    if (lstat(output->part_name, &status) != 0)
        return errno == ENOENT || fail_errno(error, "%s", output->part_name);
    int fd = -1;
    if (S_ISREG(status.st_mode)) {
        fd = open(output->part_name, O_RDWR | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
        if (fd < 0)
            return fail_errno(error, "%s", output->part_name);
    }
    bool done = fd < 0 || lock_part(output, fd, &status, error);
    const bool is_plain = S_ISREG(status.st_mode) && status.st_nlink == 1;
    if (done && policy == PART_KEEP && is_plain) {
        *part_bytes = (uint64_t)status.st_size;
        return adopt_part(output, fd, error);
    }
    if (done && policy == PART_DISCARD)
        done = unlink(output->part_name) == 0 || fail_errno(error, "%s", output->part_name);
    else if (done)
        done = fail(error, PERMGEN_FAILED, "%s: %s; use %s-f to discard it", output->part_name,
                    is_plain ? "is left from an unfinished run" : "is a link, or not a file",
                    is_plain && access(output->journal_name, F_OK) == 0
                        ? "--resume to continue it, or "
                        : "");
    if (fd >= 0)
        close(fd);
    return done;
}

static bool create_part(struct output *output, struct error *error) {
    const int fd = open(output->part_name, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    if (fd < 0)
        return errno == EEXIST ? fail_busy(output, error) : fail_errno(error, "%s", output->name);
    struct stat status;
    if (!lock_part(output, fd, &status, error)) {
        close(fd);
        return false;
    }
    unlink(output->journal_name); /* one left there describes some other .part */
    return adopt_part(output, fd, error);
}

bool output_open(struct output *output, enum part_policy policy, uint64_t *part_bytes,
                 struct error *error) {
    *part_bytes = 0;
    if (output->type == OUTPUT_ATOMIC)
        return deal_with_old_part(output, policy, part_bytes, error) &&
               (output->fd >= 0 || create_part(output, error));
    if (output->type == OUTPUT_IN_PLACE)
        output->fd = open(output->name, O_WRONLY | O_NOCTTY | O_CLOEXEC);
    if (output->fd < 0)
        return fail_errno(error, "%s", output->name);
    /* A larger pipe has the writer and the reader wake each other less often. It may be refused. */
    if (S_ISFIFO(output->status.st_mode) && fcntl(output->fd, F_GETPIPE_SZ) < PIPE_BYTES)
        fcntl(output->fd, F_SETPIPE_SZ, PIPE_BYTES);
    return true;
}

bool output_write(struct output *output, struct bytes data, struct error *error) {
    const size_t step = S_ISFIFO(output->status.st_mode) ? PIPE_WRITE_BYTES : data.size;
    for (size_t at = 0; at < data.size; at += step)
        if (!write_all(output->fd, data.data + at, MIN(step, data.size - at)))
            return fail_errno(error, "%s: cannot write", output->name);
    output->unflushed += data.size;
    if (output->type == OUTPUT_ATOMIC && output->unflushed >= FLUSH_BYTES) {
        /* Gets the disk started, so that the last sync is short. That one reports any failure. */
        sync_file_range(output->fd, 0, 0, SYNC_FILE_RANGE_WRITE);
        output->unflushed = 0;
    }
    return true;
}

bool output_sync(struct output *output, struct error *error) {
    if (output->type != OUTPUT_ATOMIC || sync_to_disk(output->fd))
        return true;
    output->sync_failed = true;
    return fail_errno(error, "%s: cannot sync", output->name);
}

bool output_sync_directory(const struct output *output, struct error *error) {
    char scratch[PATH_MAX];
    const int fd = open(directory_of(output, scratch), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (fd < 0) /* a directory that may be written but not read cannot be synced */
        return true;
    const bool synced = sync_to_disk(fd) || errno == EINVAL ||
                        fail_errno(error, "%s: cannot sync its directory", output->name);
    close(fd);
    return synced;
}

static bool rename_part(const struct output *output, bool replace) {
    if (!replace) {
        if (renameat2(AT_FDCWD, output->part_name, AT_FDCWD, output->name, RENAME_NOREPLACE) == 0)
            return true;
        if (errno != EINVAL && errno != ENOSYS) /* NFS, for one, lacks the flag */
            return false;
    }
    return rename(output->part_name, output->name) == 0;
}

bool output_commit(struct output *output, bool replace, struct error *error) {
    if (output->type == OUTPUT_DESCRIPTOR)
        return true;
    if (!output_sync(output, error))
        return false;
    const int fd = output->fd;
    output->fd = -1;
    if (close(fd) != 0 && errno != EINTR)
        return fail_errno(error, "%s: cannot close", output->name);
    if (output->type == OUTPUT_IN_PLACE)
        return true;
    if (!rename_part(output, replace))
        return fail_errno(error, "%s: cannot rename %s to it", output->name, output->part_name);
    unlink(output->journal_name);
    close(output->lock);
    output->lock = -1;
    return output_sync_directory(output, error);
}

void output_close(struct output *output, bool keep_part) {
    if (output->lock >= 0 && !keep_part) {
        unlink(output->journal_name);
        unlink(output->part_name);
    }
    if (output->fd >= 0 && output->type != OUTPUT_DESCRIPTOR)
        close(output->fd);
    if (output->lock >= 0)
        close(output->lock);
    output->fd = output->lock = -1;
}
