#include <sys/stat.h>

#include "reports/base/output_file.h"
#include "reports/base/status.h"
#include "reports/commands/commands.h"
#include "reports/render/render.h"

static const struct column columns[] = {
    {"run"},      {"started"},
    {"ranks"},    {"ranks_expected", PLAIN, NOT_IN_TEXT},
    {"complete"}, {"elapsed_max_s", SECONDS},
    {"command"},  {"path", PLAIN, NOT_IN_TEXT},
};

/* Only each process's first section is read, so a folder of large runs lists quickly. */
static void add_run(struct sheet *sheet, struct run *run, const char *name, uint64_t started_ns)
{
    struct selection selection;
    struct notes notes = {0};
    struct source source = {0};
    selection_make(&selection, run, sheet->query);
    struct coverage coverage = coverage_of(&selection, &notes);
    const char *command = NULL;
    uint64_t elapsed_ns = 0;
    FOR_ROWS (entry, run->entries) {
        if (!selection_has(&selection, entry))
            continue;
        elapsed_ns = LARGER(elapsed_ns, entry->elapsed_ns);
        if (!command && run_read(run, entry, &source, SECTIONS(.process = true))) {
            command = intern(source.record.process.rows->command);
            name = name ? name : intern(source.record.process.rows->run_name);
            started_ns = source.record.process.rows->run_started_ns;
        }
    }
    SHEET_ADD(sheet, &(struct key){0}, (double)started_ns, text_value(name), date_value(started_ns),
              integer_value(coverage.ranks),
              value_if(coverage.ranks, integer_value(coverage.ranks_expected)),
              boolean_value(coverage.complete && coverage.ranks),
              value_if(coverage.ranks, seconds_value((double)elapsed_ns)), text_value(command),
              text_value(run->path));
    source_close(&source);
    free(notes.list.rows);
    selection_free(&selection);
    run_close(run);
}

int command_list(const struct arguments *arguments)
{
    struct table table = {0};
    struct sheet sheet = {.query = &arguments->query, .table = &table};
    SHEET_BEGIN(&sheet, columns);
    FOR_ROWS (path, arguments->paths) {
        struct stat status;
        struct run run;
        run_folders folders = {0};
        bool is_result_folder = stat(*path, &status) == 0 && S_ISDIR(status.st_mode) &&
                                folders_find_runs(*path, &folders);
        FOR_ROWS (folder, folders) {
            run_open_folder(&run, folder);
            add_run(&sheet, &run, is_result_folder ? file_name_of(folder->path) : NULL,
                    folder->started_ns);
        }
        if (!folders.count) {
            run_open(&run, path, 1);
            add_run(&sheet, &run, NULL, 0);
        }
        free(folders.rows);
    }
    FILE *stream = output_file_open(arguments->output);
    render(stream, &table, arguments->format, LARGER(arguments->top, 0));
    output_file_commit(stream);
    table_free(&table);
    return STATUS_DONE;
}
