#include <sys/stat.h>

#include "reports/base/output_file.h"
#include "reports/base/status.h"
#include "reports/commands/commands.h"
#include "src/format/run_folder.h"
#include "src/format/writer.h"

struct merge {
    FILE *stream;
    uint64_t records;
};

static void copy_record(void *context, const struct source *source, struct profile *profile)
{
    struct merge *merge = context;
    fwrite(source->encoded, 1, source->encoded_size, merge->stream);
    merge->records++;
    FOR_ROWS (site, source->record.sites)
        profile_site_symbol(profile, site);
    profile_stacks(profile);
}

static void put_buffer(FILE *stream, struct buffer *buffer)
{
    if (buffer->failed)
        fail(STATUS_UNREADABLE, "the merged file's symbols do not fit in memory");
    fwrite(buffer->data, 1, buffer->size, stream);
    buffer_free(buffer);
}

static void put_trailer(const struct merge *merge, const struct run *run)
{
    struct record trailer = {0};
    struct merge_row facts = {merge->records, run->damaged_files};
    ARRAY_OF(struct note_row) notes = {0};
    FOR_ROWS (note, run->notes.list)
        ARRAY_PUSH(notes, (struct note_row){*note});
    trailer.merge.rows = &facts;
    trailer.merge.count = 1;
    trailer.notes.rows = notes.rows;
    trailer.notes.count = notes.count;
    symbols_export(&trailer);
    struct buffer buffer = {0};
    writer_add_record(&buffer, &trailer);
    put_buffer(merge->stream, &buffer);
    free(trailer.modules.rows);
    free(trailer.symbols.rows);
    free(notes.rows);
}

static const char *choose_output(const struct arguments *arguments, const struct run *run)
{
    if (arguments->output)
        return arguments->output;
    if (run->folder)
        return intern_format("%s%s" RUN_MERGED_FILE, run->folder,
                             ends_with(run->folder, "/") ? "" : "/");
    if (run->entries.rows[0].in_merged_file && arguments->paths.count == 1)
        return run->path;
    fail(STATUS_USAGE, "say where the merged file goes, with -o FILE");
}

/* A slip of the hand must not cost a rank's result or an unrelated file. */
static void check_replaceable(const char *path)
{
    struct stat status;
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode) || status.st_size == 0 ||
        strcmp(file_name_of(path), RUN_MERGED_FILE) == 0)
        return;
    struct source source = {0};
    enum file_kind kind;
    if (source_open(&source, intern(path), &kind) || kind != FILE_MERGED)
        fail(STATUS_USAGE, "%s exists and is not a merged result; it was left as it is", path);
    source_close(&source);
}

int command_merge(const struct arguments *arguments)
{
    struct run run;
    run_open(&run, arguments->paths.rows, arguments->paths.count);
    const char *path = choose_output(arguments, &run);
    check_replaceable(path);
    struct merge merge = {output_file_open(path), 0};
    struct buffer header = {0};
    writer_add_header(&header, FILE_MERGED);
    put_buffer(merge.stream, &header);

    struct request requests[OVERVIEW_TABLES];
    overview_request(requests);
    struct analysis analysis = {&run,  &arguments->query, requests, OVERVIEW_TABLES, copy_record,
                                &merge};
    analysis_run(&analysis);
    put_trailer(&merge, &run);
    output_file_commit(merge.stream);
    if (merge.stream != stdout) {
        overview_print(stdout, requests, arguments);
        tell("wrote %s", path);
    }
    analysis_free(&analysis);
    run_close(&run);
    return STATUS_DONE;
}
