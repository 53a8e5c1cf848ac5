/* Makes one call fail, when preloaded.
 *
 * FAULT="CALL N ACTION" picks the Nth call of write, pread, fsync, fdatasync, close, flock, rename,
 * alloc or thread. ACTION is an errno name, "short", "signal NUMBER" or "run COMMAND". ENOSPC lasts
 * from then on. The file $FAULT_MARK appears if it happened.
 *
 *   FAULT_FAST_CLOCK=1    each look at the clock is two seconds later, for frequent checkpoints
 *   FAULT_STOPPED_CLOCK=1 the clock stands still, whatever FAULT_FAST_CLOCK is
 *   FAULT_FREE_BYTES=N    the free space of every disk
 *   FAULT_LACKS=flags     renameat2() takes no flags; with "flags,links", link() fails too
 *   FAULT_SYNC_LOG=FILE   holds the size that NAME.part had when it was last synced
 *   FAULT_ZSTD_VERSION=V  the version that libzstd claims */
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#define EXPORTED __attribute__((visibility("default")))

static char fault_call[16];
static const char *action = "";
static long fault_number;
static atomic_long calls, clock_readings;

/* gcc 12's ThreadSanitizer sets up a thread's signals at its first blocking call, and loses one
 * that comes just then. So the main thread makes that call first. */
__attribute__((constructor)) static void block_once(void) {
    usleep(0);
}

__attribute__((constructor)) static void read_fault(void) {
    const char *fault = getenv("FAULT");
    char *rest;
    if (!fault)
        return;
    const size_t length = strcspn(fault, " ");
    fault_number = strtol(fault + length, &rest, 10);
    action = rest + 1;
    snprintf(fault_call, sizeof fault_call, "%.*s", (int)length, fault);
    unsetenv("LD_PRELOAD");
}

static void write_file(const char *path, const char *text) {
    const int fd = path ? open(path, O_WRONLY | O_CREAT | O_TRUNC, 0666) : -1;
    syscall(SYS_write, fd, text, strlen(text));
    syscall(SYS_close, fd);
}

static bool strikes(const char *call) {
    if (strcmp(call, fault_call) != 0)
        return false;
    const long number = ++calls;
    if (number == fault_number)
        write_file(getenv("FAULT_MARK"), "");
    return number == fault_number || (number > fault_number && strcmp(action, "ENOSPC") == 0);
}

/* The main thread takes the signal. On a busy machine, a worker could finish the job first. */
static void send_signal(int number) {
    sigset_t pending;
    kill(getpid(), number);
    while (sigpending(&pending) == 0 && sigismember(&pending, number))
        usleep(1000);
    usleep(30000); /* for the handler to finish */
}

/* True if the call is to fail, with errno set. */
static bool act(void) {
    if (strncmp(action, "signal ", 7) == 0) {
        send_signal((int)strtol(action + 7, NULL, 10));
        return false;
    }
    if (strncmp(action, "run ", 4) == 0)
        return system(action + 4) != 0; /* NOLINT(cert-env33-c) */
    errno = strcmp(action, "EINTR") == 0    ? EINTR
            : strcmp(action, "ENOSPC") == 0 ? ENOSPC
            : strcmp(action, "EACCES") == 0 ? EACCES
            : strcmp(action, "ENOLCK") == 0 ? ENOLCK
            : strcmp(action, "ENOMEM") == 0 ? ENOMEM
                                            : EIO;
    return true;
}

static bool fails(const char *call) {
    return strikes(call) && act();
}

/* A signal comes in the middle of a write, which leaves a torn frame or record. */
EXPORTED ssize_t write(int fd, const void *buf, size_t n) {
    if (!strikes("write"))
        return syscall(SYS_write, fd, buf, n);
    if (*action == 'E')
        return act() ? -1 : 0;
    const ssize_t written = syscall(SYS_write, fd, buf, (n + 1) / 2);
    if (strcmp(action, "short") != 0)
        act();
    return written;
}

EXPORTED ssize_t pread(int fd, void *buf, size_t nbytes, off_t offset) {
    return fails("pread") ? -1 : syscall(SYS_pread64, fd, buf, nbytes, offset);
}

/* Nothing is really synced: the tests lose data by hand, and are the quicker for it. */
EXPORTED int fsync(int fd) {
    char link[32], path[4096] = "", size[32];
    struct stat status;
    if (fails("fsync"))
        return -1;
    snprintf(link, sizeof link, "/proc/self/fd/%d", fd);
    const ssize_t length = readlink(link, path, sizeof path - 1);
    if (length > 5 && strcmp(path + length - 5, ".part") == 0 && fstat(fd, &status) == 0) {
        snprintf(size, sizeof size, "%ld\n", (long)status.st_size);
        write_file(getenv("FAULT_SYNC_LOG"), size);
    }
    return 0;
}

EXPORTED int fdatasync(int fildes) {
    (void)fildes;
    return fails("fdatasync") ? -1 : 0;
}

EXPORTED int close(int fd) {
    const int result = (int)syscall(SYS_close, fd);
    return fails("close") ? -1 : result;
}

EXPORTED int flock(int fd, int operation) {
    return fails("flock") ? -1 : (int)syscall(SYS_flock, fd, operation);
}

EXPORTED int statvfs(const char *file, struct statvfs *buf) {
    __typeof__(statvfs) *real;
    *(void **)&real = dlsym(RTLD_NEXT, "statvfs");
    const char *bytes = getenv("FAULT_FREE_BYTES");
    const int result = real(file, buf);
    if (bytes)
        buf->f_bavail = strtoul(bytes, NULL, 10), buf->f_frsize = 1;
    return result;
}

static bool lacks(const char *feature, int error) {
    const char *features = getenv("FAULT_LACKS");
    errno = error;
    return features && strstr(features, feature);
}

EXPORTED int link(const char *from, const char *to) {
    return lacks("links", EPERM) ? -1 : linkat(AT_FDCWD, from, AT_FDCWD, to, 0);
}

EXPORTED int renameat2(int oldfd, const char *old, int newfd, const char *new, unsigned flags) {
    if (flags && lacks("flags", EINVAL))
        return -1;
    return fails("rename") ? -1 : (int)syscall(SYS_renameat2, oldfd, old, newfd, new, flags);
}

EXPORTED int rename(const char *old, const char *new) {
    return renameat2(AT_FDCWD, old, AT_FDCWD, new, 0);
}

EXPORTED int clock_gettime(clockid_t clock_id, struct timespec *tp) {
    const int result = (int)syscall(SYS_clock_gettime, clock_id, tp);
    const char *is_fast = getenv("FAULT_FAST_CLOCK");
    if (getenv("FAULT_STOPPED_CLOCK"))
        *tp = (struct timespec){.tv_sec = 1};
    else if (is_fast && *is_fast == '1')
        tp->tv_sec += 2 * ++clock_readings;
    return result;
}

EXPORTED const char *ZSTD_versionString(void) {
    const char *(*real)(void), *claimed = getenv("FAULT_ZSTD_VERSION");
    *(void **)&real = dlsym(RTLD_NEXT, "ZSTD_versionString");
    return claimed ? claimed : real();
}

EXPORTED int pthread_create(pthread_t *newthread, const pthread_attr_t *attr,
                            void *(*start_routine)(void *), void *arg) {
    __typeof__(pthread_create) *real;
    *(void **)&real = dlsym(RTLD_NEXT, "pthread_create");
    return fails("thread") ? EAGAIN : real(newthread, attr, start_routine, arg);
}

#if defined(__GLIBC__) && !defined(__SANITIZE_ADDRESS__) && !defined(__SANITIZE_THREAD__)
/* NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): glibc's own names */
void *__libc_malloc(size_t size);
void *__libc_calloc(size_t count, size_t size);
void *__libc_realloc(void *memory, size_t size);
void *__libc_memalign(size_t alignment, size_t size);
/* NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */

EXPORTED void *malloc(size_t size) {
    return fails("alloc") ? NULL : __libc_malloc(size);
}

EXPORTED void *calloc(size_t nmemb, size_t size) {
    return fails("alloc") ? NULL : __libc_calloc(nmemb, size);
}

EXPORTED void *realloc(void *ptr, size_t size) {
    return fails("alloc") ? NULL : __libc_realloc(ptr, size);
}

EXPORTED void *aligned_alloc(size_t alignment, size_t size) {
    return fails("alloc") ? NULL : __libc_memalign(alignment, size);
}

EXPORTED int posix_memalign(void **memptr, size_t alignment, size_t size) {
    *memptr = aligned_alloc(alignment, size);
    return *memptr ? 0 : ENOMEM;
}
#endif
