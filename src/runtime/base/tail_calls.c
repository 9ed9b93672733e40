#include "src/runtime/base/tail_calls.h"

#include <dlfcn.h>

static bool copy_code(void *copy, uintptr_t address, size_t size)
{
    return module_is_readable(address, size) && memcpy(copy, (const void *)address, size);
}

#if defined(__x86_64__)

static uintptr_t add_displacement(uintptr_t next_instruction, const unsigned char *bytes)
{
    int32_t displacement;
    memcpy(&displacement, bytes, sizeof displacement);
    return next_instruction + (uintptr_t)(intptr_t)displacement;
}

static uintptr_t load_slot(uintptr_t slot)
{
    uintptr_t target = 0;
    copy_code(&target, slot, sizeof target);
    return target;
}

/* `ff`, one of the first two, and a displacement: a call or a jump through a slot. */
enum {
    THROUGH_SLOT = 0xff,
    CALL_THROUGH_SLOT = 0x15,
    JUMP_THROUGH_SLOT = 0x25,
    THROUGH_SLOT_BYTES = 6
};
enum { DIRECT_CALL = 0xe8, BND_PREFIX = 0xf2, ENDBR64_BYTES = 4 };

/* A linkage stub is `[endbr64] [bnd] jmp *slot(%rip)`. */
static uintptr_t follow_stub(uintptr_t entry)
{
    unsigned char code[ENDBR64_BYTES + 1 + THROUGH_SLOT_BYTES];
    if (!copy_code(code, entry, sizeof code))
        return 0;
    size_t at = memcmp(code, "\xf3\x0f\x1e\xfa", ENDBR64_BYTES) == 0 ? ENDBR64_BYTES : 0;
    if (code[at] == BND_PREFIX)
        at++;
    if (code[at] != THROUGH_SLOT || code[at + 1] != JUMP_THROUGH_SLOT)
        return entry;
    return load_slot(add_displacement(entry + at + THROUGH_SLOT_BYTES, code + at + 2));
}

/* Understands `call rel32` and `call *slot(%rip)`, which both end with a displacement; gives 0 for
 * a call through a register. */
static uintptr_t called_function(uintptr_t return_address)
{
    unsigned char code[THROUGH_SLOT_BYTES];
    if (!copy_code(code, return_address - sizeof code, sizeof code))
        return 0;
    uintptr_t operand = add_displacement(return_address, code + 2);
    if (code[0] == THROUGH_SLOT && code[1] == CALL_THROUGH_SLOT)
        return load_slot(operand);
    return code[1] == DIRECT_CALL ? follow_stub(operand) : 0;
}

#elif defined(__aarch64__)

static bool is_adrp_to_x16(uint32_t instruction)
{
    const uint32_t opcode_and_register = 0x9f00001f, adrp_x16 = 0x90000010;
    return (instruction & opcode_and_register) == adrp_x16;
}

/* Understands `bl` to a function of the same module; a linkage stub loads a page into x16. */
static uintptr_t called_function(uintptr_t return_address)
{
    enum { OPCODE_BITS = 6, DISTANCE_BITS = 26, BL = 0x25 };
    uint32_t call, entry[2];
    uintptr_t call_address = return_address - sizeof call;
    if (!copy_code(&call, call_address, sizeof call) || call >> DISTANCE_BITS != BL)
        return 0;
    intptr_t instructions = (int32_t)(call << OPCODE_BITS) >> OPCODE_BITS;
    uintptr_t target = call_address + (uintptr_t)instructions * sizeof call;
    if (!copy_code(entry, target, sizeof entry))
        return 0;
    return is_adrp_to_x16(entry[0]) || is_adrp_to_x16(entry[1]) ? 0 : target;
}

#else

static uintptr_t called_function(uintptr_t return_address)
{
    return 0;
}

#endif

/* Ours, a binding's, or another tool's wrapper. */
static bool is_mpi_entry(uintptr_t function)
{
    const struct module *module = module_at(function);
    Dl_info symbol;
    return !module || module_is_ours(function) || module_is_binding(module) || module->is_openmp ||
           (dladdr((void *)function, &symbol) && symbol.dli_sname &&
            (starts_with(symbol.dli_sname, "MPI_") || starts_with(symbol.dli_sname, "PMPI_")));
}

struct code_address tail_calls_locate_caller(uintptr_t return_address)
{
    uintptr_t called = called_function(return_address);
    return called && !is_mpi_entry(called) ? module_locate(called, ADDRESS_TAIL_CALL)
                                           : module_locate(return_address, ADDRESS_RETURN);
}
