/* Telling the user once, although every rank finds the same fault. */
#ifndef HPCPROF_LAUNCHER_REFUSAL_H
#define HPCPROF_LAUNCHER_REFUSAL_H

#include "src/common/job.h"

enum { EXIT_USAGE = 2, EXIT_NOT_RUNNABLE = 126, EXIT_NOT_FOUND = 127 };

extern struct job job;

void warn(const char *format, ...) PRINTF_LIKE(1);
__attribute__((noreturn)) void refuse(int status, const char *format, ...) PRINTF_LIKE(2);

#endif
