#include "input/list.h"

#include "core/bounds.h"
#include "core/io.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdlib.h>
#include <unistd.h>

bool list_init(struct list *list, enum list_type type, const char *name, struct bytes contents,
               int fd) {
    *list = (struct list){.type = type, .name = strdup(name), .fd = -1, .spool = -1};
    if (type == LIST_FD) {
        const off_t start = lseek(fd, 0, SEEK_CUR);
        list->start = start > 0 ? (uint64_t)start : 0;
        list->fd = fd;
    }
    if (list->name &&
        (!contents.size || buffer_append(&list->contents, contents.data, contents.size)))
        return true;
    free(list->name);
    return false;
}

void list_destroy(struct list *list) {
    if (list->type == LIST_PATH && list->fd >= 0)
        close(list->fd);
    if (list->spool >= 0)
        close(list->spool);
    buffer_free(&list->contents);
    free(list->name);
}

static bool is_in_memory(const struct list *list) {
    return list->type == LIST_WORD || list->type == LIST_MEMORY;
}

static bool check_unchanged(struct list *list, struct error *error) {
    struct stat now;
    if (fstat(list->fd, &now) != 0)
        return fail_errno(error, "%s", list->name);
    if (!list->seen)
        list->first_seen = now;
    list->seen = true;
    const struct stat *then = &list->first_seen;
    if (same_file(&now, then) && now.st_size == then->st_size &&
        now.st_mtim.tv_sec == then->st_mtim.tv_sec && now.st_mtim.tv_nsec == then->st_mtim.tv_nsec)
        return true;
    return fail(error, PERMGEN_FAILED, "%s: changed while it was being read", list->name);
}

bool list_open(struct list *list, bool again, struct error *error) {
    list->offset = 0;
    list->spooling = again;
    if (list->spooled < list->streamed)
        return fail(error, PERMGEN_FAILED, "%s: a pipe can be read only once", list->name);
    if (is_in_memory(list) || list->is_stream)
        return true;

    /* Without O_NONBLOCK, opening a FIFO would wait for its writer and could not be stopped. */
    if (list->type == LIST_PATH && list->fd < 0)
        list->fd = open(list->name, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
    struct stat status;
    if (list->fd < 0 || fstat(list->fd, &status) != 0) {
        const bool may_be_word = errno == ENOENT && !list->is_one_of && !strpbrk(list->name, "/.");
        fail_errno(error, "%s", list->name);
        if (may_be_word)
            error_append(error, "; to permute it as a word, give it with -w");
        return false;
    }
    if (S_ISDIR(status.st_mode))
        return fail_input(error, "%s: is a directory; name the lists inside it", list->name);
    list->is_stream = !S_ISREG(status.st_mode);
    return true;
}

void list_close(struct list *list) {
    if (list->type == LIST_PATH && list->fd >= 0 && (!list->is_stream || list->stream_ended)) {
        close(list->fd);
        list->fd = -1;
    }
}

static bool spool(struct list *list, const uint8_t *data, size_t size, struct error *error) {
    if (list->spool < 0)
        list->spool = temporary_file_open();
    if (list->spool < 0 || !write_all(list->spool, data, size))
        return fail_errno(error, "%s: cannot keep a copy in %s (TMPDIR)", list->name,
                          temporary_directory());
    list->spooled += size;
    return true;
}

static bool is_readable(int fd, int timeout_ms) {
    return poll(&(struct pollfd){.fd = fd, .events = POLLIN}, 1, timeout_ms) > 0;
}

static bool read_stream(struct list *list, uint8_t *out, size_t capacity, size_t *size,
                        const struct stop *stop, struct error *error) {
    ssize_t got = list->stream_ended ? 0 : -1;
    while (got < 0) {
        if (!stop_check(stop, error))
            return false;
        if (!is_readable(list->fd, STOP_CHECK_MS))
            continue;
        got = read(list->fd, out, capacity);
        if (got < 0 && errno != EINTR && errno != EAGAIN)
            return fail_errno(error, "%s", list->name);
    }
    *size = (size_t)got;
    list->stream_ended = got == 0;
    list->streamed += *size;
    return !list->spooling || !got || spool(list, out, *size, error);
}

static bool read_file(struct list *list, int fd, uint64_t start, uint8_t *out, size_t capacity,
                      size_t *size, struct error *error) {
    const ssize_t got = read_at(fd, out, capacity, start + list->offset);
    if (got < 0)
        return fail_errno(error, "%s", list->name);
    *size = (size_t)got;
    return true;
}

bool list_read(struct list *list, uint8_t *out, size_t capacity, size_t *size,
               const struct stop *stop, struct error *error) {
    bool done = true;
    *size = 0;
    if (!stop_check(stop, error))
        return false;
    if (is_in_memory(list)) {
        *size = MIN(capacity, list->contents.size - list->offset);
        if (*size)
            memcpy(out, list->contents.data + list->offset, *size);
    } else if (!list->is_stream) {
        done = read_file(list, list->fd, list->start, out, capacity, size, error) &&
               check_unchanged(list, error);
    } else if (list->offset < list->spooled) {
        done = read_file(list, list->spool, 0, out, capacity, size, error);
    } else {
        done = read_stream(list, out, capacity, size, stop, error);
    }
    list->offset += *size;
    return done;
}

bool list_would_block(const struct list *list) {
    return list->is_stream && !list->stream_ended && list->offset >= list->spooled &&
           !is_readable(list->fd, 0);
}

bool list_status(const struct list *list, struct stat *status) {
    return !is_in_memory(list) &&
           (list->type == LIST_FD ? fstat(list->fd, status) : stat(list->name, status)) == 0;
}

bool list_is_at_rest(const struct list *list) {
    struct stat status;
    return is_in_memory(list) || (list_status(list, &status) && S_ISREG(status.st_mode));
}
