#include "reports/load/folders.h"

#include <dirent.h>
#include <errno.h>
#include <sys/stat.h>

#include "reports/base/intern.h"
#include "reports/base/status.h"
#include "src/format/run_folder.h"

static const char *join(const char *folder, const char *name)
{
    return intern_format("%s%s%s", folder, ends_with(folder, "/") ? "" : "/", name);
}

static bool is_result_file(const char *name)
{
    static const char *const suffixes[] = {RUN_FILE_SUFFIX, RUN_TOPOLOGY_SUFFIX, RUN_PENDING_SUFFIX,
                                           RUN_CHILDREN_SUFFIX};
    if (*name == '.')
        return false;
    /* Other programs use this ending too. */
    if (ends_with(name, RUN_TRACE_SUFFIX))
        return starts_with(name, "rank-");
    for (size_t i = 0; i < COUNT_OF(suffixes); i++)
        if (ends_with(name, suffixes[i]))
            return true;
    return false;
}

static bool is_group(const char *name)
{
    return starts_with(name, RUN_GROUP_PREFIX) || starts_with(name, RUN_HOSTS_PREFIX);
}

static bool is_ledger(const char *name)
{
    return starts_with(name, "rank-") &&
           (ends_with(name, RUN_LEDGER_SUFFIX) || ends_with(name, RUN_REFUSED_SUFFIX));
}

static void add_files(const char *folder, bool (*is_wanted)(const char *), paths *files,
                      paths *groups)
{
    DIR *listing = opendir(folder);
    for (const struct dirent *entry; listing && (entry = readdir(listing));)
        if (is_wanted(entry->d_name))
            ARRAY_PUSH(*files, join(folder, entry->d_name));
        else if (groups && is_group(entry->d_name))
            ARRAY_PUSH(*groups, join(folder, entry->d_name));
    if (listing)
        closedir(listing);
}

static int by_version(const void *a, const void *b)
{
    return strverscmp(*(const char *const *)a, *(const char *const *)b);
}

static void find_in_run(const char *run_path, bool (*is_wanted)(const char *), paths *files)
{
    paths groups = {0};
    add_files(run_path, is_wanted, files, &groups);
    for (size_t i = 0; i < groups.count; i++)
        add_files(groups.rows[i], is_wanted, files, NULL);
    free(groups.rows);
}

void folders_find_files(const char *run_path, paths *files)
{
    find_in_run(run_path, is_result_file, files);
    ARRAY_SORT(*files, by_version);
}

void folders_find_ledgers(const char *run_path, paths *files)
{
    find_in_run(run_path, is_ledger, files);
}

static bool add_if_marked(const char *path, run_folders *runs)
{
    struct run_folder run = {.path = path};
    if (!run_marker_read(path, &run.run_id, &run.started_ns))
        return false;
    ARRAY_PUSH(*runs, run);
    return true;
}

/* Rank files that were copied without their marker are still a run. */
static void add_if_it_has_results(const char *path, run_folders *runs)
{
    paths files = {0};
    struct stat status;
    folders_find_files(path, &files);
    if (files.count && stat(files.rows[0], &status) == 0)
        ARRAY_PUSH(*runs,
                   (struct run_folder){.path = path,
                                       .started_ns = (uint64_t)status.st_mtime * NS_PER_SECOND});
    free(files.rows);
}

static int by_start(const void *a, const void *b)
{
    const struct run_folder *x = a, *y = b;
    return x->started_ns != y->started_ns ? COMPARE(x->started_ns, y->started_ns)
                                          : strverscmp(x->path, y->path);
}

bool folders_find_runs(const char *path, run_folders *runs)
{
    if (add_if_marked(intern(path), runs))
        return false;
    DIR *listing = opendir(path);
    if (!listing)
        fail(STATUS_UNREADABLE, "cannot read %s: %s", path, strerror(errno));
    paths unmarked = {0};
    for (const struct dirent *entry; (entry = readdir(listing));)
        if (entry->d_name[0] != '.' && entry->d_type != DT_REG &&
            !add_if_marked(join(path, entry->d_name), runs) && !is_group(entry->d_name))
            ARRAY_PUSH(unmarked, join(path, entry->d_name));
    closedir(listing);
    for (size_t i = 0, marked = runs->count; i < unmarked.count && !marked; i++)
        add_if_it_has_results(unmarked.rows[i], runs);
    free(unmarked.rows);
    ARRAY_SORT(*runs, by_start);
    if (runs->count)
        return true;
    add_if_it_has_results(intern(path), runs);
    if (!runs->count)
        fail(STATUS_UNREADABLE, "no hpcprof results in %s", path);
    return false;
}
