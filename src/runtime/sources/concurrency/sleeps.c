/* The C library's calls in which a thread is idle, and waits for no other. Only
 * libhpcprof-threading.so has this file. */
#include <poll.h>
#include <sys/epoll.h>
#include <sys/select.h>
#include <unistd.h>

#include "src/runtime/base/next.h"
#include "src/runtime/core/activity.h"

/* NOLINTBEGIN(bugprone-macro-parentheses): lists of arguments */
#define SLEEP(result, name, parameters, arguments)              \
    EXPORTED result name parameters                             \
    {                                                           \
        return WHILE_BLOCKED(NULL, NULL, NEXT(name) arguments); \
    }
/* NOLINTEND(bugprone-macro-parentheses) */

// clang-format off
SLEEP(unsigned, sleep, (unsigned seconds), (seconds))
SLEEP(int, usleep, (useconds_t time), (time))
SLEEP(int, nanosleep, (const struct timespec *time, struct timespec *left), (time, left))
SLEEP(int, clock_nanosleep, (clockid_t clock, int flags, const struct timespec *time, struct timespec *left), (clock, flags, time, left))
SLEEP(int, poll, (struct pollfd *files, nfds_t count, int time), (files, count, time))
SLEEP(int, select, (int count, fd_set *in, fd_set *out, fd_set *odd, struct timeval *time), (count, in, out, odd, time))
SLEEP(int, epoll_wait, (int set, struct epoll_event *events, int count, int time), (set, events, count, time))
// clang-format on
