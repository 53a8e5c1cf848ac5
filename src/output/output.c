#include "output/output.h"

#include "core/bounds.h"
#include "core/io.h"
#include "core/system.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <libgen.h>
#include <linux/magic.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/statvfs.h>
#include <sys/vfs.h>
#include <unistd.h>

static void *flush(void *self) {
    struct flusher *flusher = self;
    while (!flusher->failure && fdatasync(flusher->fd) != 0)
        flusher->failure = errno == EINTR ? 0 : errno;
    flusher->is_busy = false;
    return NULL;
}

bool flusher_start(struct flusher *flusher, int fd) {
    if (flusher->is_busy || !flusher_wait(flusher))
        return false;
    flusher->fd = fd;
    flusher->is_busy = true;
    flusher->has_thread = thread_start(&flusher->thread, flush, flusher);
    if (!flusher->has_thread)
        flusher->is_busy = false;
    return flusher->has_thread;
}

bool flusher_wait(struct flusher *flusher) {
    if (flusher->has_thread)
        pthread_join(flusher->thread, NULL);
    flusher->has_thread = false;
    if (flusher->failure)
        errno = flusher->failure;
    return !flusher->failure;
}

enum { LEAST_FLUSH_BYTES = 512 << 10, MOST_FLUSH_BYTES = 4 << 20, MOST_LINKS = 40 };

static const char *directory_of(const char *path, char scratch[PATH_MAX]) {
    snprintf(scratch, PATH_MAX, "%s", path);
    return dirname(scratch);
}

bool number_name(const char *pattern, uint64_t number, uint64_t count, char name[PATH_MAX],
                 struct error *error) {
    const int digits = snprintf(NULL, 0, "%" PRIu64, count);
    size_t size = 0;
    for (const char *mark; size < PATH_MAX && (mark = strstr(pattern, "{n}")); pattern = mark + 3)
        size += (size_t)snprintf(name + size, PATH_MAX - size, "%.*s%0*" PRIu64,
                                 (int)(mark - pattern), pattern, digits, number);
    if (size + strlen(pattern) >= PATH_MAX)
        return fail(error, PERMGEN_FAILED, "the output's name is too long");
    snprintf(name + size, PATH_MAX - size, "%s", pattern);
    return true;
}

/* ---- Examining */

/* Whether the path, or a link on the way from it, is in /proc, as /dev/fd/3 is. Such a name stands
 * for a file that is already open, and cannot be replaced. Sets `path` to that name. */
static bool leads_through_proc(char path[PATH_MAX]) {
    for (int links = 0; links < MOST_LINKS; links++) {
        char scratch[PATH_MAX], target[PATH_MAX] = "";
        const char *directory = directory_of(path, scratch);
        struct statfs system;
        if (statfs(directory, &system) == 0 && system.f_type == PROC_SUPER_MAGIC)
            return true;
        if (readlink(path, target, sizeof target - 1) < 0 ||
            snprintf(path, PATH_MAX, "%s/%s", *target == '/' ? "" : directory, target) >= PATH_MAX)
            return false;
    }
    return false;
}

/* Through its own descriptor, the output starts where the caller's redirection says. */
static void use_open_file(struct output *output, const char *proc_name) {
    const char *slash = strrchr(proc_name, '/');
    const long fd = strtol(slash ? slash + 1 : proc_name, NULL, 10);
    struct stat status;
    const bool is_own = fstat((int)fd, &status) == 0 && same_file(&status, &output->status);
    output->type = is_own ? OUTPUT_DESCRIPTOR : OUTPUT_IN_PLACE;
    output->fd = is_own ? (int)fd : -1;
}

static bool examine_path(struct output *output, struct error *error) {
    const char *path = output->name;
    char followed[PATH_MAX];
    const bool is_open_file = leads_through_proc(memcpy(followed, path, PATH_MAX));
    output->exists = stat(path, &output->status) == 0;
    if (!output->exists && (errno != ENOENT || is_open_file))
        return fail_errno(error, "%s", path);
    if (output->exists && S_ISDIR(output->status.st_mode))
        return fail(error, PERMGEN_FAILED, "%s: is a directory; name a file in it", path);
    output->is_regular = !output->exists || S_ISREG(output->status.st_mode);
    output->type = output->is_regular ? OUTPUT_ATOMIC : OUTPUT_IN_PLACE;
    if (is_open_file && output->is_regular)
        use_open_file(output, followed);
    else if (output->exists)
        output_keep_as_private_as(output, &output->status);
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
    *output = (struct output){.fd = -1};
    if (!*destination.name)
        return fail_usage(error, "--output: the name is empty");
    if (snprintf(output->name, sizeof output->name, "%s", destination.name) >= PATH_MAX)
        return fail(error, PERMGEN_FAILED, "the output's name is too long");
    unfinished_init(&output->unfinished, output->name);
    return destination.is_descriptor ? examine_descriptor(output, destination.fd, error)
                                     : examine_path(output, error);
}

bool output_check_directory(const struct output *output, struct error *error) {
    char scratch[PATH_MAX];
    return eaccess(directory_of(output->name, scratch), W_OK | X_OK) == 0 ||
           fail_errno(error, "%s", output->name);
}

static bool path_is_file(const char *path, const struct stat *file) {
    struct stat status;
    return stat(path, &status) == 0 && same_file(&status, file);
}

bool output_would_overwrite(const struct output *output, const struct stat *file) {
    if (output->is_regular && output->exists && same_file(&output->status, file))
        return true;
    return output->type == OUTPUT_ATOMIC && (path_is_file(output->unfinished.name, file) ||
                                             path_is_file(output->unfinished.journal_name, file));
}

static gid_t group_of_new_file(const struct output *output) {
    char scratch[PATH_MAX];
    struct stat directory;
    const bool is_inherited =
        stat(directory_of(output->name, scratch), &directory) == 0 && directory.st_mode & S_ISGID;
    return is_inherited ? directory.st_gid : getegid();
}

void output_keep_as_private_as(struct output *output, const struct stat *file) {
    const mode_t mode = file->st_mode;
    /* A file with no name, such as a shell's here-document, has a mode that nobody chose. */
    if (!S_ISREG(mode) || !file->st_nlink || (mode & S_IRGRP && mode & S_IROTH))
        return;
    /* With another group, both the new file's group and its others have users who are kept out. */
    const mode_t readers = mode & S_IRGRP ? S_IRWXG : mode & S_IROTH ? S_IRWXO : 0;
    output->unfinished.mode &=
        S_IRWXU | (file->st_gid == group_of_new_file(output) ? mode & readers : 0);
}

uint64_t output_free_bytes(const struct output *output, bool discard_unfinished) {
    char scratch[PATH_MAX];
    struct statvfs disk;
    if (!output->is_regular)
        return UINT64_MAX;
    const bool is_atomic = output->type == OUTPUT_ATOMIC;
    const char *path = is_atomic ? directory_of(output->name, scratch) : output->name;
    const int result = output->fd >= 0 ? fstatvfs(output->fd, &disk) : statvfs(path, &disk);
    if (result != 0 || !disk.f_blocks)
        return UINT64_MAX;
    struct stat part;
    const bool frees =
        discard_unfinished && is_atomic && lstat(output->unfinished.name, &part) == 0;
    return disk.f_bavail * disk.f_frsize + (frees ? (uint64_t)part.st_blocks * 512 : 0);
}

/* ---- Writing */

/* Without O_NONBLOCK, opening a FIFO would wait for its reader and could not be stopped. */
static bool open_in_place(struct output *output, const struct stop *stop, struct error *error) {
    const bool is_fifo = S_ISFIFO(output->status.st_mode);
    const int flags = O_WRONLY | O_NOCTTY | O_CLOEXEC | (is_fifo ? O_NONBLOCK : 0) |
                      (output->is_regular ? O_APPEND : 0);
    while ((output->fd = open(output->name, flags)) < 0) {
        if (!is_fifo || errno != ENXIO)
            return fail_errno(error, "%s", output->name);
        if (!stop_check(stop, error))
            return false;
        poll(NULL, 0, STOP_CHECK_MS / 10);
    }
    return true;
}

bool output_open(struct output *output, const struct stop *stop, struct error *error) {
    if (output->type == OUTPUT_ATOMIC) {
        /* Closing this one can report a failure, while the part's own still holds the lock. */
        output->fd = fcntl(output->unfinished.fd, F_DUPFD_CLOEXEC, 0);
        return output->fd >= 0 || fail_errno(error, "%s", output->unfinished.name);
    }
    if (output->type == OUTPUT_IN_PLACE && !open_in_place(output, stop, error))
        return false;
    const mode_t mode = output->status.st_mode;
    output->has_reader = S_ISFIFO(mode) || S_ISSOCK(mode) || isatty(output->fd);
    if (output->has_reader)
        reader_link_open(&output->reader, output->fd, mode);
    return true;
}

static bool write_to_disk(struct output *output, struct bytes data, size_t *written) {
    if (!write_all(output->fd, data.data, data.size))
        return false;
    *written += data.size;
    output->unflushed += data.size;
    /* The last sync waits for one such step, which must be small beside the whole file. */
    const uint64_t step = MIN(MAX(output->flushed / 16, LEAST_FLUSH_BYTES), MOST_FLUSH_BYTES);
    if (output->type == OUTPUT_ATOMIC && output->unflushed >= step) {
        flusher_start(&output->flusher, output->fd);
        output->flushed += output->unflushed;
        output->unflushed = 0;
    }
    return true;
}

bool output_write_some(struct output *output, struct bytes data, size_t *written,
                       struct error *error) {
    return (output->has_reader ? reader_link_write(&output->reader, data, written)
                               : write_to_disk(output, data, written)) ||
           fail_errno(error, "%s: cannot write", output->name);
}

bool output_sync_in_background(struct output *output) {
    if (output->flusher.is_busy)
        return false;
    if (output->type != OUTPUT_ATOMIC || output->is_in_last_sync)
        return true;
    output->is_in_last_sync = flusher_start(&output->flusher, output->fd);
    return !output->is_in_last_sync;
}

bool output_sync(struct output *output, struct error *error) {
    if (output->type != OUTPUT_ATOMIC ||
        (flusher_wait(&output->flusher) && (output->is_in_last_sync || sync_to_disk(output->fd))))
        return true;
    output->sync_failed = true;
    return fail_errno(error, "%s: cannot sync", output->name);
}

bool output_sync_directory(const struct output *output, struct error *error) {
    if (output->type != OUTPUT_ATOMIC)
        return true;
    char scratch[PATH_MAX];
    const int fd = open(directory_of(output->name, scratch), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (fd < 0) /* a directory that may be written but not read cannot be synced */
        return true;
    const bool synced = sync_to_disk(fd) || errno == EINVAL ||
                        fail_errno(error, "%s: cannot sync its directory", output->name);
    close(fd);
    return synced;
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
    return output->type == OUTPUT_IN_PLACE ||
           unfinished_rename(&output->unfinished, replace, error);
}

void output_close(struct output *output, bool keep_unfinished) {
    flusher_wait(&output->flusher);
    reader_link_close(&output->reader);
    if (output->fd >= 0 && output->type != OUTPUT_DESCRIPTOR)
        close(output->fd);
    output->fd = -1;
    unfinished_close(&output->unfinished, keep_unfinished);
}
