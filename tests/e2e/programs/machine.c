/* Known page faults, floating-point operations, memory and file traffic. */
#include <fcntl.h>
#include <sys/mman.h>

#include "plant.h"
#include "tasks.h"

static char *touched(size_t pages)
{
    char *memory =
        mmap(NULL, pages * 4096, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    madvise(memory, pages * 4096, MADV_NOHUGEPAGE);
    for (size_t page = 0; page < pages; page++)
        ((volatile char *)memory)[page * 4096] = 1;
    return memory;
}

static void faults(void)
{
    begin("faults");
    touched(20000);
    end();
}

static void flops(void)
{
    volatile double factor = 0.5, sum = 1;
    begin("flops");
    for (long i = 0; i < 100000000; i++)
        sum = sum * factor + factor;
    end();
}

static void memory_and_files(void)
{
    char *memory = touched(16384);
    int file = open("data", O_RDWR | O_CREAT, 0600);
    CHECK(write(file, memory, 3000000) == 3000000 && pread(file, memory, 1000000, 0) == 1000000);
}

int main(int argc, char **argv)
{
    static const struct scenario scenarios[] = {SCENARIO(faults), SCENARIO(flops),
                                                SCENARIO(memory_and_files)};
    RUN_SCENARIO(scenarios, argv[1]);
    return 0;
}
