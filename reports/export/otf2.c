#include "config.h"
#include "reports/base/status.h"

#ifdef HAVE_OTF2
#include <errno.h>
#include <strings.h>
#include <sys/stat.h>

#include "reports/export/otf2_archive.h"

#define ARCHIVE_NAME "traces"

static const char *target;

struct output {
    OTF2_EvtWriter *writer;
    size_t location;
};

static OTF2_ErrorCode give_up(void *unused, const char *file, uint64_t line, const char *function,
                              OTF2_ErrorCode code, const char *format, va_list arguments)
{
    fail(STATUS_UNREADABLE, "cannot write %s: %s", target, OTF2_Error_GetDescription(code));
}

static OTF2_FlushType always_flush(void *unused, OTF2_FileType type, OTF2_LocationRef location,
                                   void *caller, bool is_final)
{
    return OTF2_FLUSH;
}

/* Of a call whose name the data limit has folded away. */
enum { UNKNOWN_OPERATION = OTF2_UNDEFINED_UINT8 };

/* The nonblocking, persistent and large-count forms count as the plain one. */
static OTF2_CollectiveOp operation_of(const char *function)
{
    static const struct {
        const char *name;
        OTF2_CollectiveOp operation;
    } operations[] = {
        {"barrier", OTF2_COLLECTIVE_OP_BARRIER},
        {"bcast", OTF2_COLLECTIVE_OP_BCAST},
        {"allgatherv", OTF2_COLLECTIVE_OP_ALLGATHERV},
        {"allgather", OTF2_COLLECTIVE_OP_ALLGATHER},
        {"gatherv", OTF2_COLLECTIVE_OP_GATHERV},
        {"gather", OTF2_COLLECTIVE_OP_GATHER},
        {"reduce_scatter_block", OTF2_COLLECTIVE_OP_REDUCE_SCATTER_BLOCK},
        {"reduce_scatter", OTF2_COLLECTIVE_OP_REDUCE_SCATTER},
        {"scatterv", OTF2_COLLECTIVE_OP_SCATTERV},
        {"scatter", OTF2_COLLECTIVE_OP_SCATTER},
        {"alltoallv", OTF2_COLLECTIVE_OP_ALLTOALLV},
        {"alltoallw", OTF2_COLLECTIVE_OP_ALLTOALLW},
        {"alltoall", OTF2_COLLECTIVE_OP_ALLTOALL},
        {"allreduce", OTF2_COLLECTIVE_OP_ALLREDUCE},
        {"reduce", OTF2_COLLECTIVE_OP_REDUCE},
        {"exscan", OTF2_COLLECTIVE_OP_EXSCAN},
        {"scan", OTF2_COLLECTIVE_OP_SCAN},
    };
    for (size_t i = 0; i < COUNT_OF(operations); i++)
        if (strcasestr(function, operations[i].name))
            return operations[i].operation;
    return UNKNOWN_OPERATION;
}

static const struct archive_region *region_of(struct archive *archive, const struct span *span)
{
    size_t known = archive->regions.items.count;
    struct archive_region *region =
        map_obtain(&archive->regions, &(struct archive_region_key){span->name, span->kind});
    if (archive->regions.items.count > known) {
        region->reference = (OTF2_RegionRef)known;
        region->operation = operation_of(span->name);
    }
    return region;
}

/* Each member says only its own place. One that left no trace is stood in for by its neighbour. */
static OTF2_CommRef communicator_of(struct archive *archive,
                                    const struct trace_event_row *collective, uint64_t rank)
{
    struct archive_group *group = map_obtain(&archive->groups, &collective->a);
    if (!group->reference)
        group->reference = (OTF2_CommRef)archive->groups.items.count;
    while (group->ranks.count < SMALLER(LARGER(collective->id + 1, collective->b), archive->ranks))
        ARRAY_PUSH(group->ranks, rank);
    if (collective->id < group->ranks.count)
        group->ranks.rows[collective->id] = rank;
    return group->reference;
}

static struct output add_location(struct archive *archive, struct archive_location location)
{
    ARRAY_PUSH(archive->locations, location);
    return (struct output){
        OTF2_Archive_GetEvtWriter(archive->otf2,
                                  archive_location_reference(location.rank, location.number)),
        archive->locations.count - 1};
}

/* Messages may name ranks that were not selected or left no result. */
static void add_absent_ranks(struct archive *archive, uint64_t below)
{
    uint64_t rank = archive->locations.count
                        ? archive->locations.rows[archive->locations.count - 1].rank + 1
                        : 0;
    for (; rank < below; rank++)
        OTF2_Archive_CloseEvtWriter(
            archive->otf2, add_location(archive, (struct archive_location){.rank = rank,
                                                                           .name = "not traced",
                                                                           .host = "unknown"})
                               .writer);
}

static void open_track(void *context, struct track *track)
{
    add_absent_ranks(context, track->process->rank);
    struct output output =
        add_location(context, (struct archive_location){.rank = track->process->rank,
                                                        .number = track->number,
                                                        .name = track->name,
                                                        .host = track->process->host});
    track->listeners_own = xmemdup(&output, sizeof output, sizeof output);
}

static void enter(void *context, struct track *track, const struct span *span)
{
    const struct output *output = track->listeners_own;
    OTF2_EvtWriter_Enter(output->writer, NULL, span->start_ns, region_of(context, span)->reference);
}

static void put_details(struct archive *archive, const struct track *track, const struct span *span)
{
    OTF2_EvtWriter *writer = ((const struct output *)track->listeners_own)->writer;
    const struct trace_event_row *collective = NULL, *bytes = &(struct trace_event_row){0};
    FOR_ROWS (detail, span->details) {
        if (detail->kind == TRACE_SEND && detail->id < archive->ranks)
            OTF2_EvtWriter_MpiSend(writer, NULL, span->start_ns, (uint32_t)detail->id,
                                   WORLD_COMMUNICATOR, (uint32_t)detail->b, detail->a);
        collective = detail->kind == TRACE_COLLECTIVE ? detail : collective;
        bytes = detail->kind == TRACE_BYTES ? detail : bytes;
    }
    if (collective && region_of(archive, span)->operation != UNKNOWN_OPERATION) {
        OTF2_EvtWriter_MpiCollectiveBegin(writer, NULL, span->start_ns);
        OTF2_EvtWriter_MpiCollectiveEnd(
            writer, NULL, span->end_ns, region_of(archive, span)->operation,
            communicator_of(archive, collective, track->process->rank),
            collective->b ? (uint32_t)collective->b - 1 : OTF2_UNDEFINED_UINT32, bytes->a,
            bytes->b);
    }
    FOR_ROWS (detail, span->details)
        if (detail->kind == TRACE_RECEIVE && detail->id < archive->ranks)
            OTF2_EvtWriter_MpiRecv(writer, NULL, span->end_ns, (uint32_t)detail->id,
                                   WORLD_COMMUNICATOR, (uint32_t)detail->b, detail->a);
}

static void leave(void *context, struct track *track, const struct span *span)
{
    struct archive *archive = context;
    const struct output *output = track->listeners_own;
    put_details(archive, track, span);
    OTF2_EvtWriter_Leave(output->writer, NULL, span->end_ns, region_of(archive, span)->reference);
    archive->end_ns = LARGER(archive->end_ns, span->end_ns);
}

static void close_track(void *context, struct track *track)
{
    struct archive *archive = context;
    struct output *output = track->listeners_own;
    OTF2_EvtWriter_GetNumberOfEvents(output->writer,
                                     &archive->locations.rows[output->location].events);
    OTF2_Archive_CloseEvtWriter(archive->otf2, output->writer);
    free(output);
}

/* A link counts even if it leads nowhere: the library would write through it. */
static void check_folder(const char *folder)
{
    static const char *const parts[] = {"", ".otf2", ".def"};
    struct stat status;
    if (strcmp(folder, "-") == 0 || (stat(folder, &status) == 0 && !S_ISDIR(status.st_mode)))
        fail(STATUS_USAGE, "an OTF2 archive goes into a folder, which %s is not", folder);
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        if (lstat(intern_format("%s/" ARCHIVE_NAME "%s", folder, parts[i]), &status) == 0)
            fail(STATUS_USAGE,
                 "%s already holds " ARCHIVE_NAME "%s; remove it, or name another folder", folder,
                 parts[i]);
}

void export_otf2(const char *folder, const struct selection *selection)
{
    static const OTF2_FlushCallbacks flushing = {always_flush, NULL};
    check_folder(folder);
    target = folder;
    OTF2_Error_RegisterCallback(give_up, NULL);
    struct archive archive = {
        .otf2 = OTF2_Archive_Open(
            folder, ARCHIVE_NAME, OTF2_FILEMODE_WRITE, OTF2_CHUNK_SIZE_EVENTS_DEFAULT,
            OTF2_CHUNK_SIZE_DEFINITIONS_DEFAULT, OTF2_SUBSTRATE_POSIX, OTF2_COMPRESSION_NONE),
        .ranks = selection->run->ranks_expected,
        .regions = MAP_OF(struct archive_region),
        .groups = MAP_OF(struct archive_group)};
    OTF2_Archive_SetFlushCallbacks(archive.otf2, &flushing, NULL);
    OTF2_Archive_SetSerialCollectiveCallbacks(archive.otf2);
    OTF2_Archive_SetCreator(archive.otf2, PACKAGE_STRING);
    OTF2_Archive_OpenEvtFiles(archive.otf2);
    trace_walk(selection, NULL,
               &(struct trace_listener){.open = open_track,
                                        .enter = enter,
                                        .leave = leave,
                                        .close = close_track,
                                        .context = &archive});
    add_absent_ranks(&archive, archive.ranks);
    OTF2_Archive_CloseEvtFiles(archive.otf2);
    archive_write_definitions(&archive);
    OTF2_Archive_Close(archive.otf2);
    tell("wrote %s/" ARCHIVE_NAME ".otf2", folder);

    FOR_ROWS (item, archive.groups.items)
        free(((struct archive_group *)*item)->ranks.rows);
    map_clear(&archive.groups);
    map_clear(&archive.regions);
    free(archive.locations.rows);
}
#else
#include "reports/export/export.h"

void export_otf2(const char *folder, const struct selection *selection)
{
    fail(STATUS_USAGE, "this hpcreport was built without OTF2; configure it with "
                       "--with-otf2=PREFIX, or use --format perfetto");
}
#endif
