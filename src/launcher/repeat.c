#include "src/launcher/repeat.h"

#include <errno.h>
#include <inttypes.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "src/launcher/environment.h"
#include "src/launcher/refusal.h"

static __attribute__((noreturn)) void end_like(int status)
{
    if (WIFSIGNALED(status)) {
        signal(WTERMSIG(status), SIG_DFL);
        prctl(PR_SET_DUMPABLE, 0);
        raise(WTERMSIG(status));
    }
    exit(WEXITSTATUS(status));
}

void repeat_in_children(const struct settings *settings, char **typed, char **typed_end,
                        bool profiled)
{
    snprintf(job.key, sizeof job.key, "repeat %d %" PRIu64, getpid(),
             read_clock_ns(CLOCK_REALTIME));
    job.size = (unsigned long)settings->repeat;
    int status = 0;
    for (job.rank = 0; job.rank < job.size && status == 0; job.rank++) {
        pid_t child = fork();
        if (child < 0)
            refuse(EXIT_NOT_RUNNABLE, "cannot start a repetition: %s", strerror(errno));
        if (child == 0) {
            prctl(PR_SET_PDEATHSIG, SIGTERM);
            if (profiled)
                environment_prepare(*settings, typed, typed_end);
            return;
        }
        while (waitpid(child, &status, 0) < 0 && errno == EINTR)
            continue;
    }
    end_like(status);
}
