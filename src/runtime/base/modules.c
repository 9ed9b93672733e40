#include "src/runtime/base/modules.h"

#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "src/common/text.h"
#include "src/runtime/base/arena.h"
#include "src/runtime/base/mappings.h"

enum { BUILD_ID_MAX_BYTES = 64 };

struct module *modules;
uint64_t module_unloads;

/* For adding modules. Walking the list takes no lock. */
static struct {
    struct lock lock;
    struct arena arena;
    struct mapping last_mapping;
    uint64_t unloads_at_last_mapping;
} registry;

#define FOR_SEGMENTS(segment, info)                        \
    for (const ElfW(Phdr) * (segment) = (info)->dlpi_phdr; \
         (segment) < (info)->dlpi_phdr + (info)->dlpi_phnum; (segment)++)

static bool holds(const struct dl_phdr_info *info, uintptr_t address, size_t size)
{
    FOR_SEGMENTS (segment, info) {
        uintptr_t offset = address - info->dlpi_addr - segment->p_vaddr;
        if (segment->p_type == PT_LOAD && segment->p_flags & PF_R && offset < segment->p_memsz &&
            size <= segment->p_memsz - offset)
            return true;
    }
    return false;
}

static bool note_is_from(const ElfW(Nhdr) * note, const char *owner)
{
    size_t size = strlen(owner) + 1;
    return note->n_namesz >= size && memcmp(note + 1, owner, size) == 0;
}

/* A note is a header, its owner's name and its content, each padded. */
static void read_notes(const struct dl_phdr_info *info, const ElfW(Phdr) * notes,
                       char *build_id_in_hex, bool *is_go)
{
    const unsigned char *bytes = (const unsigned char *)(info->dlpi_addr + notes->p_vaddr);
    size_t alignment = notes->p_align == 8 ? 8 : 4;
    for (size_t at = 0; at + sizeof(ElfW(Nhdr)) <= notes->p_memsz;) {
        const ElfW(Nhdr) *note = (const ElfW(Nhdr) *)(bytes + at);
        size_t content = round_up(at + sizeof *note + note->n_namesz, alignment);
        at = round_up(content + note->n_descsz, alignment);
        if (at > notes->p_memsz)
            return;
        if (note_is_from(note, "Go"))
            *is_go = true;
        if (note->n_type != NT_GNU_BUILD_ID || !note_is_from(note, "GNU"))
            continue;
        for (size_t i = 0; i < SMALLER(note->n_descsz, BUILD_ID_MAX_BYTES); i++)
            snprintf(build_id_in_hex + 2 * i, sizeof "00", "%02x", bytes[content + i]);
    }
}

/* The loader keeps a path as it was given, which may be relative. */
static const char *copy_path(const struct dl_phdr_info *info, const struct module *module)
{
    static char path[PATH_MAX]; /* under the lock; a thread's stack may be tiny */
    ssize_t length = 0;
    if (module->is_executable)
        length = readlink("/proc/self/exe", path, sizeof path - 1);
    else if (info->dlpi_name[0] != '/' && realpath(info->dlpi_name, path))
        length = (ssize_t)strlen(path);
    return length > 0 ? arena_copy(&registry.arena, path, (size_t)length)
                      : arena_copy(&registry.arena, info->dlpi_name, strlen(info->dlpi_name));
}

/* `prefixes` ends with NULL, and the path may be. */
static bool is_named(const char *path, const char *const *prefixes)
{
    for (; path && *prefixes; prefixes++)
        if (starts_with(file_name_of(path), *prefixes))
            return true;
    return false;
}

static bool is_binding(const char *path)
{
    static const char *const libraries[] = {
        "libmpi_mpifh", "libmpi_usempi", "libmpi_cxx", "libmpichfort", "libmpichf90", "libmpichcxx",
        "libfmpich",    "libmpifort",    "libmpicxx",  "libstdc++.",   "libc++.",     NULL};
    return is_named(path, libraries);
}

static bool is_openmp(const char *path)
{
    static const char *const libraries[] = {"libgomp", "libomp", "libiomp", NULL};
    return is_named(path, libraries);
}

bool module_path_is_mpi(const char *path)
{
    static const char *const libraries[] = {
        "libmpi.", "libmpich.", "libmpi_gnu", "libmpi_cray", "libmpi_intel", "libmpi_ibm.", NULL};
    return is_named(path, libraries);
}

/* A hash of the ELF header, the segment table and, as linkers lay them out, the build id. It goes a
 * word at a time, since samples compute it. */
static uint64_t identify(uintptr_t start, size_t size)
{
    enum { FOLD_BITS = 29 }; /* brings the well-mixed high bits down again */
    const uint64_t *words = (const uint64_t *)start;
    uint64_t identity = 0;
    for (size_t i = 0; i < size / sizeof *words; i++)
        identity = (identity ^ identity >> FOLD_BITS ^ words[i]) * GOLDEN_MULTIPLIER;
    return identity;
}

static bool is_read_only(const ElfW(Phdr) * segment)
{
    return (segment->p_flags & (PF_R | PF_W)) == PF_R;
}

static void measure(const struct dl_phdr_info *info, struct module *module)
{
    enum { HEADER_BYTES = 1024 };
    *module = (struct module){.bias = info->dlpi_addr, .start = UINTPTR_MAX};
    FOR_SEGMENTS (segment, info) {
        uintptr_t start = module->bias + segment->p_vaddr;
        if (segment->p_type == PT_GNU_EH_FRAME)
            module->frame_table = (const void *)start;
        if (segment->p_type == PT_LOAD && start < module->start) {
            module->start = start;
            module->header_size =
                is_read_only(segment) ? SMALLER(segment->p_filesz, HEADER_BYTES) : 0;
        }
        if (segment->p_type == PT_LOAD)
            module->end = LARGER(module->end, start + segment->p_memsz);
    }
    module->identity = identify(module->start, module->header_size);
}

static const struct module *remember(const struct dl_phdr_info *info)
{
    struct module found;
    measure(info, &found);
    /* Without build ids, two libraries can begin with the same bytes. */
    found.name_hash = hash_text(info->dlpi_name);
    FOR_LIST (module, modules)
        if (module->start == found.start && module->identity == found.identity &&
            (*module->build_id || module->name_hash == found.name_hash))
            return module;

    char build_id[2 * BUILD_ID_MAX_BYTES + 1] = "";
    FOR_SEGMENTS (segment, info)
        if (segment->p_type == PT_NOTE)
            read_notes(info, segment, build_id, &found.is_go);
    found.is_executable = !info->dlpi_name[0];
    found.is_binding = is_binding(info->dlpi_name);
    found.is_mpi = module_path_is_mpi(info->dlpi_name);
    found.is_openmp = is_openmp(info->dlpi_name);
    found.number = modules ? modules->number + 1 : 1;
    found.path = copy_path(info, &found);
    found.build_id = arena_copy(&registry.arena, build_id, strlen(build_id));
    struct module *module = arena_take(&registry.arena, sizeof *module);
    if (!module || !found.path || !found.build_id)
        return NULL;
    *module = found;
    LIST_PUSH(modules, module);
    return module;
}

static int remember_each(struct dl_phdr_info *info, size_t size, void *unused)
{
    lock_take(&registry.lock);
    remember(info);
    lock_release(&registry.lock);
    return 0;
}

void modules_refresh(void)
{
    dl_iterate_phdr(remember_each, NULL);
}

/* Describes the module as the loader would, from its ELF header in memory. */
static const struct module *remember_mapped(const struct mapping *mapping)
{
    const ElfW(Ehdr) *header = (const ElfW(Ehdr) *)mapping->file_start;
    if (!mapping_is_readable(mapping->file_start) ||
        memcmp(header->e_ident, ELFMAG, SELFMAG) != 0 ||
        header->e_phoff + header->e_phnum * sizeof(ElfW(Phdr)) > PAGE_BYTES)
        return NULL;
    struct dl_phdr_info info = {.dlpi_name = mapping->path,
                                .dlpi_phdr =
                                    (const ElfW(Phdr) *)(mapping->file_start + header->e_phoff),
                                .dlpi_phnum = header->e_phnum};
    FOR_SEGMENTS (segment, &info)
        if (segment->p_type == PT_LOAD && segment->p_offset == 0)
            info.dlpi_addr = mapping->file_start - segment->p_vaddr;
    FOR_SEGMENTS (segment, &info)
        if ((segment->p_type == PT_NOTE || segment->p_type == PT_GNU_EH_FRAME) &&
            !mapping_is_readable(info.dlpi_addr + segment->p_vaddr))
            return NULL;
    return remember(&info);
}

/* A later library may have taken its addresses. */
static bool is_still_there(const struct module *module)
{
    return mapping_is_readable(module->start) &&
           identify(module->start, module->header_size) == module->identity;
}

/* Call it with the lock. Generated code belongs to no module; remembering the last mapping spares
 * a search for each sample in it. */
static const struct module *find_in_mappings(uintptr_t address)
{
    struct mapping *last = &registry.last_mapping;
    bool is_generated = !last->file_start && address >= last->start && address < last->end &&
                        registry.unloads_at_last_mapping == PEEK(module_unloads);
    registry.unloads_at_last_mapping = PEEK(module_unloads);
    if (is_generated || !mapping_find(address, last) || !last->file_start)
        return NULL;
    return remember_mapped(last);
}

const struct module *module_at_in_handler(uintptr_t address, bool *is_settled)
{
    *is_settled = true;
    FOR_LIST (module, modules)
        if (module_holds(module, address) && is_still_there(module))
            return module;
    if (!mapping_is_readable(address))
        return NULL;
    *is_settled = lock_try(&registry.lock);
    if (!*is_settled)
        return NULL;
    const struct module *module = find_in_mappings(address);
    lock_release(&registry.lock);
    return module_holds(module, address) ? module : NULL;
}

struct search {
    uintptr_t address;
    size_t size;
    const struct module **module; /* NULL to ask only whether there is one */
};

static int visit(struct dl_phdr_info *info, size_t size, void *argument)
{
    const struct search *search = argument;
    if (!holds(info, search->address, search->size))
        return 0;
    if (search->module) {
        lock_take(&registry.lock);
        *search->module = remember(info);
        lock_release(&registry.lock);
    }
    return 1;
}

const struct module *module_at(uintptr_t address)
{
    const struct module *module = NULL;
    dl_iterate_phdr(visit, &(struct search){address, 1, &module});
    return module;
}

bool module_is_ours(uintptr_t address)
{
    static const struct module *ours;
    if (!PEEK(ours))
        PUBLISH(ours, module_at((uintptr_t)module_is_ours));
    return module_holds(ACQUIRE(ours), address);
}

struct code_address module_locate(uintptr_t address, enum address_kind kind)
{
    /* A call can be the last instruction of its module. */
    const struct module *module = module_at(kind == ADDRESS_RETURN ? address - 1 : address);
    if (!module)
        return (struct code_address){.kind = ADDRESS_NONE};
    module_use(module);
    return (struct code_address){module, address - module->bias, kind};
}

bool module_is_readable(uintptr_t address, size_t size)
{
    return dl_iterate_phdr(visit, &(struct search){address, size, NULL});
}

struct name_search {
    size_t modules_to_pass;
    char *name;
};

static int copy_name(struct dl_phdr_info *info, size_t size, void *argument)
{
    struct name_search *search = argument;
    if (search->modules_to_pass-- > 0)
        return 0;
    text_copy(search->name, PATH_MAX, info->dlpi_name);
    return 1;
}

bool module_name_at(size_t position, char name[PATH_MAX])
{
    return dl_iterate_phdr(copy_name, &(struct name_search){position, name});
}

/* The executable is the first module, so any nonzero result ends the walk. */
static int search_executable(struct dl_phdr_info *info, size_t size, void *text)
{
    FOR_SEGMENTS (segment, info) {
        if (segment->p_type == PT_LOAD && is_read_only(segment) &&
            memmem((const void *)(info->dlpi_addr + segment->p_vaddr), segment->p_filesz, text,
                   strlen(text)))
            return 1;
    }
    return -1;
}

bool module_executable_contains(const char *text)
{
    return dl_iterate_phdr(search_executable, (void *)text) > 0;
}
