#include "src/launcher/environment.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

#include "config.h"
#include "src/common/installation.h"
#include "src/format/run_folder.h"
#include "src/launcher/refusal.h"
#include "src/launcher/topology.h"

static void prepend(const char *variable, const char *value)
{
    const char *old = getenv(variable);
    char *joined;
    if (!old || !*old)
        setenv(variable, value, 1);
    else if (!strstr(old, value) && asprintf(&joined, "%s:%s", value, old) >= 0)
        setenv(variable, joined, 1);
}

/* LD_PRELOAD is split at spaces and colons, with no way to escape them; the library path is split
 * at colons only. */
static void preload(const char *runtime)
{
    char folder[PATH_MAX];
    if (strchr(runtime, ' ') && path_format(folder, "%s", runtime)) {
        *strrchr(folder, '/') = '\0';
        prepend("LD_LIBRARY_PATH", folder);
    }
    prepend("LD_PRELOAD", strchr(runtime, ' ') ? file_name_of(runtime) : runtime);
    setenv("INTEL_LIBITTNOTIFY64", runtime, 1);
    /* AddressSanitizer otherwise ends a program in which it is not the first library. */
    prepend("ASAN_OPTIONS", "verify_asan_link_order=0");
}

static void export_typed(char **typed, char **typed_end)
{
    char text[4096] = "";
    for (size_t used = 0; typed < typed_end && used < sizeof text; typed++)
        used += (size_t)snprintf(text + used, sizeof text - used, "%s%s", used ? " " : "", *typed);
    setenv(ENV_TYPED_OPTIONS, text, 1);
}

void environment_prepare(struct settings settings, char **typed, char **typed_end)
{
    char runtime[PATH_MAX], result_dir[PATH_MAX], shown[PATH_MAX], pid[32];
    const char *file =
        settings.collect >= COLLECT_THREADING ? "libhpcprof-threading.so" : "libhpcprof.so";
    if (!installation_find_library(file, runtime) || strchr(runtime, ':')) {
        warn("cannot load %s from hpcprof's installation (missing, or a ':' in the path); running "
             "without profiling",
             file);
        return;
    }
    struct run_slot slot;
    if (!folder_create(settings.result_dir) || !realpath(settings.result_dir, result_dir) ||
        !run_slot_reserve(&slot, result_dir, settings.name, &job)) {
        warn("cannot write to the result folder '%s': %s; running without profiling",
             settings.result_dir, strerror(errno));
        return;
    }
    if (slot.created &&
        path_format(shown, "%s%s%s", settings.result_dir,
                    ends_with(settings.result_dir, "/") ? "" : "/", file_name_of(slot.folder)))
        run_slot_announce(shown);

    topology_store(slot.folder);
    settings.result_dir = result_dir;
    settings.launched_ns = read_clock_ns(CLOCK_MONOTONIC);
    settings_export(&settings);
    run_slot_export(&slot);
    snprintf(pid, sizeof pid, "%d", getpid());
    setenv(ENV_LAUNCHED_PID, pid, 1);
    setenv(ENV_JOB_KEY, settings.repeat ? "" : job.key, 1);
    setenv(ENV_LINEAGE, (char[]){PARENT_SCRIPT, SWITCH_UNTOUCHED, 0}, 1);
    export_typed(typed, typed_end);
    preload(runtime);
}
