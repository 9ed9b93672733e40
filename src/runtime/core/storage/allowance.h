/* A rank's part of --data-limit, shared among its processes.
 *
 * The rank itself and the process that hpcprof launched each have some bytes without asking, which
 * is all that most runs need. The rest is a pool. A process claims from it by adding to a ledger, a
 * file whose length is the claims so far; claims are never given back. The less a process has
 * worked, the sooner the pool closes to it, so that a script's small steps leave room for its
 * program.
 *
 * A process holds a record, which is replaced, and perhaps streams, which grow beside it. Callers
 * serialise records, and streams, among themselves. */
#ifndef HPCPROF_RUNTIME_ALLOWANCE_H
#define HPCPROF_RUNTIME_ALLOWANCE_H

#include "src/common/base.h"

/* Claims room for a record of `bytes` beside the streams. Nothing is claimed unless all of it fits.
 */
bool allowance_claim_record(uint64_t bytes);

/* The size of the last record, which streams leave room for. */
void allowance_note_record(uint64_t bytes);

/* The bytes that all streams together may take now, and those that they do. */
uint64_t allowance_for_streaming(void);
void allowance_note_streamed(uint64_t bytes);

/* Leaves a sign that a record did not fit, and looks for one. */
void allowance_note_refusal(void);
bool allowance_was_refused(void);

void allowance_forget_in_child(void);

#endif
