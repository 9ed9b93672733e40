/* The order of fields on disk. Add a field at the end of its list and never remove one: a reader
 * skips the fields that it does not know and takes missing ones as 0 or empty. */
#include "src/format/schema.h"

#define TYPE_OF(name) _Generic(((struct ROW *)0)->name, uint64_t : 'n', const char * : 't')
// clang-format off
#define FIELD(name) {offsetof(struct ROW, name), 0, 0, TYPE_OF(name)}
#define BELOW(name, limit) {offsetof(struct ROW, name), limit, 0, TYPE_OF(name)}
#define ROW_IN(name, section) {offsetof(struct ROW, name), 0, section, TYPE_OF(name)}
#define SUM(name) {offsetof(struct ROW, name), 0, 0, TYPE_OF(name), true}
#define ADDRESS BELOW(address_kind, ADDRESS_EXACT + 1), ROW_IN(module, SECTION_MODULES), FIELD(offset)
#define SCHEMA(tag, name) {tag, sizeof(struct name##_row), name##_fields, COUNT_OF(name##_fields)}

#define ROW process_row
static const struct field process_fields[] = {
    FIELD(run_id), FIELD(run_started_ns), BELOW(rank, LIMIT_RANKS),
    BELOW(ranks_expected, LIMIT_RANKS + 1), FIELD(pid), FIELD(started_ns), FIELD(written_ns),
    FIELD(flags), BELOW(ended, ENDED_EXEC + 1), SUM(elapsed_ns), FIELD(mpi_init_ns), FIELD(cpu_ns),
    FIELD(peak_rss_bytes), SUM(bytes_read), SUM(bytes_written), FIELD(launched_ns),
    FIELD(span_start_ns), FIELD(window_start_ns), FIELD(detail_stopped_ns), FIELD(in_step_ns),
    FIELD(commands_obeyed), FIELD(command_interval_ns), FIELD(checkpoint_interval_ns),
    BELOW(sampling, SAMPLING_EVENT + 1), SUM(samples_dropped), FIELD(run_name),
    FIELD(job_id), FIELD(host), FIELD(cpus), FIELD(cpu_model), FIELD(program), FIELD(command),
    FIELD(options), FIELD(mpi_library), FIELD(sample_event),
    FIELD(parent_pid), FIELD(children_cpu_ns), FIELD(collected_cpu_ns), FIELD(unexplained_cpu_ns),
    FIELD(trace_first_piece), FIELD(trace_last_piece), FIELD(trace_first_file),
    FIELD(trace_last_file), FIELD(trace_may_drop), FIELD(surplus_cpu_ns), FIELD(mpi_edges_cpu_ns),
};
#undef ROW

#define ROW note_row
static const struct field note_fields[] = {FIELD(text)};
#undef ROW

#define ROW thread_row
static const struct field thread_fields[] = {
    FIELD(number), FIELD(is_main), FIELD(name), FIELD(cpus), FIELD(cpu_ns),
};
#undef ROW

#define ROW region_row
static const struct field region_fields[] = {
    ROW_IN(thread, SECTION_THREADS), ROW_IN(parent, SECTION_REGIONS),
    BELOW(kind, REGION_OVERLAPPED + 1), SUM(calls), FIELD(threads), SUM(time_ns),
    SUM(self_ns), SUM(overlapped_mpi_ns), SUM(overhead_ns), FIELD(domain), FIELD(name),
};
#undef ROW

#define ROW module_row
static const struct field module_fields[] = {FIELD(path), FIELD(build_id)};
#undef ROW

#define ROW site_row
static const struct field site_fields[] = {
    ROW_IN(region, SECTION_REGIONS), ADDRESS, FIELD(timed), FIELD(number), FIELD(function),
};
#undef ROW

#define ROW call_row
static const struct field call_fields[] = {
    ROW_IN(site, SECTION_SITES), BELOW(size_class, SIZE_CLASSES), SUM(calls), SUM(time_ns),
    SUM(bytes_sent), SUM(bytes_received), SUM(unknown_receives),
};
#undef ROW

#define ROW peer_row
static const struct field peer_fields[] = {
    ROW_IN(site, SECTION_SITES), BELOW(from, LIMIT_RANKS), BELOW(to, LIMIT_RANKS), SUM(messages),
    SUM(bytes),
};
#undef ROW

#define ROW event_row
static const struct field event_fields[] = {
    FIELD(unit), FIELD(has_process_total), SUM(process_total), FIELD(name),
    FIELD(missing_because),
};
#undef ROW

#define ROW count_row
static const struct field count_fields[] = {
    ROW_IN(region, SECTION_REGIONS), ROW_IN(event, SECTION_EVENTS), SUM(value), FIELD(exact),
};
#undef ROW

#define ROW frame_row
static const struct field frame_fields[] = {
    ROW_IN(parent, SECTION_FRAMES), ADDRESS, FIELD(label),
};
#undef ROW

#define ROW sample_row
static const struct field sample_fields[] = {
    ROW_IN(region, SECTION_REGIONS), ROW_IN(frame, SECTION_FRAMES), SUM(samples), SUM(time_ns),
    SUM(events),
};
#undef ROW

#define ROW position_row
static const struct field position_fields[] = {
    ROW_IN(region, SECTION_REGIONS), ADDRESS, FIELD(duration_ns), FIELD(function),
    BELOW(direction, POSITION_RECEIVES + 1), BELOW(peer, LIMIT_RANKS + POSITION_FIRST_VALUE),
    FIELD(tag),
};
#undef ROW

#define ROW switch_row
static const struct field switch_fields[] = {
    FIELD(pauses), FIELD(resumes), FIELD(stops), FIELD(actor),
};
#undef ROW

#define ROW mark_row
static const struct field mark_fields[] = {
    FIELD(time_ns), BELOW(kind, MARK_RESUME + 1), FIELD(name),
};
#undef ROW

#define ROW slice_row
static const struct field slice_fields[] = {
    FIELD(start_ns), FIELD(end_ns),
};
#undef ROW

#define ROW slice_sum_row
static const struct field slice_sum_fields[] = {
    ROW_IN(slice, SECTION_SLICES), ROW_IN(region, SECTION_REGIONS), FIELD(calls), FIELD(time_us),
    FIELD(bytes_sent), FIELD(bytes_received), FIELD(function),
};
#undef ROW

#define ROW blocked_row
static const struct field blocked_fields[] = {
    ROW_IN(site, SECTION_SITES), BELOW(kind, BLOCKED_IN_COLLECTIVE + 1), BELOW(peer, LIMIT_RANKS),
    BELOW(size_class, SIZE_CLASSES), SUM(calls), SUM(time_ns), SUM(bytes), FIELD(shortest_ns),
    SUM(bytes_sent), SUM(messages),
};
#undef ROW

#define ROW instance_row
static const struct field instance_fields[] = {
    ROW_IN(site, SECTION_SITES), FIELD(number), FIELD(members), FIELD(flags), FIELD(blocked_ns),
    FIELD(overlapped_ns), FIELD(work_us), FIELD(ended_ms),
};
#undef ROW

#define ROW parallel_row
static const struct field parallel_fields[] = {
    ROW_IN(region, SECTION_REGIONS), ADDRESS, FIELD(threads), SUM(calls), SUM(time_ns),
    SUM(team_ns), SUM(wait_ns), SUM(gain_ns), SUM(mpi_ns),
};
#undef ROW

#define ROW lock_row
static const struct field lock_fields[] = {
    ROW_IN(region, SECTION_REGIONS), ADDRESS, ROW_IN(object_module, SECTION_MODULES),
    FIELD(object_offset), SUM(calls), SUM(wait_ns), FIELD(function),
};
#undef ROW

#define ROW concurrency_row
static const struct field concurrency_fields[] = {
    FIELD(threads), SUM(time_ns),
};
#undef ROW

#define ROW topology_row
static const struct field topology_fields[] = {
    BELOW(cpu, LIMIT_CPUS), BELOW(core, LIMIT_CPUS), BELOW(cache, LIMIT_CPUS),
    BELOW(numa_node, LIMIT_CPUS), BELOW(package, LIMIT_CPUS), FIELD(cache_bytes),
    FIELD(is_allowed), FIELD(host),
};
#undef ROW

#define ROW chunk_row
static const struct field chunk_fields[] = {
    FIELD(process), FIELD(thread), FIELD(sequence), FIELD(start_ns), FIELD(region), FIELD(piece),
    FIELD(file),
};
#undef ROW

#define ROW trace_event_row
static const struct field trace_event_fields[] = {
    FIELD(kind), FIELD(id), FIELD(a), FIELD(b),
};
#undef ROW

#define ROW symbol_row
static const struct field symbol_fields[] = {
    ROW_IN(module, SECTION_MODULES), BELOW(address_kind, ADDRESS_EXACT + 1), FIELD(offset),
    FIELD(line), FIELD(callee), FIELD(function), FIELD(file), FIELD(gap),
};
#undef ROW

#define ROW merge_row
static const struct field merge_fields[] = {FIELD(records), FIELD(damaged_files), FIELD(job_had_ended)};
#undef ROW

const struct schema schemas[SECTION_COUNT] = {
    [SECTION_PROCESS] = SCHEMA("PROC", process),
    [SECTION_NOTES] = SCHEMA("NOTE", note),
    [SECTION_THREADS] = SCHEMA("THRD", thread),
    [SECTION_REGIONS] = SCHEMA("REGN", region),
    [SECTION_MODULES] = SCHEMA("MODL", module),
    [SECTION_SITES] = SCHEMA("SITE", site),
    [SECTION_CALLS] = SCHEMA("CALL", call),
    [SECTION_PEERS] = SCHEMA("PEER", peer),
    [SECTION_EVENTS] = SCHEMA("EVNT", event),
    [SECTION_COUNTS] = SCHEMA("CNTS", count),
    [SECTION_FRAMES] = SCHEMA("FRAM", frame),
    [SECTION_SAMPLES] = SCHEMA("SMPL", sample),
    [SECTION_POSITIONS] = SCHEMA("POSN", position),
    [SECTION_SWITCHES] = SCHEMA("SWCH", switch),
    [SECTION_MARKS] = SCHEMA("MARK", mark),
    [SECTION_SLICES] = SCHEMA("SLIC", slice),
    [SECTION_SLICE_SUMS] = SCHEMA("SSUM", slice_sum),
    [SECTION_BLOCKED] = SCHEMA("BLKD", blocked),
    [SECTION_INSTANCES] = SCHEMA("INST", instance),
    [SECTION_PARALLEL] = SCHEMA("OMPR", parallel),
    [SECTION_LOCKS] = SCHEMA("LOCK", lock),
    [SECTION_CONCURRENCY] = SCHEMA("CONC", concurrency),
    [SECTION_TOPOLOGY] = SCHEMA("TOPO", topology),
    [SECTION_CHUNK] = SCHEMA("CHNK", chunk),
    [SECTION_TRACE] = SCHEMA("TRAC", trace_event),
    [SECTION_SYMBOLS] = SCHEMA("SYMB", symbol),
    [SECTION_MERGE] = SCHEMA("MERG", merge),
};
// clang-format on
