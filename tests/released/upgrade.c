/* The upgrade steps of NEWS, for a release's own test programs. Link with --wrap=permgen_set. */
#include "permgen.h"

#include <stdio.h>
#include <string.h>

/* NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): the linker's names */
permgen_status __real_permgen_set(permgen_job *job, const char *option, const char *value);
permgen_status __wrap_permgen_set(permgen_job *job, const char *option, const char *value);

/* Gives each UNIT to "require" once. Those programs give all of a job's demands together. */
permgen_status __wrap_permgen_set(permgen_job *job, const char *option, const char *value) {
    static _Thread_local char required[4096];
    if (strcmp(option, "require") == 0 && value) {
        char item[256];
        snprintf(item, sizeof item, "\n%s\n", value);
        if (strstr(required, item))
            return PERMGEN_OK;
        snprintf(required + strlen(required), sizeof required - strlen(required), "%s", item);
    } else if (strcmp(option, "place") != 0) {
        *required = '\0';
    }
    return __real_permgen_set(job, option, value);
}
/* NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */
