#include "src/runtime/base/host.h"

#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "src/common/files.h"
#include "src/common/secrets.h"
#include "src/common/settings.h"
#include "src/common/text.h"
#include "src/format/cpu_list.h"
#include "src/runtime/base/os_events.h"

enum { COMMAND_MAX = 4096 };

static char executable[PATH_MAX];

bool host_is_script_runner(void)
{
    static const char *const runners[] = {"sh",      "bash",    "dash",   "zsh",
                                          "ksh",     "csh",     "tcsh",   "time",
                                          "timeout", "busybox", "mpirun", "orterun"};
    for (size_t i = 0; i < COUNT_OF(runners); i++)
        if (strcmp(file_name_of(executable), runners[i]) == 0)
            return true;
    return false;
}

bool host_is_system_tool(void)
{
    static const char *const folders[] = {"/bin/", "/sbin/", "/usr/bin/", "/usr/sbin/", "/usr/lib"};
    for (size_t i = 0; i < COUNT_OF(folders); i++)
        if (starts_with(executable, folders[i]))
            return true;
    return false;
}

static const char *read_command(void)
{
    static char words[COMMAND_MAX], command[COMMAND_MAX];
    size_t length = file_read_text("/proc/self/cmdline", words, sizeof words);
    return secrets_mask_arguments(command, sizeof command, words, length);
}

static const char *read_options(void)
{
    static char options[COMMAND_MAX];
    const char *typed = getenv(ENV_TYPED_OPTIONS);
    return typed ? secrets_mask_line(options, sizeof options, typed) : NULL;
}

void host_describe_process(struct process_row *row)
{
    static char host[HOST_NAME_MAX + 1], cpus[HOST_CPUS_BYTES], run_name[NAME_MAX + 1];
    gethostname(host, sizeof host - 1);
    if (readlink("/proc/self/exe", executable, sizeof executable - 1) < 0)
        text_copy(executable, sizeof executable, "unknown");
    const char *launched = getenv(ENV_LAUNCHED_PID);
    row->pid = (uint64_t)getpid();
    row->parent_pid = (uint64_t)getppid();
    row->started_ns = read_clock_ns(CLOCK_REALTIME);
    row->host = host;
    row->cpus = host_allowed_cpus(0, cpus, sizeof cpus);
    row->program = file_name_of(executable);
    row->command = read_command();
    row->options = read_options();
    row->run_name = secrets_mask_line(run_name, sizeof run_name, row->run_name);
    if (launched && strtoull(launched, NULL, 10) == row->pid)
        row->flags |=
            host_is_script_runner() ? PROCESS_LAUNCHED : PROCESS_LAUNCHED | PROCESS_IS_TARGET;
}

const char *host_allowed_cpus(pid_t tid, char *list, size_t size)
{
    struct cpu_list cpus;
    if (sched_getaffinity(tid, sizeof cpus.bits, (cpu_set_t *)cpus.bits) == 0)
        cpu_list_format(&cpus, list, size);
    return list;
}

const char *host_cpu_model(void)
{
    static char start[512];
    static const char *model;
    if (model)
        return model;
    file_read_text("/proc/cpuinfo", start, sizeof start);
    char *line = strstr(start, "model name"), *colon = line ? strchr(line, ':') : NULL;
    if (colon)
        colon[strcspn(colon, "\n")] = '\0';
    model = colon ? text_trim(colon + 1) : "";
    return model;
}

/* getrusage's figure includes the launcher's memory from before the exec. */
uint64_t host_peak_rss(void)
{
    enum { BYTES_PER_KIB = 1024 };
    char status[2048];
    file_read_text("/proc/self/status", status, sizeof status);
    return os_status_field(status, "\nVmHWM:") * BYTES_PER_KIB;
}
