#include "tests/unit/synthetic_run.h"

#include <math.h>
#include <unistd.h>

#include "src/format/writer.h"

static struct job current;
static ARRAY_OF(void *) allocations;
static ARRAY_OF(char *) files;

static const struct module_row modules[] = {
    {.path = "", .build_id = ""}, [PROGRAM_MODULE] = {.path = "/nowhere/solver", .build_id = ""}};

void *job_grow(void *rows, size_t count, size_t row_size)
{
    void *grown = xcalloc(count + 1, row_size);
    ARRAY_PUSH(allocations, grown);
    return count ? memcpy(grown, rows, count * row_size) : grown;
}

static void close_job(struct job *job)
{
    analysis_free(&job->analysis);
    run_close(&job->run);
    job->analysis = (struct analysis){0};
    job->run = (struct run){0};
    FOR_ROWS (path, files) {
        unlink(*path);
        free(*path);
    }
    files.count = 0;
}

int job_end(void **state)
{
    close_job(&current);
    FOR_ROWS (allocation, allocations)
        free(*allocation);
    allocations.count = 0;
    return 0;
}

struct job *job_begin(uint64_t ranks, uint64_t span_ns)
{
    job_end(NULL);
    current = (struct job){.ranks = ranks};
    for (uint64_t rank = 0; rank < ranks; rank++) {
        struct record *record = &current.records[rank];
        ADD_ROW(record->process, .run_id = 1, .rank = rank, .ranks_expected = ranks,
                .pid = rank + 1, .flags = PROCESS_USED_MPI | PROCESS_FINALIZED, .ended = ENDED_EXIT,
                .elapsed_ns = span_ns, .sampling = SAMPLING_CLOCK, .host = "node",
                .program = "solver", .command = "solver");
        ADD_ROW(record->threads, .is_main = true);
        ADD_ROW(record->regions, .kind = REGION_ROOT, .calls = 1, .threads = 1, .time_ns = span_ns,
                .self_ns = span_ns);
        for (size_t i = 0; i < COUNT_OF(modules); i++)
            ADD_ROW(record->modules, .path = modules[i].path);
    }
    return &current;
}

static void write_record(const struct record *record)
{
    struct writer writer = {0};
    struct buffer bytes = {0};
    writer_add_header(&bytes, FILE_OF_PROCESS);
    writer_add_record(&writer, &bytes, record);
    ARRAY_PUSH(files, xstrdup("synthetic-XXXXXX"));
    int file = mkstemp(files.rows[files.count - 1]);
    assert_int_equal(write(file, bytes.data, bytes.size), bytes.size);
    close(file);
    buffer_free(&bytes);
    writer_free(&writer);
}

const struct table *job_table(struct job *job, struct view_choice choice)
{
    close_job(job);
    for (uint64_t rank = 0; rank < job->ranks; rank++)
        write_record(&job->records[rank]);
    if (job->host.topology.count)
        write_record(&job->host);
    run_open(&job->run, files.rows, files.count);
    job->analysis = (struct analysis){.run = &job->run, .query = &job->query};
    const struct table *table = analysis_ask(&job->analysis, choice);
    analysis_run(&job->analysis);
    assert_int_equal(job->run.damaged_files, 0);
    return table;
}

uint64_t job_address(enum address_kind kind, const char *function, uint64_t line)
{
    struct symbol_row symbol = {.module = PROGRAM_MODULE,
                                .address_kind = kind,
                                .offset = (uint32_t)hash_text(function) + line,
                                .line = line,
                                .callee = "",
                                .function = function,
                                .file = line ? "solver.c" : "",
                                .gap = ""};
    symbols_import(&(struct record){.modules = {(struct module_row *)modules, COUNT_OF(modules)},
                                    .symbols = {&symbol, 1}});
    return symbol.offset;
}

uint64_t add_site(struct record *record, const char *function, uint64_t line)
{
    return ADD_ROW(record->sites, .address_kind = ADDRESS_RETURN, .module = PROGRAM_MODULE,
                   .offset = job_address(ADDRESS_RETURN, "step", line), .timed = true,
                   .function = function);
}

uint64_t add_region(struct record *record, const char *name, uint64_t ns)
{
    record->regions.rows[0].self_ns -= ns;
    return ADD_ROW(record->regions, .kind = REGION_NESTED, .calls = 1, .threads = 1, .time_ns = ns,
                   .self_ns = ns, .name = name);
}

static uint64_t add_samples(struct record *record, uint64_t frame, uint64_t ns)
{
    ADD_ROW(record->samples, .frame = frame, .samples = ns / MS, .time_ns = ns);
    return frame;
}

uint64_t add_function(struct record *record, uint64_t caller, const char *name, uint64_t self_ns)
{
    uint64_t parent = caller == NO_CALLER ? record->frames.count : caller;
    uint64_t frame =
        ADD_ROW(record->frames, .parent = parent, .address_kind = ADDRESS_EXACT,
                .module = PROGRAM_MODULE, .offset = job_address(ADDRESS_EXACT, name, 1));
    return add_samples(record, frame, self_ns);
}

uint64_t add_label(struct record *record, const char *label, uint64_t self_ns)
{
    uint64_t itself = record->frames.count;
    return add_samples(record, ADD_ROW(record->frames, .parent = itself, .label = label), self_ns);
}

void add_collective(struct record *record, const char *function, uint64_t line,
                    const struct visit *visits, size_t count)
{
    uint64_t site = add_site(record, function, line), time_ns = 0, now_ns = 0;
    for (size_t i = 0; i < count; i++) {
        const struct visit *visit = &visits[i];
        time_ns += visit->blocked_ns;
        now_ns += visit->work_ns + visit->blocked_ns;
        uint64_t flags = INSTANCE_COLLECTED;
        flags |= visit->is_in_sample ? INSTANCE_IN_SAMPLE : 0;
        flags |= visit->is_unsynchronised ? INSTANCE_UNSYNCHRONISED : 0;
        if (visit->is_in_sample || visit->is_extreme)
            ADD_ROW(record->instances, .site = site, .number = line * count + i,
                    .members = record->process.rows->ranks_expected, .flags = flags,
                    .blocked_ns = visit->blocked_ns, .work_us = visit->work_ns / US,
                    .ended_ms = now_ns / MS);
    }
    ADD_ROW(record->calls, .site = site, .calls = count, .time_ns = time_ns);
    ADD_ROW(record->blocked, .site = site, .kind = BLOCKED_IN_COLLECTIVE,
            .calls = count * BLOCKED_CALL, .time_ns = time_ns);
}

void add_messages(struct record *record, struct messages messages)
{
    uint64_t site = add_site(record, messages.function, messages.line);
    uint64_t size_class = SIZE_CLASS_NONE + 1;
    while (size_class_max_bytes(size_class) < messages.bytes_each)
        size_class++;
    uint64_t time_ns = messages.calls * messages.ns_each,
             bytes = messages.calls * messages.bytes_each;
    uint64_t sent = messages.is_sending ? bytes : 0;
    ADD_ROW(record->calls, .site = site, .size_class = size_class, .calls = messages.calls,
            .time_ns = time_ns, .bytes_sent = sent, .bytes_received = bytes - sent);
    bool has_blocked = messages.ns_each >= 5 * US;
    if (has_blocked)
        ADD_ROW(record->blocked, .site = site, .kind = BLOCKED_ON_ONE, .peer = messages.peer,
                .size_class = size_class, .calls = messages.calls * BLOCKED_CALL,
                .time_ns = time_ns, .bytes = bytes, .bytes_sent = sent,
                .messages = messages.calls * BLOCKED_CALL, .shortest_ns = messages.ns_each);
}

void check_near(double value, double truth, const char *file, int line)
{
    const double tolerated_share = 0.01;
    if (fabs(value - truth) <= tolerated_share * fabs(truth))
        return;
    print_error("%g is not near %g\n", value, truth);
    _fail(file, line);
}

void check_says(const char *text, const char *phrase, const char *file, int line)
{
    if (text && strstr(text, phrase))
        return;
    print_error("'%s' does not say '%s'\n", text ? text : "", phrase);
    _fail(file, line);
}
