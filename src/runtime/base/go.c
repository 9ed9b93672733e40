#include "src/runtime/base/go.h"

#include <errno.h>
#include <link.h>
#include <sys/auxv.h>
#include <sys/mman.h>

#include "src/runtime/base/modules.h"

bool go_owns(uintptr_t address)
{
    enum { TRIES = 100 };
    int saved_errno = errno;
    bool is_settled = false;
    const struct module *module = NULL;
    for (int i = 0; !is_settled && i < TRIES; i++) {
        if (i > 0)
            sched_yield();
        module = module_at_in_handler(address, &is_settled);
    }
    errno = saved_errno;
    return module && module->is_go;
}

#if defined(__x86_64__)

static void (*on_exit_of_go)(int);

static __attribute__((force_align_arg_pointer)) void exit_of_go(int status)
{
    on_exit_of_go(status);
}

/* runtime.exit is `mov 8(%rsp),%edi; mov $231,%eax; syscall; ret` and padding. All but its first
 * instruction becomes `movabs $exit_of_go,%rax; jmp *%rax`. */
static void redirect_exit(char *code, size_t size)
{
    enum { LOAD_BYTES = 4 };
    static const char original[] = "\x8b\x7c\x24\x08\xb8\xe7\0\0\0\x0f\x05\xc3\xcc\xcc\xcc\xcc";
    char jump[] = "\x48\xb8........\xff\xe0",
         *found = memmem(code, size, original, sizeof original - 1);
    if (!found)
        return;
    memcpy(jump + 2, &(uintptr_t){(uintptr_t)exit_of_go}, sizeof(uintptr_t));
    char *pages = found - (uintptr_t)found % getauxval(AT_PAGESZ);
    size_t length = (size_t)(found - pages) + sizeof original - 1;
    if (mprotect(pages, length, PROT_READ | PROT_WRITE | PROT_EXEC) != 0)
        return;
    memcpy(found + LOAD_BYTES, jump, sizeof jump - 1);
    mprotect(pages, length, PROT_READ | PROT_EXEC);
}

void go_catch_exit(void (*ends)(int))
{
    const ElfW(Phdr) *segments = (const void *)getauxval(AT_PHDR);
    const struct module *executable = module_at((uintptr_t)segments);
    on_exit_of_go = ends;
    for (size_t i = 0; executable && executable->is_go && i < getauxval(AT_PHNUM); i++)
        if (segments[i].p_type == PT_LOAD && segments[i].p_flags == (PF_R | PF_X))
            redirect_exit((char *)(executable->bias + segments[i].p_vaddr), segments[i].p_filesz);
}

#else

void go_catch_exit(void (*ends)(int))
{
}

#endif
