/* A rank's part of --data-limit, shared among its processes.
 *
 * The rank itself and the process that hpcprof launched each have some bytes without asking, which
 * is all that most runs need. The rest is a pool. A process claims from it by adding to a ledger, a
 * file whose length is the claims so far; claims are never given back. The less a process has
 * worked, the sooner the pool closes to it, so that a script's small steps leave room for its
 * program.
 *
 * Callers serialise records, and traces, among themselves. */
#ifndef HPCPROF_RUNTIME_ALLOWANCE_H
#define HPCPROF_RUNTIME_ALLOWANCE_H

#include "src/common/base.h"

/* The whole rank's bytes. */
uint64_t allowance_of_rank(void);

enum purpose { FOR_RECORD, FOR_TRACE };

/* How many bytes this process could hold in all, up to `wanted`. */
uint64_t allowance_possible(uint64_t wanted, enum purpose purpose);

/* Claims up to `wanted` bytes in all, and returns how many the process may now hold. */
uint64_t allowance_claim(uint64_t wanted, enum purpose purpose);

/* Leaves a sign that a record did not fit, and looks for one. */
void allowance_note_refusal(void);
bool allowance_was_refused(void);

void allowance_forget_in_child(void);

#endif
