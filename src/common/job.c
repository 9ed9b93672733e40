#include "src/common/job.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "src/common/files.h"

struct launcher {
    const char *rank, *size;
    const char *keys[3]; /* the first must be set */
    bool (*find_key)(char *key, size_t size);
    const char *step;
};

static const char *variable(const char *name)
{
    const char *value = name ? getenv(name) : NULL;
    return value ? value : "";
}

static long parent_of(long pid)
{
    char path[PATH_MAX], status[512];
    if (!path_format(path, "/proc/%ld/stat", pid) || !file_read_text(path, status, sizeof status))
        return 0;
    const char *name_end = strrchr(status, ')');
    return name_end && strlen(name_end) > 4 ? strtol(name_end + 4, NULL, 10) : 0;
}

/* Hydra's environment is the same in every run; its proxy's command line is not. */
static bool find_hydra_key(char *key, size_t size)
{
    for (long pid = getppid(); pid > 1; pid = parent_of(pid)) {
        char path[PATH_MAX], line[2048];
        path_format(path, "/proc/%ld/cmdline", pid);
        const char *end = line + file_read_text(path, line, sizeof line);
        const char *port = NULL, *group = "";
        for (const char *word = line, *next; word < end; word = next) {
            next = word + strlen(word) + 1;
            if (next < end && strcmp(word, "--control-port") == 0)
                port = next;
            if (next < end && (!strcmp(word, "--pgid") || !strcmp(word, "--upstream-port")))
                group = next;
        }
        if (port || *group)
            return snprintf(key, size, "%s/%s", port ? port : "", group) > 0;
    }
    return false;
}

/* An MPI launcher inside a batch job passes on the batch system's variables too, with the ranks
 * of its own daemons, so MPI launchers come first. */
static const struct launcher launchers[] = {
    {"OMPI_COMM_WORLD_RANK",
     "OMPI_COMM_WORLD_SIZE",
     {"PMIX_NAMESPACE", "OMPI_MCA_orte_precondition_transports"}},
    {"PMI_RANK", "PMI_SIZE", {NULL}, find_hydra_key},
    {"PALS_RANKID", NULL, {"PALS_APID"}},
    {"FLUX_TASK_RANK", "FLUX_JOB_SIZE", {"FLUX_JOB_ID"}},
    {"SLURM_PROCID",
     "SLURM_STEP_NUM_TASKS",
     {"SLURM_STEP_ID", "SLURM_JOB_ID", "SLURM_RESTART_COUNT"},
     NULL,
     "SLURM_STEP_ID"},
    {"PMIX_RANK", NULL, {"PMIX_NAMESPACE"}},
};

static bool read_launcher(const struct launcher *launcher, struct job *job)
{
    char found[160] = "";
    if (!*variable(launcher->rank) || !(launcher->find_key ? launcher->find_key(found, sizeof found)
                                                           : *variable(launcher->keys[0])))
        return false;
    job->rank = strtoul(variable(launcher->rank), NULL, 10);
    job->size = strtoul(variable(launcher->size), NULL, 10);
    snprintf(job->key, sizeof job->key, "%s %lu %s %.80s %.80s %.80s", job->batch_id, job->size,
             found, variable(launcher->keys[0]), variable(launcher->keys[1]),
             variable(launcher->keys[2]));
    return true;
}

static void read_batch_id(struct job *job)
{
    static const char *const plain_ids[] = {"SLURM_JOB_ID", "PBS_JOBID", "LSB_JOBID"};
    if (*variable("SLURM_ARRAY_JOB_ID"))
        snprintf(job->batch_id, sizeof job->batch_id, "%s_%s", variable("SLURM_ARRAY_JOB_ID"),
                 variable("SLURM_ARRAY_TASK_ID"));
    for (size_t i = 0; i < COUNT_OF(plain_ids) && !*job->batch_id; i++) {
        const char *id = variable(plain_ids[i]);
        snprintf(job->batch_id, sizeof job->batch_id, "%.*s", (int)strcspn(id, "./"), id);
    }
}

void job_identify(struct job *job)
{
    *job = (struct job){0};
    read_batch_id(job);
    const char *step = "";
    for (size_t i = 0; i < COUNT_OF(launchers) && !*job->key; i++)
        if (read_launcher(&launchers[i], job))
            step = variable(launchers[i].step);
    if (*job->batch_id)
        snprintf(job->name, sizeof job->name, "job-%s%s%.20s", job->batch_id, *step ? "." : "",
                 step);
}
