/* Reads a module's .eh_frame for how to step from one frame to its caller. Only the stack pointer,
 * the frame pointer and the return address are followed, which is all that compiled code needs.
 *
 * For each instruction of a function, this "call frame information" gives a rule. The rule first
 * says how to find the canonical frame address (CFA): the stack pointer as it was in the caller,
 * just before the call. It then says where the caller's registers are, mostly relative to that.
 *
 *     higher   | the caller's frame |
 *              +--------------------+  <- CFA, here sp + 48
 *              | return address     |     ra = [CFA - 8]
 *              | caller's fp        |     fp = [CFA - 16]
 *     lower    | 32 bytes of locals |  <- sp
 *
 * libunwind and libgcc take the loader's lock for this, and so can deadlock in a signal handler
 * that has interrupted dlopen or a throw. This takes no lock and allocates nothing. */
#ifndef HPCPROF_RUNTIME_CFI_H
#define HPCPROF_RUNTIME_CFI_H

#include "src/common/base.h"

/* Whose code is unwound. The unit tests choose, so that any host tests both decoders. */
#if !defined(UNWIND_X86_64) && !defined(UNWIND_AARCH64)
#if defined(__x86_64__)
#define UNWIND_X86_64
#elif defined(__aarch64__)
#define UNWIND_AARCH64
#else
#error "hpcprof supports x86-64 and AArch64"
#endif
#endif

/* DWARF's numbers for the frame pointer, the stack pointer and the return address. */
#if defined(UNWIND_X86_64)
enum { REGISTER_FP = 6, REGISTER_SP = 7, REGISTER_RA = 16 };
#define ADDRESS_BITS UINTPTR_MAX
#else
enum { REGISTER_FP = 29, REGISTER_RA = 30, REGISTER_SP = 31 };
#define ADDRESS_BITS ((UINT64_C(1) << 48) - 1) /* the rest may be a pointer's signature */
#endif

/* In place of a register's number. */
enum {
    BASE_CFA = 250,
    BASE_UNCHANGED, /* the register still holds the caller's value */
    BASE_UNDEFINED, /* there is no such value; of the return address, this is the outermost frame */
    BASE_UNKNOWN,   /* there is no rule, or none that we can follow */
};

/* A register or the frame address, plus an offset; with `is_loaded`, the word stored there. */
struct location {
    int32_t offset;
    uint8_t base;
    bool is_loaded;
    bool is_signal_frame; /* only in `cfa`: the caller was interrupted, and made no call */
};

struct step_rule {
    struct location cfa, fp, ra;
    bool is_default; /* the table says nothing of the function but where it is */
};

/* `table` is the module's .eh_frame_hdr. False if nothing covers the address, or if what does
 * makes no sense. */
bool cfi_find_rule(const void *table, uintptr_t address, struct step_rule *rule);

#endif
