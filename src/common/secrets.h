/* Takes passwords, tokens and keys out of a command line, since results are made to be shared. It
 * knows them by their names (--password x, API_KEY=x, ?token=x, Authorization: x), by their place
 * (user:x@host), and by the prefixes of well-known tokens. Nothing here allocates. */
#ifndef HPCPROF_COMMON_SECRETS_H
#define HPCPROF_COMMON_SECRETS_H

#include "src/common/base.h"

/* Joins arguments that each end in a zero byte, as in /proc/PID/cmdline, by spaces, with *** for
 * each secret. The last one may be cut short, but words[length] must be 0. Copies as much as fits,
 * always terminated, and returns `target`. */
const char *secrets_mask_arguments(char *target, size_t size, const char *words, size_t length);

/* Likewise for a line as a shell would read it. */
const char *secrets_mask_line(char *target, size_t size, const char *line);

#endif
