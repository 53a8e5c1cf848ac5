/* The fastest that a mount could be: a file of a petabyte whose server only fills its buffers.
 * "filled_mount EMPTY_FILE" serves it until it is unmounted. */
#define FUSE_USE_VERSION 35

#include <errno.h>
#include <fuse_lowlevel.h>
#include <string.h>

static void on_getattr(fuse_req_t request, fuse_ino_t inode, struct fuse_file_info *info) {
    const struct stat status = {
        .st_ino = inode, .st_mode = S_IFREG | S_IRUSR, .st_nlink = 1, .st_size = (off_t)1 << 50};
    (void)info;
    fuse_reply_attr(request, &status, 3600);
}

static void on_read(fuse_req_t request, fuse_ino_t inode, size_t size, off_t offset,
                    struct fuse_file_info *info) {
    static _Thread_local char buffer[1 << 20];
    (void)inode, (void)offset, (void)info;
    if (size > sizeof buffer)
        fuse_reply_err(request, EINVAL);
    else
        fuse_reply_buf(request, memset(buffer, 'a', size), size);
}

int main(int count, char **arguments) {
    static const struct fuse_lowlevel_ops requests = {.getattr = on_getattr, .read = on_read};
    struct fuse_args name = FUSE_ARGS_INIT(1, arguments);
    struct fuse_session *session = fuse_session_new(&name, &requests, sizeof requests, NULL);
    return count != 2 || !session || fuse_session_mount(session, arguments[1]) != 0 ||
           fuse_session_loop_mt(session, &(struct fuse_loop_config){.max_idle_threads = 16}) != 0;
}
