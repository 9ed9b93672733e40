#include "src/launcher/topology.h"

#include <stdlib.h>
#include <unistd.h>

#include "config.h"
#include "src/format/run_folder.h"
#include "src/format/writer.h"

static char host[HOST_NAME_MAX + 1];

#ifdef HAVE_HWLOC

#include <hwloc.h>

static uint64_t index_above(hwloc_topology_t topology, hwloc_obj_type_t type, hwloc_obj_t cpu,
                            uint64_t otherwise)
{
    hwloc_obj_t above = hwloc_get_ancestor_obj_by_type(topology, type, cpu);
    return above ? above->logical_index : otherwise;
}

static struct topology_row describe(hwloc_topology_t topology, hwloc_obj_t cpu)
{
    struct topology_row row = {
        .cpu = cpu->os_index,
        .core = index_above(topology, HWLOC_OBJ_CORE, cpu, cpu->logical_index),
        .package = index_above(topology, HWLOC_OBJ_PACKAGE, cpu, 0),
        .is_allowed = (uint64_t)hwloc_bitmap_isset(hwloc_topology_get_allowed_cpuset(topology),
                                                   cpu->os_index),
        .host = host,
    };
    hwloc_obj_t node =
        hwloc_get_numanode_obj_by_os_index(topology, (unsigned)hwloc_bitmap_first(cpu->nodeset));
    row.numa_node = node ? node->logical_index : 0;
    for (hwloc_obj_t above = cpu; above; above = above->parent)
        if (hwloc_obj_type_is_dcache(above->type)) {
            row.cache = above->logical_index;
            row.cache_bytes = above->attr->cache.size;
        }
    return row;
}

/* Its plugins are for devices and take long to load; its x86 backend visits every core. */
static bool load(hwloc_topology_t *topology)
{
    static const char *const quick[][2] = {{"HWLOC_PLUGINS_PATH", ""}, {"HWLOC_HIDE_ERRORS", "2"}};
    bool was_set[COUNT_OF(quick)];
    for (size_t i = 0; i < COUNT_OF(quick); i++)
        if (!(was_set[i] = getenv(quick[i][0])))
            setenv(quick[i][0], quick[i][1], 0);
    bool loaded = hwloc_topology_init(topology) == 0;
    if (loaded)
        hwloc_topology_set_components(*topology, HWLOC_TOPOLOGY_COMPONENTS_FLAG_BLACKLIST, "x86");
    loaded = loaded && hwloc_topology_set_flags(*topology, HWLOC_TOPOLOGY_FLAG_WHOLE_SYSTEM) == 0 &&
             hwloc_topology_load(*topology) == 0;
    for (size_t i = 0; i < COUNT_OF(quick); i++)
        if (!was_set[i])
            unsetenv(quick[i][0]);
    return loaded;
}

void topology_read(struct record *record)
{
    hwloc_topology_t topology;
    if (!load(&topology))
        return;
    record->topology.rows = calloc(LIMIT_CPUS, sizeof(struct topology_row));
    for (hwloc_obj_t cpu = NULL;
         record->topology.rows && (cpu = hwloc_get_next_obj_by_type(topology, HWLOC_OBJ_PU, cpu));)
        if (cpu->os_index < LIMIT_CPUS)
            record->topology.rows[record->topology.count++] = describe(topology, cpu);
    hwloc_topology_destroy(topology);
}

#else

void topology_read(struct record *record)
{
}

#endif

void topology_store(const char *run_folder)
{
    enum { FOLDERS = 64 };
    char folder[PATH_MAX], path[PATH_MAX];
    gethostname(host, sizeof host - 1);
    if (!path_format(folder, "%s/" RUN_HOSTS_PREFIX "%u", run_folder,
                     (unsigned)(hash_text(host) % FOLDERS)) ||
        !path_format(path, "%s/%s" RUN_TOPOLOGY_SUFFIX, folder, file_name_of(host)) ||
        !folder_create(folder) || !file_claim(path))
        return;
    struct record record = {0};
    struct writer writer = {0};
    struct buffer file = {0};
    topology_read(&record);
    writer_add_header(&file, FILE_TOPOLOGY);
    writer_add_record(&writer, &file, &record);
    if (record.topology.count && !file.failed)
        file_replace(path, file.data, file.size);
    free(record.topology.rows);
}
