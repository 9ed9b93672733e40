/* Runs hpcreport's commands on each input. A command may refuse it; none may crash or hang. */
#include <fcntl.h>
#include <setjmp.h>
#include <unistd.h>

#include "reports/base/output_file.h"
#include "reports/commands/commands.h"
#include "reports/render/render.h"

#define INPUT "input.hpcprof"

enum { LEFT_OPEN_MAX = 8 };

/* The linker sends exit() here, so that a refusal ends the command and not the fuzzer. */
static jmp_buf refused;
static bool is_in_command;

void __real_exit(int status);

void __wrap_exit(int status)
{
    if (is_in_command)
        longjmp(refused, 1);
    __real_exit(status);
}

static void run(int (*command)(const struct arguments *), struct arguments arguments,
                const struct view *view)
{
    char *paths[] = {INPUT, INPUT};
    arguments.paths.rows = paths;
    arguments.paths.count = command == command_diff ? 2 : 1;
    arguments.top = -1;
    int first_free = open("/dev/null", O_RDONLY);
    is_in_command = true;
    if (!setjmp(refused))
        (void)(view ? command_view(&arguments, view) : command(&arguments));
    is_in_command = false;
    /* What the end of the process would have cleared away. */
    unlink(output_file_draft());
    for (int descriptor = first_free; descriptor < first_free + LEFT_OPEN_MAX; descriptor++)
        close(descriptor);
}

static void run_view(uint64_t choice)
{
    size_t count = 1;
    while (views[count])
        count++;
    const struct view *view = views[next_random(&choice) % count];
    int by = (int)(next_random(&choice) % (BY_CALLER + 1));
    bool in_window = view->options & TAKES_WINDOW && next_random(&choice) % 2;
    struct query query = {.by = view->options & 1U << by && !in_window ? by : BY_FUNCTION,
                          .per_rank = !(view->options & WHOLE_JOB_ONLY) && next_random(&choice) % 2,
                          .per_thread =
                              view->options & TAKES_PER_THREAD && next_random(&choice) % 2,
                          .from_s = in_window ? 0.3 : 0};
    run(NULL, (struct arguments){.query = query, .format = (int)(choice % (FORMAT_JSON + 1))},
        view);
}

EXPORTED int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    FILE *input = fopen(INPUT, "w");
    if (!input || fwrite(data, 1, size, input) != size || fclose(input) != 0)
        abort();
    unlink("merged.hpcprof"); /* another input's would not be replaced */
    run(command_merge, (struct arguments){.output = "merged.hpcprof"}, NULL);
    run(command_export, (struct arguments){.format = FORMAT_PERFETTO}, NULL);
    run(command_export, (struct arguments){.format = FORMAT_FOLDED}, NULL);
    run(command_diff, (struct arguments){0}, NULL);
    run_view(hash_bytes(HASH_SEED, data, size) | 1);
    return 0;
}
