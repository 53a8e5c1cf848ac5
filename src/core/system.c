#include "core/system.h"

#include "core/bounds.h"

#include <limits.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

/* Reads the number at this place on a file's first line; 0 if there is none, as with "max". */
static long read_number(const char *directory, const char *name, int place) {
    char path[PATH_MAX + 32], line[64] = "", *next = line;
    snprintf(path, sizeof path, "%s/%s", directory, name);
    FILE *file = fopen(path, "re");
    if (!file)
        return 0;
    long number = 0;
    if (fgets(line, sizeof line, file))
        for (int i = 0; i <= place; i++)
            number = strtol(next, &next, 10);
    fclose(file);
    return number;
}

/* The lower of `cores` and the quota, rounded up. For both, 0 is no limit. */
static unsigned tighter(unsigned cores, long quota, long period) {
    if (quota <= 0 || period <= 0)
        return cores;
    const unsigned allowed = (unsigned)MIN((quota - 1) / period + 1, INT_MAX);
    return cores && cores < allowed ? cores : allowed;
}

/* A quota on any group above this one binds it too. */
static unsigned tightest_quota(unsigned cores, const char *root, const char *mount, char *group) {
    for (;;) {
        char directory[PATH_MAX];
        snprintf(directory, sizeof directory, "%s%s%s", root, mount, group);
        cores = tighter(cores, read_number(directory, "cpu.max", 0),
                        read_number(directory, "cpu.max", 1));
        cores = tighter(cores, read_number(directory, "cpu.cfs_quota_us", 0),
                        read_number(directory, "cpu.cfs_period_us", 0));
        char *slash = strrchr(group, '/');
        if (!slash)
            return cores;
        *slash = '\0';
    }
}

unsigned cgroup_cores(const char *root) {
    char line[PATH_MAX / 2];
    snprintf(line, sizeof line, "%s/proc/self/cgroup", root);
    FILE *groups = fopen(line, "re");
    if (!groups)
        return 0;
    unsigned cores = 0;
    while (fgets(line, sizeof line, groups)) {
        line[strcspn(line, "\n")] = '\0';
        char *group = strchr(line, '/');
        if (group && strncmp(line, "0::", 3) == 0)
            cores = tightest_quota(cores, root, "/sys/fs/cgroup", group);
        else if (group && (strstr(line, ":cpu,") || strstr(line, "cpu:")))
            cores = tightest_quota(cores, root, "/sys/fs/cgroup/cpu", group);
    }
    fclose(groups);
    return cores;
}

unsigned usable_cores(void) {
    cpu_set_t set;
    const long cores = sched_getaffinity(0, sizeof set, &set) == 0 ? CPU_COUNT(&set)
                                                                   : sysconf(_SC_NPROCESSORS_ONLN);
    return tighter(cgroup_cores(""), MAX(cores, 1), 1);
}

bool thread_start(pthread_t *thread, void *(*body)(void *), void *argument) {
    enum { STACK_BYTES = 2 << 20 }; /* not left to ulimit or the C library's default */
    pthread_attr_t attributes;
    sigset_t all, before;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_BYTES);
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    const int result = pthread_create(thread, &attributes, body, argument);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    pthread_attr_destroy(&attributes);
    return result == 0;
}

uint8_t *large_buffer_new(size_t size) {
    enum { PAGE_BYTES = 64 << 10, HUGE_PAGE_BYTES = 2 << 20 };
    void *memory;
    if (posix_memalign(&memory, size < HUGE_PAGE_BYTES ? PAGE_BYTES : HUGE_PAGE_BYTES, size) != 0)
        return NULL;
    /* Huge pages save faults, and make pinning quicker. Nothing breaks if they are refused. */
    if (size >= HUGE_PAGE_BYTES)
        madvise(memory, size, MADV_HUGEPAGE);
    return memory;
}
