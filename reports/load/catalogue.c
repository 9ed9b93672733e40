#include "reports/load/catalogue.h"

#include <inttypes.h>

#include "reports/base/parallel.h"
#include "reports/load/source.h"
#include "reports/team/team.h"

struct scanner {
    struct parallel *parallel;
    const paths *files;
    entries found;
};

static bool describe(const struct record *record, struct entry *entry)
{
    const struct process_row *process = record->process.rows;
    if (record->process.count == 1) {
        entry->kind = ENTRY_PROCESS;
        entry->host = intern(process->host);
        entry->program = intern(process->program);
        entry->identity = process_row_identity(process);
        entry->run_id = process->run_id;
        entry->rank = process->rank;
        entry->ranks_expected = process->ranks_expected;
        entry->flags = process->flags;
        entry->ended = process->ended;
        entry->pid = process->pid;
        entry->launched_ns = process->launched_ns;
        entry->written_ns = process->written_ns;
        entry->cpu_ns = process->cpu_ns;
        entry->span_start_ns = process->span_start_ns;
        entry->elapsed_ns = process->elapsed_ns;
        entry->window_start_ns = process->window_start_ns;
        entry->in_step_ns = process->in_step_ns;
        entry->commands_obeyed = process->commands_obeyed;
        entry->command_interval_ns = process->command_interval_ns;
        entry->checkpoint_interval_ns = process->checkpoint_interval_ns;
        entry->parent_pid = process->parent_pid;
        entry->children_cpu_ns = process->children_cpu_ns;
        entry->collected_cpu_ns = process->collected_cpu_ns;
        entry->unexplained_cpu_ns = process->unexplained_cpu_ns;
        entry->surplus_cpu_ns = process->surplus_cpu_ns;
        entry->mpi_edges_cpu_ns = process->mpi_edges_cpu_ns;
        entry->trace = trace_extent_of(process);
        entry->trace_was_stopped = process->detail_stopped_ns != 0;
    } else if (record->chunk.count == 1) {
        entry->kind = ENTRY_CHUNK;
        entry->identity = record->chunk.rows->process;
        entry->thread = record->chunk.rows->thread;
        entry->sequence = record->chunk.rows->sequence;
        entry->piece = record->chunk.rows->piece;
        entry->file = record->chunk.rows->file;
    } else if (record->topology.count) {
        entry->kind = ENTRY_TOPOLOGY;
        entry->host = intern(record->topology.rows->host);
        entry->identity = hash_text(entry->host);
    } else {
        entry->kind = ENTRY_TRAILER;
        return record->merge.count == 1;
    }
    return true;
}

static const char *scan_file(entries *found, struct source *source, const char *path,
                             uint64_t position, enum file_kind *kind)
{
    const char *problem = source_open(source, path, kind);
    if (problem)
        return problem;
    uint64_t offset = FILE_HEADER_BYTES;
    uint64_t records = 0, records_merged = 0;
    bool has_trailer = false;
    do {
        const char *flaw =
            source_read(source, offset,
                        SECTIONS(.process = true, .chunk = true, .topology = true, .merge = true));
        struct entry entry = {.path = path,
                              .offset = offset,
                              .size = source->encoded_size,
                              .copy_at = position,
                              .in_merged_file = *kind == FILE_MERGED,
                              .mode = source->mode};
        if (!flaw && describe(&source->record, &entry)) {
            ARRAY_PUSH(*found, entry);
            if (entry.kind == ENTRY_TRAILER) {
                has_trailer = true;
                records_merged += source->record.merge.rows->records;
            } else {
                records++;
            }
        } else if (!flaw && *kind != FILE_MERGED) {
            flaw = "is damaged";
        }
        problem = problem ? problem : flaw;
        offset += source->encoded_size + (*kind == FILE_OF_CHILDREN ? FILE_HEADER_BYTES : 0);
    } while (source->encoded_size && offset < source->file_size);
    if (problem || *kind != FILE_MERGED)
        return problem;
    if (records < records_merged)
        return intern_format("is damaged: it lacks %" PRIu64 " of its %" PRIu64 " records",
                             records_merged - records, records_merged);
    return has_trailer ? NULL : reader_truncated;
}

/* The file of a rank that has yet to write says which process to look for. */
static void describe_placeholder(const struct source *source, struct entry *entry)
{
    char *line = xstrndup(source->bytes.rows, source->bytes.count), *host;
    entry->pid = strtoull(line + strlen(FILE_PLACEHOLDER), &host, 10);
    host[strcspn(host, "\n")] = '\0';
    entry->host = intern(*host == ' ' ? host + 1 : host);
    const char *name = file_name_of(entry->path);
    entry->rank = strtoull(name + strcspn(name, "0123456789"), NULL, 10);
    free(line);
}

static void *scan_share(void *argument)
{
    struct scanner *scanner = argument;
    struct source source = {0};
    for (size_t first, end; parallel_take(scanner->parallel, &first, &end);)
        for (size_t i = first; i < end; i++) {
            enum file_kind kind = FILE_OF_PROCESS;
            const char *problem =
                scan_file(&scanner->found, &source, scanner->files->rows[i], i, &kind);
            struct entry entry = {.path = scanner->files->rows[i],
                                  .problem = intern(problem),
                                  .offset = UINT64_MAX,
                                  .copy_at = i,
                                  .kind = ENTRY_PROBLEM,
                                  .in_merged_file = kind == FILE_MERGED};
            if (problem == reader_no_result_yet)
                describe_placeholder(&source, &entry);
            if (problem)
                ARRAY_PUSH(scanner->found, entry);
        }
    source_close(&source);
    return NULL;
}

static void share_with_team(entries *found, const entries *own)
{
    struct parcel parcel = {0};
    for (size_t member = 0; member < team.size; member++) {
        parcel.bytes.count = 0;
        for (size_t i = 0; member == team.member && i < own->count; i++) {
            PARCEL_PUT(&parcel, own->rows[i]);
            parcel_put_text(&parcel, own->rows[i].path);
            parcel_put_text(&parcel, own->rows[i].host);
            parcel_put_text(&parcel, own->rows[i].program);
            parcel_put_text(&parcel, own->rows[i].problem);
        }
        team_broadcast(&parcel, member);
        while (parcel.read < parcel.bytes.count) {
            struct entry entry;
            PARCEL_TAKE(&parcel, entry);
            entry.path = parcel_take_text(&parcel);
            entry.host = parcel_take_text(&parcel);
            entry.program = parcel_take_text(&parcel);
            entry.problem = parcel_take_text(&parcel);
            ARRAY_PUSH(*found, entry);
        }
    }
    free(parcel.bytes.rows);
}

/* Until a merge plans its copy, `copy_at` is the file's position in the list. */
static int by_place(const void *a, const void *b)
{
    const struct entry *x = a, *y = b;
    return x->copy_at != y->copy_at ? COMPARE(x->copy_at, y->copy_at)
                                    : COMPARE(x->offset, y->offset);
}

void catalogue_scan(entries *found, const paths *files)
{
    struct parallel parallel = {"finding"};
    struct scanner scanners[WORKERS_MAX];
    team_share(files->count, &parallel.first, &parallel.end);
    size_t count = parallel_workers(parallel.end - parallel.first);
    for (size_t i = 0; i < count; i++)
        scanners[i] = (struct scanner){&parallel, files};
    parallel_run(&parallel, scan_share, scanners, sizeof scanners[0], count);

    entries *own = &scanners[0].found;
    for (size_t i = 1; i < count; i++) {
        FOR_ROWS (entry, scanners[i].found)
            ARRAY_PUSH(*own, *entry);
        free(scanners[i].found.rows);
    }
    if (count > 1)
        ARRAY_SORT(*own, by_place);
    if (team.size > 1)
        share_with_team(found, own);
    for (size_t i = 0; team.size == 1 && i < own->count; i++)
        ARRAY_PUSH(*found, own->rows[i]);
    free(own->rows);
}
