/* The executable and its shared libraries: turns an address into (module, offset), which means
 * the same on every rank and after the run. */
#ifndef HPCPROF_RUNTIME_MODULES_H
#define HPCPROF_RUNTIME_MODULES_H

#include <limits.h>

#include "src/format/record.h"
#include "src/runtime/base/sharing.h"

struct module {
    struct module *next;
    uint32_t number; /* from 1; 0 stands for no module */
    bool is_executable, is_mpi, is_openmp, is_go;
    bool is_binding; /* a language's interface to MPI or to threads */
    bool is_used;    /* something refers to it */
    uintptr_t bias;
    uintptr_t start, end;    /* of all its segments */
    const void *frame_table; /* .eh_frame_hdr, or NULL */
    size_t header_size;      /* of its first bytes, which tell it from a later occupant */
    uint64_t identity;
    uint64_t name_hash; /* of the name that it was loaded by */
    const char *path, *build_id;
};

/* At the top of any address in user space, so a key can hold one and a small number. */
enum { UNUSED_ADDRESS_BITS = 16 };

struct code_address {
    const struct module *module; /* NULL exactly when kind is ADDRESS_NONE */
    uintptr_t offset;
    enum address_kind kind;
};

/* A module's row in a record. Row 0 stands for none. */
static inline uint64_t module_row_of(const struct module *module)
{
    return module ? module->number : 0;
}

/* Designated initialisers for the three fields in which a row holds a code_address. */
#define ADDRESS_FIELDS(address)                                                \
    .address_kind = (address).kind, .module = module_row_of((address).module), \
    .offset = (address).offset

/* Every module that has been asked for, even if closed since. */
extern struct module *modules;

/* Changes whenever an address may have come to mean something else. */
extern uint64_t module_unloads;

/* Remembers all that are loaded now, so that a signal handler finds them quickly. */
void modules_refresh(void);

/* Whether that is the main library of an MPI. The path may be NULL. */
bool module_path_is_mpi(const char *path);

/* The module that holds the address, or NULL, without waiting for any lock. The answer is settled
 * unless another thread was in the way. */
const struct module *module_at_in_handler(uintptr_t address, bool *is_settled);

/* In these two the module may be NULL. */
static inline bool module_holds(const struct module *module, uintptr_t address)
{
    return module && address >= module->start && address < module->end;
}

static inline bool module_is_binding(const struct module *module)
{
    return module && module->is_binding;
}

static inline void module_use(const struct module *module)
{
    if (module)
        POKE(((struct module *)module)->is_used, true);
}

/* The module that holds the address, or NULL. Takes the loader's lock. */
const struct module *module_at(uintptr_t address);

bool module_is_ours(uintptr_t address);

struct code_address module_locate(uintptr_t address, enum address_kind kind);

/* Whether `size` bytes from the address can be read, being in a segment of a loaded module. */
bool module_is_readable(uintptr_t address, size_t size);

/* The loader's name for its module at this position, the executable being 0. False past the last.
 */
bool module_name_at(size_t position, char name[PATH_MAX]);

/* Whether the executable's read-only data holds the text. */
bool module_executable_contains(const char *text);

#endif
