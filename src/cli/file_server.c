#include "cli/file_server.h"

#include "cli/messages.h"
#include "cli/signals.h"

#define FUSE_USE_VERSION 35

#include <errno.h>
#include <fcntl.h>
#include <fuse_lowlevel.h>
#include <inttypes.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { MOST_IDLE_THREADS = 16, ATTRIBUTE_SECONDS = 24 * 3600 };

/* The inode of the file, where the root is a directory. */
enum { INNER_FILE_ID = FUSE_ROOT_ID + 1 };

/* What one read needs. There are as many as there have been reads at once. */
struct reader {
    struct reader *next;
    permgen_cursor *cursor;
    int64_t offset; /* where the cursor is */
    char *buffer;
    size_t capacity;
};

struct server {
    const struct served_file *file;
    struct timespec mount_time;
    pthread_mutex_t lock; /* guards the next */
    struct reader *idle;
};

/* ---- Readers */

static void reader_free(struct reader *reader) {
    permgen_cursor_free(reader->cursor);
    free(reader->buffer);
    free(reader);
}

static struct reader *reader_new(const permgen_cursor *cursor) {
    struct reader *reader = calloc(1, sizeof *reader);
    if (!reader)
        return NULL;
    reader->cursor = permgen_cursor_open_another(cursor);
    if (reader->cursor)
        return reader;
    free(reader);
    return NULL;
}

/* One that is at the offset already, if there is one, or else the one idle for longest. */
static struct reader *take_reader(struct server *server, int64_t offset) {
    pthread_mutex_lock(&server->lock);
    struct reader **link = &server->idle;
    while (*link && (*link)->offset != offset && (*link)->next)
        link = &(*link)->next;
    struct reader *reader = *link;
    if (reader)
        *link = reader->next;
    pthread_mutex_unlock(&server->lock);
    return reader ? reader : reader_new(server->file->cursor);
}

static void put_back(struct server *server, struct reader *reader) {
    pthread_mutex_lock(&server->lock);
    reader->next = server->idle;
    server->idle = reader;
    pthread_mutex_unlock(&server->lock);
}

/* Returns an errno, or 0. */
static int read_text(struct reader *reader, int64_t offset, size_t wanted, size_t *size) {
    if (wanted > reader->capacity) {
        free(reader->buffer);
        reader->buffer = malloc(wanted);
        reader->capacity = reader->buffer ? wanted : 0;
        if (!reader->buffer)
            return ENOMEM;
    }
    char digits[24];
    snprintf(digits, sizeof digits, "%" PRId64, offset);
    if ((offset != reader->offset && permgen_cursor_seek_byte(reader->cursor, digits)) ||
        permgen_cursor_read(reader->cursor, reader->buffer, wanted, size)) {
        say("a read at byte %s failed: %s", digits, permgen_cursor_message(reader->cursor));
        reader->offset = -1;
        return EIO;
    }
    reader->offset = offset + (int64_t)*size;
    return 0;
}

/* ---- Requests */

static struct stat status_of(const struct server *server, fuse_ino_t inode) {
    const bool is_directory = server->file->is_in_directory && inode == FUSE_ROOT_ID;
    const int64_t size = is_directory ? 0 : server->file->size;
    return (struct stat){.st_ino = inode,
                         .st_mode = S_IRUSR | (is_directory ? S_IFDIR | S_IXUSR : S_IFREG),
                         .st_nlink = is_directory ? 2 : 1,
                         .st_uid = getuid(),
                         .st_gid = getgid(),
                         .st_size = size,
                         .st_blocks = size / 512 + (size % 512 != 0),
                         .st_blksize = 128 << 10,
                         .st_atim = server->mount_time,
                         .st_mtim = server->mount_time,
                         .st_ctim = server->mount_time};
}

static void on_getattr(fuse_req_t request, fuse_ino_t inode, struct fuse_file_info *info) {
    const struct stat status = status_of(fuse_req_userdata(request), inode);
    (void)info;
    fuse_reply_attr(request, &status, ATTRIBUTE_SECONDS);
}

static void on_lookup(fuse_req_t request, fuse_ino_t directory, const char *name) {
    const struct fuse_entry_param entry = {.ino = INNER_FILE_ID,
                                           .attr =
                                               status_of(fuse_req_userdata(request), INNER_FILE_ID),
                                           .attr_timeout = ATTRIBUTE_SECONDS,
                                           .entry_timeout = ATTRIBUTE_SECONDS};
    (void)directory;
    if (strcmp(name, SERVED_FILE_NAME) == 0)
        fuse_reply_entry(request, &entry);
    else
        fuse_reply_err(request, ENOENT);
}

/* One entry at a time. An offset is the number of those before. */
static void on_readdir(fuse_req_t request, fuse_ino_t directory, size_t wanted, off_t offset,
                       struct fuse_file_info *info) {
    static const char *const names[] = {".", "..", SERVED_FILE_NAME};
    enum { FILE_ENTRY = 2 };
    const struct stat status =
        status_of(fuse_req_userdata(request), offset == FILE_ENTRY ? INNER_FILE_ID : directory);
    char entry[64];
    const size_t size =
        offset >= 0 && offset <= FILE_ENTRY
            ? fuse_add_direntry(request, entry, sizeof entry, names[offset], &status, offset + 1)
            : 0;
    (void)info;
    fuse_reply_buf(request, entry, size <= wanted ? size : 0);
}

/* Reads go through the page cache, since mmap needs that. */
static void on_open(fuse_req_t request, fuse_ino_t inode, struct fuse_file_info *info) {
    (void)inode;
    info->keep_cache = true;
    fuse_reply_open(request, info);
}

static void on_read(fuse_req_t request, fuse_ino_t inode, size_t wanted, off_t offset,
                    struct fuse_file_info *info) {
    struct server *server = fuse_req_userdata(request);
    struct reader *reader = take_reader(server, offset);
    size_t size = 0;
    (void)inode, (void)info;
    const int failure = reader ? read_text(reader, offset, wanted, &size) : ENOMEM;
    if (failure)
        fuse_reply_err(request, failure);
    else
        fuse_reply_buf(request, reader->buffer, size);
    if (reader)
        put_back(server, reader);
}

/* ---- The session */

static void show_log(enum fuse_log_level level, const char *format, va_list arguments) {
    char message[1024];
    (void)level;
    vsnprintf(message, sizeof message, format, arguments);
    say("%.*s", (int)strcspn(message, "\n"), message);
}

/* libfuse ends the session at SIGINT, SIGTERM and SIGHUP, and these do the same for SIGQUIT. */
static struct fuse_session *_Atomic session_to_quit;
static volatile sig_atomic_t has_quit;

static void on_quit(int number) {
    (void)number;
    has_quit = true;
    fuse_session_exit(session_to_quit);
}

static void catch_quit(struct fuse_session *session) {
    session_to_quit = session;
    signal_replace_handler(SIGQUIT, SIG_DFL, on_quit);
}

static void release_quit(void) {
    signal_replace_handler(SIGQUIT, on_quit, SIG_DFL);
}

static int run_session(struct fuse_session *session, const struct served_file *file) {
    char size[32];
    if (!file->quiet)
        say("%s: mounted, with %s of text%s; to end, press Ctrl-C or use fusermount3 -u",
            file->path, permgen_size_text(permgen_cursor_text_bytes(file->cursor), size),
            file->is_in_directory ? " in " SERVED_FILE_NAME : "");
    sigset_t all;
    sigprocmask(SIG_SETMASK, &file->signals, &all);
    const int ending = fuse_session_loop_mt(
        session, &(struct fuse_loop_config){.max_idle_threads = MOST_IDLE_THREADS});
    sigprocmask(SIG_SETMASK, &all, NULL);
    if (ending < 0)
        say("%s: the mount failed: %s", file->path, strerror(-ending));
    return ending < 0 ? -1 : has_quit ? SIGQUIT : ending;
}

static int mount_session(struct fuse_session *session, const struct served_file *file) {
    if (fuse_session_mount(session, file->mount_point) != 0) {
        say("%s: cannot be mounted; %s. It takes fusermount3, from the package fuse3, and the "
            "right to mount",
            file->path,
            file->is_in_directory
                ? "Ubuntu allows that only in some places, such as your home directory and /tmp"
                : "Ubuntu and others allow that only on a directory, so give --mount an empty one, "
                  "which then holds " SERVED_FILE_NAME);
        return -1;
    }
    /* After a kill, fusermount3 wakes when its socket closes, and unmounts only if the device has
     * closed by then. Linux releases the highest descriptors first, so a high copy sees to that. */
    enum { ABOVE_THE_SOCKET = 100 };
    const int high_copy = fcntl(fuse_session_fd(session), F_DUPFD_CLOEXEC, ABOVE_THE_SOCKET);
    const int ending = run_session(session, file);
    if (high_copy >= 0)
        close(high_copy);
    fuse_session_unmount(session);
    return ending;
}

int serve_file(const struct served_file *file) {
    static const struct fuse_lowlevel_ops requests = {.lookup = on_lookup,
                                                      .getattr = on_getattr,
                                                      .readdir = on_readdir,
                                                      .open = on_open,
                                                      .read = on_read};
    /* Without allow_other, the kernel lets no other user in. With auto_unmount, fusermount3 stays
     * behind, and unmounts if the program is killed. */
    char *options[] = {"permgen",
                       "-oro,default_permissions,auto_unmount,fsname=permgen,subtype=permgen"};
    struct fuse_args arguments = FUSE_ARGS_INIT(2, options);
    struct server server = {.file = file, .lock = PTHREAD_MUTEX_INITIALIZER};
    clock_gettime(CLOCK_REALTIME, &server.mount_time);
    fuse_set_log_func(show_log);
    struct fuse_session *session =
        fuse_session_new(&arguments, &requests, sizeof requests, &server);
    fuse_opt_free_args(&arguments);
    if (!session)
        return -1;
    int ending = -1;
    if (fuse_set_signal_handlers(session) == 0) {
        catch_quit(session);
        ending = mount_session(session, file);
        release_quit();
        fuse_remove_signal_handlers(session);
    }
    fuse_session_destroy(session);
    for (struct reader *next; server.idle; server.idle = next) {
        next = server.idle->next;
        reader_free(server.idle);
    }
    return ending;
}
