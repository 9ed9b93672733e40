/* One rank's record as views see it: with region paths, sums over children, and the selection. */
#ifndef HPCPROF_REPORTS_PROFILE_H
#define HPCPROF_REPORTS_PROFILE_H

#include "reports/base/map.h"
#include "reports/fold/query.h"
#include "reports/fold/stacks.h"

#define WHOLE_PROGRAM "(all)"

enum { PROGRAM_BITS = 64 };

/* All its texts are interned. */
struct profile_region {
    const char *path, *parent_path, *name, *domain;
    const struct thread_row *thread;
    uint64_t mpi_ns; /* children included */
    bool selected;
    bool is_top; /* selected, and its parent is not */
};

struct profile {
    const struct record *record;
    const struct process_row *process;
    const struct query *query;
    const struct process_row *rank_process; /* `process`, unless that is a child of the rank */
    uint64_t first_thread;                  /* a child's threads are numbered after its rank's */
    bool has_vanished;                      /* without a last record, as after SIGKILL */
    uint64_t program_bit; /* one of PROGRAM_BITS; the same for all ranks of a program */
    ARRAY_OF(struct profile_region) regions;
    bool has_region; /* the one that the query names, if any */

    /* Within the selection, on the thread that initialised MPI. */
    uint64_t collected_ns, mpi_ns;

    ARRAY_OF(struct symbol_module *) modules;
    struct map paths;
    struct stacks stacks;
};

/* What profile_load() needs of a record. */
#define PROFILE_SECTIONS (SECTIONS(.regions = true, .calls = true))

/* A zeroed profile may be loaded any number of times. */
void profile_load(struct profile *profile, const struct record *record, const struct query *query);
void profile_free(struct profile *profile);

const struct symbol *profile_symbol(struct profile *profile, uint64_t module, uint64_t kind,
                                    uint64_t offset, const char *callee);

/* The symbol of the code address, or of the data address, in a row of that table. */
const struct symbol *profile_code_symbol(struct profile *profile, enum section section,
                                         const void *row);
const struct symbol *profile_data_symbol(struct profile *profile, enum section section,
                                         const void *row);
const struct symbol *profile_site_symbol(struct profile *profile, const struct site_row *site);

/* Resolves every address in the record, as a merge must. */
void profile_resolve_all(struct profile *profile);

/* `parent`, `separator` and `name`, with any separator in the name escaped. Interned. */
const char *profile_join(struct profile *profile, const char *parent, char separator,
                         const char *name);

/* Time in MPI_File functions within the selection, on all threads. */
uint64_t profile_mpi_io_ns(const struct profile *profile);

/* A region that was only passed through while paused or filtered out has nothing to show. */
static inline bool region_is_shown(const struct profile *profile, size_t region)
{
    const struct region_row *row = &profile->record->regions.rows[region];
    return profile->regions.rows[region].selected && (row->calls || row->time_ns);
}

static inline bool profile_is_child(const struct profile *profile)
{
    return profile->process != profile->rank_process;
}

static inline bool profile_measured_mpi(const struct profile *profile)
{
    return !(profile->process->flags & PROCESS_MPI_UNMEASURED);
}

#endif
