/* How hpcreport ends, and what it says on standard error. */
#ifndef HPCPROF_REPORTS_STATUS_H
#define HPCPROF_REPORTS_STATUS_H

#include "src/common/base.h"

enum status {
    STATUS_DONE = 0,
    STATUS_UNREADABLE = 1, /* also for output that cannot be written */
    STATUS_USAGE = 2,
    STATUS_SLOWER = 3,       /* diff --fail-above */
    STATUS_INCOMPARABLE = 4, /* likewise */
};

/* For the members of a team that would only repeat the first. */
extern bool tell_nothing;

void tell(const char *format, ...) PRINTF_LIKE(1);
__attribute__((noreturn)) void fail(enum status status, const char *format, ...) PRINTF_LIKE(2);

/* For a mistake in hpcreport itself. It aborts, so that no test takes it for a refusal. */
__attribute__((noreturn)) void fail_by_own_fault(const char *format, ...) PRINTF_LIKE(1);

#endif
