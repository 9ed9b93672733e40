/* The order of fields on disk. Add a field at the end of its list and never remove one: a reader
 * skips the fields that it does not know and takes missing ones as 0 or empty. */
#include "src/format/schema.h"

#define TYPE_OF(name) _Generic(((struct ROW *)0)->name, uint64_t : 'n', const char * : 't')
// clang-format off
#define FIELD(name) {offsetof(struct ROW, name), TYPE_OF(name), 0, 0}
#define BELOW(name, limit) {offsetof(struct ROW, name), TYPE_OF(name), limit, 0}
#define ROW_IN(name, section) {offsetof(struct ROW, name), TYPE_OF(name), 0, SECTION_BIT(section)}
#define SCHEMA(tag, name) {tag, sizeof(struct name##_row), name##_fields, COUNT_OF(name##_fields)}

#define ROW process_row
static const struct field process_fields[] = {
    FIELD(run_id), FIELD(run_started_ns), BELOW(rank, LIMIT_RANKS),
    BELOW(ranks_expected, LIMIT_RANKS + 1), FIELD(pid), FIELD(started_ns), FIELD(written_ns),
    FIELD(flags), BELOW(ended, ENDED_ABORT + 1), FIELD(elapsed_ns), FIELD(mpi_init_ns),
    FIELD(cpu_ns), FIELD(peak_rss_bytes), FIELD(pauses), FIELD(resumes), FIELD(run_name),
    FIELD(job_id), FIELD(host), FIELD(cpus), FIELD(cpu_model), FIELD(program), FIELD(command),
    FIELD(options), FIELD(mpi_library), BELOW(sampling, SAMPLING_EVENT + 1),
    FIELD(samples_dropped), FIELD(sample_event), FIELD(repetition),
};
#undef ROW

#define ROW note_row
static const struct field note_fields[] = {FIELD(text)};
#undef ROW

#define ROW thread_row
static const struct field thread_fields[] = {
    FIELD(number), FIELD(is_main), FIELD(name), FIELD(in_call),
};
#undef ROW

#define ROW region_row
static const struct field region_fields[] = {
    ROW_IN(thread, SECTION_THREADS), ROW_IN(parent, SECTION_REGIONS),
    BELOW(kind, REGION_OVERLAPPED + 1), FIELD(calls), FIELD(threads), FIELD(time_ns),
    FIELD(self_ns), FIELD(overlapped_mpi_ns), FIELD(overhead_ns), FIELD(domain), FIELD(name),
};
#undef ROW

#define ROW module_row
static const struct field module_fields[] = {FIELD(path), FIELD(build_id)};
#undef ROW

#define ROW site_row
static const struct field site_fields[] = {
    ROW_IN(region, SECTION_REGIONS), BELOW(address_kind, ADDRESS_EXACT + 1),
    ROW_IN(module, SECTION_MODULES), FIELD(offset), FIELD(timed), FIELD(function),
};
#undef ROW

#define ROW call_row
static const struct field call_fields[] = {
    ROW_IN(site, SECTION_SITES), BELOW(size_class, SIZE_CLASSES), FIELD(calls), FIELD(time_ns),
    FIELD(bytes_sent), FIELD(bytes_received),
};
#undef ROW

#define ROW peer_row
static const struct field peer_fields[] = {
    ROW_IN(site, SECTION_SITES), BELOW(from, LIMIT_RANKS), BELOW(to, LIMIT_RANKS), FIELD(messages),
    FIELD(bytes),
};
#undef ROW

#define ROW event_row
static const struct field event_fields[] = {
    FIELD(unit), FIELD(has_process_total), FIELD(process_total), FIELD(name),
    FIELD(missing_because),
};
#undef ROW

#define ROW count_row
static const struct field count_fields[] = {
    ROW_IN(region, SECTION_REGIONS), ROW_IN(event, SECTION_EVENTS), FIELD(value), FIELD(exact),
};
#undef ROW

#define ROW frame_row
static const struct field frame_fields[] = {
    ROW_IN(parent, SECTION_FRAMES), BELOW(address_kind, ADDRESS_EXACT + 1),
    ROW_IN(module, SECTION_MODULES), FIELD(offset), FIELD(label),
};
#undef ROW

#define ROW sample_row
static const struct field sample_fields[] = {
    ROW_IN(region, SECTION_REGIONS), ROW_IN(frame, SECTION_FRAMES), FIELD(samples), FIELD(time_ns),
    FIELD(events),
};
#undef ROW

#define ROW symbol_row
static const struct field symbol_fields[] = {
    ROW_IN(module, SECTION_MODULES), BELOW(address_kind, ADDRESS_EXACT + 1), FIELD(offset),
    FIELD(line), FIELD(callee), FIELD(function), FIELD(file),
};
#undef ROW

#define ROW merge_row
static const struct field merge_fields[] = {FIELD(records), FIELD(damaged_files)};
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
    [SECTION_SYMBOLS] = SCHEMA("SYMB", symbol),
    [SECTION_MERGE] = SCHEMA("MERG", merge),
};
// clang-format on
