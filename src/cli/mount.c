#include "cli/mount.h"

#include "cli/file_server.h"
#include "cli/messages.h"
#include "cli/progress.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <unistd.h>

static bool refuse_path(const char *path, const char *fault) {
    say("%s: %s", path, fault);
    return false;
}

static bool is_empty_directory(const char *path) {
    DIR *directory = opendir(path);
    if (!directory)
        return false;
    const struct dirent *entry;
    do
        entry = readdir(directory);
    while (entry && (strcmp(entry->d_name, ".") == 0 || strcmp(entry->d_name, "..") == 0));
    closedir(directory);
    return !entry;
}

/* A mount would hide whatever the file or the directory holds. */
static bool check_path(struct served_file *file) {
    const char *path = file->path;
    struct stat status;
    struct statfs system; /* asked for too, since the status of a dead mount may still be cached */
    if (statfs(path, &system) != 0 || stat(path, &status) != 0)
        return errno == ENOENT ||
               refuse_path(path,
                           errno == ENOTCONN
                               ? "is left from a mount that was killed; free it with fusermount3 -u"
                               : strerror(errno));
    file->is_in_directory = S_ISDIR(status.st_mode);
    const bool is_file = S_ISREG(status.st_mode);
    if (file->is_in_directory ? is_empty_directory(path) : is_file && !status.st_size)
        return true;
    say("%s: %s; --mount needs an empty directory, an empty file or a new name", path,
        is_file || file->is_in_directory ? "holds data, or is mounted already"
                                         : "is not a regular file");
    return false;
}

static bool check_device(void) {
    if (access("/dev/fuse", R_OK | W_OK) == 0)
        return true;
    say("--mount needs /dev/fuse: %s; install fuse3 or, in a container, pass that device in",
        strerror(errno));
    return false;
}

static permgen_status find_size(permgen_cursor *cursor, int64_t *size) {
    if (permgen_cursor_seek_byte(cursor, "0") == PERMGEN_BAD_USAGE)
        return complain("--mount cannot go with --shuffle or --sample unless the lines are known "
                        "to have one width");
    const char *digits = permgen_cursor_text_bytes(cursor);
    char text[32];
    errno = 0;
    *size = strtoll(digits, NULL, 10);
    if (!errno)
        return PERMGEN_OK;
    say("--mount: the text is %s, and a file holds at most 9223372036854775807 bytes; see "
        "--limit-bytes",
        permgen_size_text(digits, text));
    return PERMGEN_FAILED;
}

static void remove_if_same(const char *path, int fd) {
    struct stat made, named;
    if (fstat(fd, &made) == 0 && lstat(path, &named) == 0 && made.st_dev == named.st_dev &&
        made.st_ino == named.st_ino && !named.st_size)
        unlink(path);
}

enum { NAME_BYTES = NAME_MAX + sizeof "./" };

/* Unmounting goes by name. From its own directory, the mount point keeps its name even if a
 * directory above it is renamed. */
static bool enter_parent(const char *path, char name[NAME_BYTES]) {
    char parent[PATH_MAX];
    if (!realpath(path, parent))
        return refuse_path(path, strerror(errno));
    char *slash = strrchr(parent, '/');
    snprintf(name, NAME_BYTES, ".%.*s", NAME_MAX + 1, slash);
    slash[1] = '\0';
    return chdir(parent) == 0 || refuse_path(path, strerror(errno));
}

/* Signals are blocked except while serving, so that none kills the program before it has removed
 * the file that it made. */
static bool serve_at(struct served_file file) {
    sigset_t all;
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, &file.signals);
    const int made = file.is_in_directory ? -1
                                          : open(file.path, O_RDONLY | O_CREAT | O_EXCL | O_CLOEXEC,
                                                 S_IRUSR | S_IWUSR);
    char name[NAME_BYTES];
    const bool is_ready =
        made >= 0 || (file.is_in_directory || errno == EEXIST
                          ? check_path(&file)
                          : refuse_path(file.path, strerror(errno == EISDIR ? ENOENT : errno)));
    const bool has_entered = is_ready && enter_parent(file.path, name);
    file.mount_point = has_entered ? name : file.path;
    const int ending = has_entered ? serve_file(&file) : -1;
    if (made >= 0) {
        remove_if_same(file.mount_point, made);
        close(made);
    }
    sigprocmask(SIG_SETMASK, &file.signals, NULL);
    if (ending > 0)
        raise(ending);
    return ending >= 0;
}

permgen_status mount_job(permgen_job *job, const char *path, bool quiet) {
    if (!fuse_is_built_in) {
        say("--mount: this permgen was built without FUSE");
        return PERMGEN_FAILED;
    }
    if (!*path)
        return complain("--mount: the name is empty");
    struct served_file file = {.path = path, .quiet = quiet};
    if (!check_path(&file) || !check_device())
        return PERMGEN_FAILED;
    permgen_status status = permgen_cursor_open(job, &file.cursor);
    progress_erase();
    if (!report(job, status))
        status = find_size(file.cursor, &file.size);
    if (!status && !serve_at(file))
        status = PERMGEN_FAILED;
    permgen_cursor_free(file.cursor);
    return status;
}
