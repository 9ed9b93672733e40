/* OpenMP parallel constructs, whichever runtime reports them: libgomp through our wrappers
 * (gomp.c), others through OMPT (ompt.c). Only work is timed: a team's wait is its size times the
 * construct's duration, less its members' work. */
#ifndef HPCPROF_RUNTIME_OPENMP_H
#define HPCPROF_RUNTIME_OPENMP_H

#include "src/runtime/base/modules.h"
#include "src/runtime/core/thread.h"

enum { WORK_LANES = 64 };

/* What libgomp's members get in place of the program's data. */
struct briefing {
    _Alignas(64) void *first_word; /* GOMP_parallel_reductions reads it */
    void (*function)(void *data);
    void *data;
    struct construct *construct;
    struct thread *master;
    int (*team_size)(void);
};

/* One place in the source, within one region of the thread that starts it. */
struct construct {
    struct construct *next;
    const struct region *region;
    struct code_address address;
    uint64_t calls, ticks, team_ticks, mpi_ticks, largest_team;
    uint64_t open_since, open_team; /* for the snapshot */
    struct briefing briefing;
    struct {
        _Alignas(64) uint64_t ticks;
    } work[WORK_LANES]; /* so that members share no cache line */
};

struct openmp_thread {
    struct construct *construct; /* the one that it is, or was last, a member of */
    uint64_t working_since;      /* 0 while it waits */
    enum wait_kind wait_kind;    /* of the wait that has been reported last */
    uintptr_t outlined;          /* the function that it runs as a member */
    struct index *by_place;
    struct construct *constructs;
};

extern struct source openmp_source __attribute__((visibility("hidden")));

/* What a thread without tables is taken to be: no member of any team. */
extern struct openmp_thread openmp_outsider __attribute__((visibility("hidden")));

HOT_INLINE struct openmp_thread *openmp_of(const struct thread *thread)
{
    if (UNLIKELY(thread == &thread_unattached))
        return &openmp_outsider;
    return source_thread_state(&openmp_source, thread);
}

/* An execution of a construct, kept by the thread that starts it. */
struct team {
    struct construct *construct; /* NULL if it is not measured, as when it is nested */
    uint64_t started_at, mpi_ticks;
};

/* `code` is the outlined function, or else the address that the runtime returns to. */
struct team openmp_fork(struct thread *thread, uintptr_t code, enum address_kind kind);
void openmp_join(struct thread *thread, const struct team *team);

/* On each member. The first member says how many there are. */
void openmp_member_begins(struct thread *thread, struct construct *construct, unsigned team_size);

/* Returns whether it was working before. Does nothing outside a construct. */
bool openmp_set_working(struct thread *thread, bool working);

/* Around a wait for a lock or for a turn. No task runs in these, and they can be too many to be
 * reported as waits. The first returns whether the thread was working; if so, call the second.
 */
bool openmp_turn_awaited(struct thread *thread);
void openmp_turn_taken(struct thread *thread);

/* The program's OpenMP runtime. */
extern struct openmp_runtime {
    bool has_ompt;  /* it reports through OMPT, so its GOMP entry points need no wrapping */
    bool is_static; /* part of the executable, so the wrappers of turns.c never see its locks */
} openmp_runtime __attribute__((visibility("hidden")));

#endif
