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

/* A linkage stub is `[endbr64] [bnd] jmp *slot(%rip)`. */
static uintptr_t follow_stub(uintptr_t entry)
{
    unsigned char code[11];
    if (!copy_code(code, entry, sizeof code))
        return 0;
    size_t at = memcmp(code, "\xf3\x0f\x1e\xfa", 4) == 0 ? 4 : 0;
    at += code[at] == 0xf2;
    if (code[at] != 0xff || code[at + 1] != 0x25)
        return entry;
    return load_slot(add_displacement(entry + at + 6, code + at + 2));
}

/* Understands `call rel32` and `call *slot(%rip)`; gives 0 for a call through a register. */
static uintptr_t called_function(uintptr_t return_address)
{
    unsigned char code[6];
    if (!copy_code(code, return_address - sizeof code, sizeof code))
        return 0;
    uintptr_t operand = add_displacement(return_address, code + 2);
    if (code[0] == 0xff && code[1] == 0x15)
        return load_slot(operand);
    return code[1] == 0xe8 ? follow_stub(operand) : 0;
}

#elif defined(__aarch64__)

/* Understands `bl` to a function of the same module; a linkage stub loads a page into x16. */
static uintptr_t called_function(uintptr_t return_address)
{
    uint32_t call, entry[2];
    if (!copy_code(&call, return_address - sizeof call, sizeof call) || call >> 26 != 0x25)
        return 0;
    uintptr_t target = return_address - sizeof call + (uintptr_t)((int32_t)(call << 6) >> 4);
    if (!copy_code(entry, target, sizeof entry))
        return 0;
    bool stub = (entry[0] & 0x9f00001f) == 0x90000010 || (entry[1] & 0x9f00001f) == 0x90000010;
    return stub ? 0 : target;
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
