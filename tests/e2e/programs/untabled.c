/* Code whose callers its unwind tables do not give away, for x86-64. */
#include <sys/mman.h>

#include "units.h"

typedef void kernel(long rounds);

/* As OpenBLAS's kernels do: the way back is in rbx, rbp is a counter, and the stack in between
 * holds whatever was there before. */
#define MOVED_STACK                                                              \
    "sub $0x60, %rsp\n mov %rbx, (%rsp)\n mov %rbp, 8(%rsp)\n mov %rsp, %rbx\n"  \
    "sub $0x7080, %rsp\n and $-4096, %rsp\n mov %rdi, %rbp\n"                    \
    "1: test %rbp, %rbp\n je 2f\n pshufd $1, %xmm0, %xmm1\n dec %rbp\n jmp 1b\n" \
    "2: mov %rbx, %rsp\n mov (%rsp), %rbx\n mov 8(%rsp), %rbp\n add $0x60, %rsp\n ret\n"

#define COUNT_DOWN "1: dec %rdi\n jnz 1b\n"

#define ASSEMBLY(name, code)                                                           \
    kernel name;                                                                       \
    extern const char name##_end[];                                                    \
    __asm__(".pushsection .text\n .globl " #name ", " #name "_end\n .type " #name      \
            ", @function\n" #name ":\n" code #name "_end:\n .size " #name ", .-" #name \
            "\n .popsection")

ASSEMBLY(no_table, MOVED_STACK);
ASSEMBLY(wrong_table, ".cfi_startproc\n" MOVED_STACK ".cfi_endproc\n");
/* Its table points at a word that is a true return address, but not its own. */
ASSEMBLY(misleading_table,
         ".cfi_startproc\n push stale_return(%rip)\n" COUNT_DOWN "pop %rax\n ret\n .cfi_endproc\n");
ASSEMBLY(calls_on, "push %rbx\n sub $32, %rsp\n call no_table\n add $32, %rsp\n pop %rbx\n ret\n");
ASSEMBLY(frameless, COUNT_DOWN "ret\n");
ASSEMBLY(framed, "push %rbp\n mov %rsp, %rbp\n sub $64, %rsp\n" COUNT_DOWN "leave\n ret\n");
/* Reading ahead ends at the computed jump. */
ASSEMBLY(dispatching, "push %rbp\n mov %rsp, %rbp\n sub $64, %rsp\n" COUNT_DOWN
                      "lea 2f(%rip), %rax\n jmp *%rax\n 2: leave\n ret\n");

void *stale_return;

static APART void fill_stack(int depth) /* NOLINT(misc-no-recursion) */
{
    stale_return = __builtin_return_address(0);
    if (depth)
        fill_stack(depth - 1);
    __asm__ volatile("");
}

static APART void solver(kernel *volatile run)
{
    for (double until = cpu_time() + 4 * UNIT_S; cpu_time() < until;) {
        fill_stack(2000);
        run(2000000);
    }
}

static kernel *generate(kernel *start, const char *end)
{
    size_t size = (size_t)(end - (const char *)start);
    void *code = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    CHECK(code != MAP_FAILED);
    memcpy(code, (const void *)start, size);
    CHECK(mprotect(code, size, PROT_READ | PROT_EXEC) == 0);
    return (kernel *)code;
}

int main(int argc, char **argv)
{
#define KERNEL(name)            \
    {                           \
#name, name, name##_end \
    }
    const struct {
        const char *name;
        kernel *start;
        const char *end;
    } kernels[] = {KERNEL(no_table),   KERNEL(wrong_table), KERNEL(misleading_table),
                   KERNEL(calls_on),   KERNEL(frameless),   KERNEL(framed),
                   KERNEL(dispatching)};
    for (size_t i = 0; i < sizeof kernels / sizeof *kernels; i++)
        if (strcmp(argv[1], kernels[i].name) == 0)
            solver(argc > 2 ? generate(kernels[i].start, kernels[i].end) : kernels[i].start);
    return 0;
}
