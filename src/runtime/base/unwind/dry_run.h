/* Finds the caller of code that has no unwind tables, or wrong ones, by reading ahead to its
 * return.
 *
 *     mov %rbx, %rsp        Whatever a function has done to the stack, it must undo. So we follow
 *     mov 8(%rsp), %rbp     one path from the interrupted instruction to a return, and apply to a
 *     add $0x60, %rsp       copy of the registers only what moves pointers about. Nothing is
 *     ret                   guessed from the stack's contents, which hold stale return addresses.
 */
#ifndef HPCPROF_RUNTIME_DRY_RUN_H
#define HPCPROF_RUNTIME_DRY_RUN_H

#include "src/runtime/base/mappings.h"

enum { REGISTER_COUNT = 32 };

/* A register's value, or an address. No frame and no code lie at 0. */
enum { NOT_KNOWN = 0 };

/* An address that is farther from the stack pointer is not taken for part of the frame. */
enum { FRAME_BYTES_MAX = 1 << 20 };

/* Registers go by DWARF's numbers. */
struct processor {
    uintptr_t pc;
    uintptr_t registers[REGISTER_COUNT];
};

/* On success, the processor is as it will be back in the caller. `is_in_call` says that its pc is a
 * return address. `budget` is the instructions that may still be read, and goes down. */
bool dry_run_to_caller(struct processor *processor, bool is_in_call, struct checked_pages *checked,
                       size_t *budget);

enum call_kind { CALL_NONE, CALL_DIRECT, CALL_INDIRECT };

/* The kind of call that would return to the address. */
enum call_kind call_before(uintptr_t address, struct checked_pages *checked);

#endif
