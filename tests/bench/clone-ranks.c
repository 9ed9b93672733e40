/* clone-ranks RUN_DIR N OUT_DIR [SPREAD]: turns a real run into one of N ranks. The real ranks
 * repeat in blocks that talk among themselves and to the next block, 128 ranks to a host. Times
 * vary by SPREAD, 0.05 unless given. */
#include <errno.h>
#include <inttypes.h>
#include <sys/stat.h>

#include "reports/analysis/selection.h"
#include "reports/base/status.h"
#include "src/format/run_folder.h"
#include "src/format/writer.h"

enum { RANKS_PER_HOST = 128 };

static uint64_t ranks, originals, random_state = 1;
static double spread = 0.05;

static double noise(void)
{
    return 1 + spread * ((double)(next_random(&random_state) % 2001) / 1000 - 1);
}

static void scale(uint64_t *amount, double factor)
{
    *amount = (uint64_t)((double)*amount * factor);
}

static uint64_t moved_peer(uint64_t peer, uint64_t original, uint64_t rank)
{
    uint64_t block = rank - original;
    return (block + peer + (peer < original ? originals : 0)) % ranks;
}

static void vary(struct record *record, uint64_t rank)
{
    struct process_row *process = record->process.rows;
    uint64_t original = rank % originals;
    double mpi = noise(), work = noise();
    process->rank = process->pid = rank;
    process->ranks_expected = ranks;
    process->run_id = ranks;
    process->flags &= ~(uint64_t)PROCESS_TRACED; /* the trace is not cloned */
    process->host = intern_format("node%" PRIu64, rank / RANKS_PER_HOST);
    process->cpus = intern_format("%" PRIu64, rank % RANKS_PER_HOST);
    FOR_ROWS (thread, record->threads)
        thread->cpus = process->cpus;
    FOR_ROWS (call, record->calls)
        scale(&call->time_ns, mpi);
    FOR_ROWS (sum, record->slice_sums)
        scale(&sum->time_us, *sum->function ? mpi * noise() : 1);
    FOR_ROWS (sample, record->samples)
        scale(&sample->time_ns, work * noise());
    FOR_ROWS (peer, record->peers) {
        peer->from = moved_peer(peer->from, original, rank);
        peer->to = moved_peer(peer->to, original, rank);
    }
    FOR_ROWS (blocked, record->blocked) {
        scale(&blocked->time_ns, mpi);
        blocked->peer = (rank - original + blocked->peer) % ranks;
    }
    FOR_ROWS (position, record->positions)
        if (position->peer >= POSITION_FIRST_VALUE)
            position->peer = moved_peer(position->peer - POSITION_FIRST_VALUE, original, rank) +
                             POSITION_FIRST_VALUE;
    FOR_ROWS (instance, record->instances) {
        scale(&instance->blocked_ns, mpi * noise());
        instance->members = instance->members == originals ? ranks : instance->members;
    }
}

static void write_file(const char *folder, const char *name, const void *bytes, size_t size)
{
    char path[PATH_MAX];
    if (!folder_create(folder) || !path_format(path, "%s/%s", folder, name) ||
        !file_replace(path, bytes, size))
        fail(STATUS_UNREADABLE, "cannot write in %s: %s", folder, strerror(errno));
}

static void clone_rank(struct run *run, struct entry *entry, uint64_t first, const char *out)
{
    struct source source = {0};
    struct writer writer = {0};
    struct buffer file = {0};
    for (uint64_t rank = first; rank < ranks; rank += originals) {
        if (!run_read(run, entry, &source, all_sections()))
            fail(STATUS_UNREADABLE, "%s %s", entry->path, entry->problem);
        vary(&source.record, rank);
        buffer_clear(&file);
        writer_add_header(&file, FILE_OF_PROCESS);
        writer_add_record(&writer, &file, &source.record);
        write_file(intern_format("%s/" RUN_GROUP_PREFIX "%" PRIu64, out,
                                 rank / RANKS_PER_FOLDER * RANKS_PER_FOLDER),
                   intern_format("rank-%" PRIu64 RUN_FILE_SUFFIX, rank), file.data, file.size);
    }
    buffer_free(&file);
    writer_free(&writer);
    source_close(&source);
}

int main(int argc, char **argv)
{
    ranks = argc > 3 ? strtoull(argv[2], NULL, 10) : 0;
    spread = argc > 4 ? strtod(argv[4], NULL) : spread;
    if (!ranks || ranks > LIMIT_RANKS)
        fail(STATUS_USAGE, "usage: clone-ranks RUN_DIR N OUT_DIR [SPREAD]");
    if (mkdir(argv[3], 0777) != 0)
        fail(STATUS_USAGE, "cannot create %s: %s", argv[3], strerror(errno));
    struct run run;
    struct selection selection;
    run_open(&run, argv + 1, 1);
    selection_make(&selection, &run, &(struct query){0});
    originals = selection.extent.ranks;
    for (size_t i = 0, first = 0; i < run.entries.count; i++)
        if (selection.chosen[i])
            clone_rank(&run, &run.entries.rows[i], first++, argv[3]);
    const char *marker =
        intern_format("%016" PRIx64 " %" PRIu64 "\n", ranks, read_clock_ns(CLOCK_REALTIME));
    write_file(argv[3], RUN_MARKER, marker, strlen(marker));
    selection_free(&selection);
    run_close(&run);
    return STATUS_DONE;
}
