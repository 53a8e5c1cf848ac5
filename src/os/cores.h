/* How many cores there are to use. */
#ifndef OS_CORES_H
#define OS_CORES_H

/* The cores that this process may use, by affinity and by cgroup quota. */
unsigned usable_cores(void);

/* The quota, in whole cores, that the files under `root` ("" for the system's) set; 0 if none. */
unsigned cgroup_cores(const char *root);

#endif
