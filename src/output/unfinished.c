#include "output/unfinished.h"

#include "core/io.h"
#include "output/journal.h"
#include "zstd/frame.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/file.h>
#include <unistd.h>

void part_init(struct part *part, const char *final_name) {
    *part = (struct part){.final_name = final_name, .mode = 0666, .fd = -1, .journal_fd = -1};
    snprintf(part->name, sizeof part->name, "%s.part", final_name);
    snprintf(part->journal_name, sizeof part->journal_name, "%s.part.job", final_name);
}

bool part_check_names(const struct part *part, bool with_journal, struct error *error) {
    struct stat status;
    if (lstat(with_journal ? part->journal_name : part->name, &status) == 0 ||
        errno != ENAMETOOLONG)
        return true;
    return fail(error, PERMGEN_FAILED,
                "%s: the name is too long: it needs room for %s while it is being written",
                part->final_name, with_journal ? ".part.job" : ".part");
}

bool fail_already_exists(const char *name, struct error *error) {
    return fail(error, PERMGEN_FAILED, "%s: already exists; use -f to replace it", name);
}

static bool fail_busy(const struct part *part, struct error *error) {
    return fail(error, PERMGEN_FAILED, "%s: another permgen is writing it", part->final_name);
}

static bool name_leads_to(const char *name, int fd) {
    struct stat named, held;
    return fd >= 0 && lstat(name, &named) == 0 && fstat(fd, &held) == 0 && same_file(&named, &held);
}

bool part_is_held(const struct part *part) {
    return name_leads_to(part->name, part->fd);
}

static bool fail_not_held(const struct part *part, struct error *error) {
    return fail(error, PERMGEN_FAILED, "%s: was removed or replaced while it was being written",
                part->name);
}

bool part_check_held(const struct part *part, struct error *error) {
    return part_is_held(part) || fail_not_held(part, error);
}

/* ---- Opening */

static bool lock(const struct part *part, int fd, struct error *error) {
    if (flock(fd, LOCK_EX | LOCK_NB) != 0) {
        if (errno == EWOULDBLOCK || errno == EACCES) /* SMB says the second */
            return fail_busy(part, error);
        const bool has_no_locks =
            errno == ENOLCK || errno == ENOSYS || errno == EOPNOTSUPP || errno == EINVAL;
        if (!has_no_locks)
            return fail_errno(error, "%s: cannot lock", part->name);
    }
    return name_leads_to(part->name, fd) || fail_busy(part, error);
}

void part_narrow_mode(const struct part *part, int fd) {
    struct stat status;
    if (fstat(fd, &status) == 0 && status.st_mode & 0777 & ~part->mode)
        fchmod(fd, status.st_mode & part->mode);
}

static bool file_passes(const char *name, bool (*test)(int fd)) {
    const int fd = open(name, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);
    const bool passes = fd >= 0 && test(fd);
    if (fd >= 0)
        close(fd);
    return passes;
}

bool part_has_journal(const struct part *part) {
    return file_passes(part->journal_name, journal_starts_as_one);
}

/* Browsers and downloaders use this ending too, so only a journal shows whose file it is. */
bool part_refuse_old(const struct part *part, struct error *error) {
    if (part_has_journal(part))
        return fail(error, PERMGEN_FAILED,
                    "%s: is left from an unfinished run; use --resume to continue it, or -f to "
                    "discard it",
                    part->name);
    return fail(error, PERMGEN_FAILED,
                "%s: may be another program's, but permgen needs that name; move it or, if it is "
                "not wanted, use -f to delete it",
                part->name);
}

/* Holds the .part if it is kept, and frees the name if it is discarded. A link under that name is
 * never followed, and never written through. */
static bool deal_with_old_part(struct part *part, enum part_policy policy, uint64_t *kept_bytes,
                               struct error *error) {
    struct stat status;
    if (lstat(part->name, &status) != 0)
        return errno == ENOENT || fail_errno(error, "%s", part->name);
    int fd = -1;
    if (S_ISREG(status.st_mode)) {
        fd = open(part->name, O_RDWR | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
        if (fd < 0)
            return fail_errno(error, "%s", part->name);
    }
    bool done = fd < 0 || (lock(part, fd, error) &&
                           (fstat(fd, &status) == 0 || fail_errno(error, "%s", part->name)));
    const bool is_plain = S_ISREG(status.st_mode) && status.st_nlink == 1;
    if (done && policy == PART_KEEP && is_plain) {
        part->fd = fd;
        *kept_bytes = (uint64_t)status.st_size;
        part_narrow_mode(part, fd);
        return true;
    }
    if (done && policy == PART_DISCARD)
        done = unlink(part->name) == 0 || fail_errno(error, "%s", part->name);
    else if (done)
        done = is_plain ? part_refuse_old(part, error)
                        : fail(error, PERMGEN_FAILED,
                               "%s: is a link, or not a file; use -f to discard it", part->name);
    if (fd >= 0)
        close(fd);
    return done;
}

static bool create_part(struct part *part, struct error *error) {
    const int fd = open(part->name, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, part->mode);
    if (fd < 0)
        return errno == EEXIST ? fail_busy(part, error) : fail_errno(error, "%s", part->final_name);
    if (lock(part, fd, error)) {
        part->fd = fd;
        return true;
    }
    close(fd);
    return false;
}

static bool refuse_stranger(const struct part *part, struct error *error) {
    return fail(
        error, PERMGEN_FAILED,
        "%s: is not permgen's, but permgen needs that name; move it, or use -f to replace it",
        part->journal_name);
}

/* A journal that is there describes some earlier .part. Any other file is not permgen's to remove,
 * unless the name is needed and the job may replace files. */
static bool deal_with_old_journal(const struct part *part, enum part_policy policy,
                                  bool with_journal, struct error *error) {
    struct stat status;
    if (lstat(part->journal_name, &status) != 0)
        return true;
    if (part_has_journal(part) || (with_journal && policy == PART_DISCARD))
        return unlink(part->journal_name) == 0 || fail_errno(error, "%s", part->journal_name);
    return !with_journal || refuse_stranger(part, error);
}

bool part_open(struct part *part, enum part_policy policy, bool with_journal, uint64_t *kept_bytes,
               struct error *error) {
    *kept_bytes = 0;
    if (!deal_with_old_part(part, policy, kept_bytes, error))
        return false;
    if (part->fd < 0)
        return create_part(part, error) && deal_with_old_journal(part, policy, with_journal, error);
    /* An empty .part gets a new journal if it has no valid one. */
    return *kept_bytes || access(part->journal_name, F_OK) != 0 ||
           file_passes(part->journal_name, journal_could_be_cut) || refuse_stranger(part, error);
}

bool part_open_journal(struct part *part, struct error *error) {
    part->journal_fd = open(part->journal_name, O_RDWR | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
    return part->journal_fd >= 0 || errno == ENOENT || fail_errno(error, "%s", part->journal_name);
}

static void close_journal(struct part *part, bool keep) {
    if (!keep && name_leads_to(part->journal_name, part->journal_fd))
        unlink(part->journal_name);
    if (part->journal_fd >= 0)
        close(part->journal_fd);
    part->journal_fd = -1;
}

bool part_create_journal(struct part *part, struct error *error) {
    close_journal(part, false);
    part->journal_fd =
        open(part->journal_name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, part->mode);
    return part->journal_fd >= 0 || fail_errno(error, "%s: cannot write", part->journal_name);
}

/* ---- Ending */

/* Fails with EEXIST if the new name is taken. */
static bool rename_to_free_name(const char *from, const char *to) {
    if (renameat2(AT_FDCWD, from, AT_FDCWD, to, RENAME_NOREPLACE) == 0)
        return true;
    if (errno != EINVAL && errno != ENOSYS)
        return false;
    /* NFS, for one, lacks that flag, but a link never replaces a file either. */
    if (link(from, to) == 0)
        return unlink(from) == 0;
    /* With no links, a last look is the best there is. */
    struct stat status;
    if (lstat(to, &status) != 0)
        return rename(from, to) == 0;
    errno = EEXIST;
    return false;
}

bool part_rename(struct part *part, bool replace, struct error *error) {
    const char *name = part->final_name;
    if (!part_check_held(part, error))
        return false;
    if (replace ? rename(part->name, name) != 0 : !rename_to_free_name(part->name, name))
        return errno == EEXIST ? fail_already_exists(name, error)
                               : fail_errno(error, "%s: cannot rename %s to it", name, part->name);
    /* Another run's .part may have taken the name between the check and the rename. */
    if (!name_leads_to(name, part->fd) && rename_to_free_name(name, part->name))
        return fail_not_held(part, error);
    part_close(part, false);
    return true;
}

void part_close(struct part *part, bool keep) {
    close_journal(part, keep);
    if (!keep && part_is_held(part))
        unlink(part->name);
    if (part->fd >= 0)
        close(part->fd);
    part->fd = -1;
}

bool part_is_unfinished(const struct part *part, const struct stat *finished) {
    struct stat status;
    return lstat(part->name, &status) == 0 && !same_file(&status, finished);
}

void part_tidy_finished(const struct part *part, const struct stat *finished) {
    if (part_is_unfinished(part, finished))
        return;
    if (part_has_journal(part))
        unlink(part->journal_name);
    struct stat status;
    if (lstat(part->name, &status) == 0 && same_file(&status, finished))
        unlink(part->name);
}

/* After a power cut, what was never synced may read as zeros. */
static bool starts_as_frames(int fd) {
    uint8_t head[FRAME_HEADER_BYTES] = {0};
    const ssize_t size = read_at(fd, head, sizeof head, 0);
    return size >= 0 &&
           (!get_le(head, 8) || frame_could_be_ours((struct bytes){head, (size_t)size}));
}

bool part_could_be_ours(const struct part *part) {
    return file_passes(part->name, starts_as_frames) &&
           (access(part->journal_name, F_OK) != 0 ||
            file_passes(part->journal_name, journal_could_be_cut));
}
