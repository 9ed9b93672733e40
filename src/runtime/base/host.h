/* Facts about this process and its host, from the operating system. */
#ifndef HPCPROF_RUNTIME_HOST_H
#define HPCPROF_RUNTIME_HOST_H

#include <sys/types.h>

#include "src/format/record.h"

/* Fills in what is known at the start: pid, time, host, CPUs, program, command and options. */
void host_describe_process(struct process_row *row);

/* Whether this process is a shell or the like, there only to start the real program. */
bool host_is_script_runner(void);

/* Whether its program came with the system, as the small steps of a script mostly do. */
bool host_is_system_tool(void);

enum { HOST_CPUS_BYTES = 1024 };

/* Writes the thread's CPUs as "0-3,8"; 0 is the caller. Leaves the list as it was on failure. */
const char *host_allowed_cpus(pid_t tid, char *list, size_t size);

const char *host_cpu_model(void);
uint64_t host_peak_rss(void);

#endif
