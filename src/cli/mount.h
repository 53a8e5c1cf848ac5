/* --mount: shows a job's text as a read-only file, until it is unmounted. */
#ifndef CLI_MOUNT_H
#define CLI_MOUNT_H

#include "permgen.h"

#include <stdbool.h>

/* Prints its own messages. If a signal ends the mount, the program dies of it here. */
permgen_status mount_job(permgen_job *job, const char *path, bool quiet);

#endif
