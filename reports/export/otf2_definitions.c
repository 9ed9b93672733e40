#include "config.h"

#ifdef HAVE_OTF2
#include <inttypes.h>

#include "reports/export/otf2_archive.h"
#include "reports/render/terminal.h"

struct numbered {
    const char *key;
    uint32_t number; /* from 1 */
};

struct definer {
    OTF2_GlobalDefWriter *writer;
    struct map strings, hosts;
};

static OTF2_StringRef string(struct definer *definer, const char *text)
{
    text = intern(printable(text));
    struct numbered *known = map_obtain(&definer->strings, &text);
    if (!known->number) {
        known->number = (uint32_t)definer->strings.items.count;
        OTF2_GlobalDefWriter_WriteString(definer->writer, known->number - 1, text);
    }
    return known->number - 1;
}

static OTF2_SystemTreeNodeRef host_node(struct definer *definer, const char *name)
{
    struct numbered *host = map_obtain(&definer->hosts, &name);
    if (!host->number) {
        host->number = (uint32_t)definer->hosts.items.count;
        OTF2_GlobalDefWriter_WriteSystemTreeNode(definer->writer, host->number,
                                                 string(definer, name), string(definer, "node"), 0);
    }
    return host->number;
}

static void define_locations(struct definer *definer, const struct archive *archive)
{
    OTF2_GlobalDefWriter_WriteSystemTreeNode(definer->writer, 0, string(definer, "job"),
                                             string(definer, "machine"),
                                             OTF2_UNDEFINED_SYSTEM_TREE_NODE);
    FOR_ROWS (location, archive->locations) {
        if (location->number == 0)
            OTF2_GlobalDefWriter_WriteLocationGroup(
                definer->writer, (OTF2_LocationGroupRef)location->rank,
                string(definer, intern_format("rank %" PRIu64, location->rank)),
                OTF2_LOCATION_GROUP_TYPE_PROCESS, host_node(definer, location->host),
                OTF2_UNDEFINED_LOCATION_GROUP);
        OTF2_GlobalDefWriter_WriteLocation(
            definer->writer, archive_location_reference(location->rank, location->number),
            string(definer, location->name), OTF2_LOCATION_TYPE_CPU_THREAD, location->events,
            (OTF2_LocationGroupRef)location->rank);
    }
}

static void define_regions(struct definer *definer, const struct archive *archive)
{
    FOR_ROWS (item, archive->regions.items) {
        const struct archive_region *region = *item;
        OTF2_StringRef name = string(definer, region->key.name), nothing = string(definer, "");
        bool is_call = region->key.kind == SPAN_CALL;
        OTF2_GlobalDefWriter_WriteRegion(
            definer->writer, region->reference, name, name, nothing,
            is_call ? OTF2_REGION_ROLE_FUNCTION : OTF2_REGION_ROLE_CODE,
            is_call ? OTF2_PARADIGM_MPI : OTF2_PARADIGM_USER, OTF2_REGION_FLAG_NONE, nothing, 0, 0);
    }
}

/* Group 0 lists the ranks' locations; communicator n has group n + 1. */
static void define_communicator(struct definer *definer, OTF2_CommRef reference, const char *name,
                                const uint64_t *ranks, size_t count)
{
    OTF2_GlobalDefWriter_WriteGroup(definer->writer, reference + 1, string(definer, name),
                                    OTF2_GROUP_TYPE_COMM_GROUP, OTF2_PARADIGM_MPI,
                                    OTF2_GROUP_FLAG_NONE, (uint32_t)count, ranks);
    OTF2_GlobalDefWriter_WriteComm(definer->writer, reference, string(definer, name), reference + 1,
                                   OTF2_UNDEFINED_COMM, OTF2_COMM_FLAG_NONE);
}

static void define_communicators(struct definer *definer, const struct archive *archive)
{
    uint64_t *ranks = xcalloc(archive->ranks + 1, sizeof *ranks);
    for (uint64_t rank = 0; rank < archive->ranks; rank++)
        ranks[rank] = archive_location_reference(rank, 0);
    OTF2_GlobalDefWriter_WriteGroup(definer->writer, 0, string(definer, "ranks"),
                                    OTF2_GROUP_TYPE_COMM_LOCATIONS, OTF2_PARADIGM_MPI,
                                    OTF2_GROUP_FLAG_NONE, (uint32_t)archive->ranks, ranks);
    define_communicator(definer, WORLD_COMMUNICATOR, "MPI_COMM_WORLD", ranks, archive->ranks);
    free(ranks);
    FOR_ROWS (item, archive->groups.items) {
        const struct archive_group *group = *item;
        define_communicator(definer, group->reference,
                            intern_format("group %" PRIu32, group->reference), group->ranks.rows,
                            group->ranks.count);
    }
}

void archive_write_definitions(struct archive *archive)
{
    /* Readers expect a file of local definitions for each location, even an empty one. */
    OTF2_Archive_OpenDefFiles(archive->otf2);
    FOR_ROWS (location, archive->locations)
        OTF2_Archive_CloseDefWriter(
            archive->otf2,
            OTF2_Archive_GetDefWriter(
                archive->otf2, archive_location_reference(location->rank, location->number)));
    OTF2_Archive_CloseDefFiles(archive->otf2);

    struct definer definer = {OTF2_Archive_GetGlobalDefWriter(archive->otf2),
                              MAP_OF(struct numbered), MAP_OF(struct numbered)};
    OTF2_GlobalDefWriter_WriteClockProperties(definer.writer, NS_PER_SECOND, 0, archive->end_ns + 1,
                                              OTF2_UNDEFINED_TIMESTAMP);
    define_locations(&definer, archive);
    define_regions(&definer, archive);
    define_communicators(&definer, archive);
    map_clear(&definer.strings);
    map_clear(&definer.hosts);
}
#endif
