#include "output/unfinished.h"

#include "core/io.h"
#include "output/journal.h"
#include "zstd/frame.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/file.h>
#include <unistd.h>

void unfinished_init(struct unfinished_file *file, const char *final_name) {
    *file = (struct unfinished_file){
        .final_name = final_name, .mode = 0666, .fd = -1, .journal_fd = -1};
    snprintf(file->name, sizeof file->name, "%s.part", final_name);
    snprintf(file->journal_name, sizeof file->journal_name, "%s.part.job", final_name);
}

bool unfinished_check_names(const struct unfinished_file *file, bool with_journal,
                            struct error *error) {
    struct stat status;
    if (lstat(with_journal ? file->journal_name : file->name, &status) == 0 ||
        errno != ENAMETOOLONG)
        return true;
    return fail(error, PERMGEN_FAILED,
                "%s: the name is too long: it needs room for %s while it is being written",
                file->final_name, with_journal ? ".part.job" : ".part");
}

bool fail_already_exists(const char *name, struct error *error) {
    return fail(error, PERMGEN_FAILED, "%s: already exists; use -f to replace it", name);
}

static bool fail_busy(const struct unfinished_file *file, struct error *error) {
    return fail(error, PERMGEN_FAILED, "%s: another permgen is writing it", file->final_name);
}

static bool name_leads_to(const char *name, int fd) {
    struct stat named, held;
    return fd >= 0 && lstat(name, &named) == 0 && fstat(fd, &held) == 0 && same_file(&named, &held);
}

bool unfinished_is_held(const struct unfinished_file *file) {
    return name_leads_to(file->name, file->fd);
}

static bool fail_not_held(const struct unfinished_file *file, struct error *error) {
    return fail(error, PERMGEN_FAILED, "%s: was removed or replaced while it was being written",
                file->name);
}

bool unfinished_check_held(const struct unfinished_file *file, struct error *error) {
    return unfinished_is_held(file) || fail_not_held(file, error);
}

/* ---- Opening */

static bool lock(const struct unfinished_file *file, int fd, struct error *error) {
    if (flock(fd, LOCK_EX | LOCK_NB) != 0) {
        if (errno == EWOULDBLOCK || errno == EACCES) /* SMB says the second */
            return fail_busy(file, error);
        const bool has_no_locks =
            errno == ENOLCK || errno == ENOSYS || errno == EOPNOTSUPP || errno == EINVAL;
        if (!has_no_locks)
            return fail_errno(error, "%s: cannot lock", file->name);
    }
    return name_leads_to(file->name, fd) || fail_busy(file, error);
}

void unfinished_narrow_mode(const struct unfinished_file *file, int fd) {
    struct stat status;
    if (fstat(fd, &status) == 0 && status.st_mode & 0777 & ~file->mode)
        fchmod(fd, status.st_mode & file->mode);
}

static bool file_passes(const char *name, bool (*test)(int fd)) {
    const int fd = open(name, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);
    const bool passes = fd >= 0 && test(fd);
    if (fd >= 0)
        close(fd);
    return passes;
}

bool unfinished_has_journal(const struct unfinished_file *file) {
    return file_passes(file->journal_name, journal_starts_as_one);
}

/* Browsers and downloaders use this ending too, so only a journal shows whose file it is. */
bool unfinished_refuse_old(const struct unfinished_file *file, struct error *error) {
    if (unfinished_has_journal(file))
        return fail(error, PERMGEN_FAILED,
                    "%s: is left from an unfinished run; use --resume to continue it, or -f to "
                    "discard it",
                    file->name);
    return fail(error, PERMGEN_FAILED,
                "%s: may be another program's, but permgen needs that name; move it or, if it is "
                "not wanted, use -f to delete it",
                file->name);
}

/* Holds the .part if it is kept, and frees the name if it is discarded. A link under that name is
 * never followed, and never written through. */
static bool deal_with_old_part(struct unfinished_file *file, enum old_files_policy policy,
                               uint64_t *kept_bytes, struct error *error) {
    struct stat status;
    if (lstat(file->name, &status) != 0)
        return errno == ENOENT || fail_errno(error, "%s", file->name);
    int fd = -1;
    if (S_ISREG(status.st_mode)) {
        fd = open(file->name, O_RDWR | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
        if (fd < 0)
            return fail_errno(error, "%s", file->name);
    }
    bool done = fd < 0 || (lock(file, fd, error) &&
                           (fstat(fd, &status) == 0 || fail_errno(error, "%s", file->name)));
    const bool is_plain = S_ISREG(status.st_mode) && status.st_nlink == 1;
    if (done && policy == KEEP_OLD_FILES && is_plain) {
        file->fd = fd;
        *kept_bytes = (uint64_t)status.st_size;
        unfinished_narrow_mode(file, fd);
        return true;
    }
    if (done && policy == DISCARD_OLD_FILES)
        done = unlink(file->name) == 0 || fail_errno(error, "%s", file->name);
    else if (done)
        done = is_plain ? unfinished_refuse_old(file, error)
                        : fail(error, PERMGEN_FAILED,
                               "%s: is a link, or not a file; use -f to discard it", file->name);
    if (fd >= 0)
        close(fd);
    return done;
}

static bool create_part(struct unfinished_file *file, struct error *error) {
    const int fd = open(file->name, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, file->mode);
    if (fd < 0)
        return errno == EEXIST ? fail_busy(file, error) : fail_errno(error, "%s", file->final_name);
    if (lock(file, fd, error)) {
        file->fd = fd;
        return true;
    }
    close(fd);
    return false;
}

static bool refuse_stranger(const struct unfinished_file *file, struct error *error) {
    return fail(
        error, PERMGEN_FAILED,
        "%s: is not permgen's, but permgen needs that name; move it, or use -f to replace it",
        file->journal_name);
}

/* A journal that is there describes some earlier .part. Any other file is not permgen's to remove,
 * unless the name is needed and the job may replace files. */
static bool deal_with_old_journal(const struct unfinished_file *file, enum old_files_policy policy,
                                  bool with_journal, struct error *error) {
    struct stat status;
    if (lstat(file->journal_name, &status) != 0)
        return true;
    if (unfinished_has_journal(file) || (with_journal && policy == DISCARD_OLD_FILES))
        return unlink(file->journal_name) == 0 || fail_errno(error, "%s", file->journal_name);
    return !with_journal || refuse_stranger(file, error);
}

bool unfinished_open(struct unfinished_file *file, enum old_files_policy policy, bool with_journal,
                     uint64_t *kept_bytes, struct error *error) {
    *kept_bytes = 0;
    if (!deal_with_old_part(file, policy, kept_bytes, error))
        return false;
    if (file->fd < 0)
        return create_part(file, error) && deal_with_old_journal(file, policy, with_journal, error);
    /* An empty .part gets a new journal if it has no valid one. */
    return *kept_bytes || access(file->journal_name, F_OK) != 0 ||
           file_passes(file->journal_name, journal_could_be_cut) || refuse_stranger(file, error);
}

bool unfinished_open_journal(struct unfinished_file *file, struct error *error) {
    file->journal_fd = open(file->journal_name, O_RDWR | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
    return file->journal_fd >= 0 || errno == ENOENT || fail_errno(error, "%s", file->journal_name);
}

static void close_journal(struct unfinished_file *file, bool keep) {
    if (!keep && name_leads_to(file->journal_name, file->journal_fd))
        unlink(file->journal_name);
    if (file->journal_fd >= 0)
        close(file->journal_fd);
    file->journal_fd = -1;
}

bool unfinished_create_journal(struct unfinished_file *file, struct error *error) {
    close_journal(file, false);
    file->journal_fd =
        open(file->journal_name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, file->mode);
    return file->journal_fd >= 0 || fail_errno(error, "%s: cannot write", file->journal_name);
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

bool unfinished_rename(struct unfinished_file *file, bool replace, struct error *error) {
    const char *name = file->final_name;
    if (!unfinished_check_held(file, error))
        return false;
    if (replace ? rename(file->name, name) != 0 : !rename_to_free_name(file->name, name))
        return errno == EEXIST ? fail_already_exists(name, error)
                               : fail_errno(error, "%s: cannot rename %s to it", name, file->name);
    /* Another run's .part may have taken the name between the check and the rename. */
    if (!name_leads_to(name, file->fd) && rename_to_free_name(name, file->name))
        return fail_not_held(file, error);
    unfinished_close(file, false);
    return true;
}

void unfinished_close(struct unfinished_file *file, bool keep) {
    close_journal(file, keep);
    if (!keep && unfinished_is_held(file))
        unlink(file->name);
    if (file->fd >= 0)
        close(file->fd);
    file->fd = -1;
}

bool unfinished_exists_beside(const struct unfinished_file *file, const struct stat *finished) {
    struct stat status;
    return lstat(file->name, &status) == 0 && !same_file(&status, finished);
}

void unfinished_tidy_finished(const struct unfinished_file *file, const struct stat *finished) {
    if (unfinished_exists_beside(file, finished))
        return;
    if (unfinished_has_journal(file))
        unlink(file->journal_name);
    struct stat status;
    if (lstat(file->name, &status) == 0 && same_file(&status, finished))
        unlink(file->name);
}

/* After a power cut, what was never synced may read as zeros. */
static bool starts_as_frames(int fd) {
    uint8_t head[FRAME_HEADER_BYTES] = {0};
    const ssize_t size = read_at(fd, head, sizeof head, 0);
    return size >= 0 &&
           (!get_le(head, 8) || frame_could_be_ours((struct bytes){head, (size_t)size}));
}

bool unfinished_could_be_ours(const struct unfinished_file *file) {
    return file_passes(file->name, starts_as_frames) &&
           (access(file->journal_name, F_OK) != 0 ||
            file_passes(file->journal_name, journal_could_be_cut));
}
