#include "src/runtime/base/checkers.h"

#include <dlfcn.h>
#include <gnu/lib-names.h>
#include <link.h>
#include <sys/auxv.h>
#include <sys/mman.h>

#include "src/runtime/base/valgrind.h"

struct checkers checkers;

/* Weak references cost no search, and leave no error behind for the program's dlerror. */
extern void __tsan_init(void) __attribute__((weak));
extern void __asan_init(void) __attribute__((weak));
extern void __msan_init(void) __attribute__((weak));
extern void __sanitizer_set_report_path(const char *path) __attribute__((weak));

/* Memory must go back to the allocator that it came from, which is the sanitizer's; and it must
 * learn of the libraries that are loaded. */
static bool stays_with_sanitizer(const char *name)
{
    static const char *const names[] = {"malloc", "calloc", "realloc", "free",   "strdup",
                                        "dlopen", "dlsym",  "dlvsym",  "dlclose"};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (strcmp(name, names[i]) == 0)
            return true;
    return false;
}

struct imports {
    uintptr_t bias;
    const ElfW(Rela) * slots;
    size_t slot_count;
    const ElfW(Sym) * symbols;
    const char *names;
};

/* The loader has already turned the dynamic section's offsets into addresses. */
static struct imports find_imports(void)
{
    extern const ElfW(Ehdr) __ehdr_start __attribute__((visibility("hidden")));
    struct imports imports = {(uintptr_t)&__ehdr_start};
    for (const ElfW(Dyn) *entry = _DYNAMIC; entry->d_tag != DT_NULL; entry++) {
        if (entry->d_tag == DT_JMPREL)
            imports.slots = (const void *)entry->d_un.d_ptr;
        else if (entry->d_tag == DT_PLTRELSZ)
            imports.slot_count = entry->d_un.d_val / sizeof *imports.slots;
        else if (entry->d_tag == DT_SYMTAB)
            imports.symbols = (const void *)entry->d_un.d_ptr;
        else if (entry->d_tag == DT_STRTAB)
            imports.names = (const char *)entry->d_un.d_ptr;
    }
    return imports;
}

static void call_c_library_directly(void)
{
    /* Before glibc 2.34 the thread functions had a library of their own, which needs the other. */
    void *library = dlopen(LIBPTHREAD_SO, RTLD_LAZY | RTLD_NOLOAD);
    if (!library)
        library = dlopen(LIBC_SO, RTLD_LAZY | RTLD_NOLOAD);
    struct imports imports = find_imports();
    if (!library || !imports.slots || !imports.symbols || !imports.names)
        return;
    uintptr_t page = getauxval(AT_PAGESZ);
    for (size_t i = 0; i < imports.slot_count; i++) {
        const ElfW(Sym) *symbol = &imports.symbols[ELF64_R_SYM(imports.slots[i].r_info)];
        const char *name = imports.names + symbol->st_name;
        void **slot = (void **)(imports.bias + imports.slots[i].r_offset);
        void *function = stays_with_sanitizer(name) ? NULL : dlsym(library, name);
        if (function && function != *slot &&
            mprotect((void *)((uintptr_t)slot & -page), page, PROT_READ | PROT_WRITE) == 0)
            *slot = function;
    }
    dlerror();
}

/* One that GCC has linked in statically shows only by the functions that it replaces. */
static bool executable_replaces_string_functions(void)
{
    return (void *)strpbrk != dlsym(RTLD_NEXT, "strpbrk");
}

void checkers_start(void)
{
    checkers.valgrind = valgrind_is_running();
#ifdef __SANITIZE_THREAD__
    checkers.sanitizer = true;
    return;
#endif
    checkers.watches_libraries =
        __tsan_init || __msan_init || (!__asan_init && executable_replaces_string_functions());
    checkers.sanitizer = checkers.is_bypassed =
        checkers.watches_libraries || __sanitizer_set_report_path;
    if (checkers.is_bypassed)
        call_c_library_directly();
}
