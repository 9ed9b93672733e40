#include "reports/load/source.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "reports/base/intern.h"
#include "reports/base/status.h"
#include "src/common/secrets.h"

enum { READ_AHEAD = 256 * 1024 };

const char source_missing[] = "is missing";

static const char *explain_errno(void)
{
    return errno == ENOENT ? source_missing : intern_format("cannot be read (%s)", strerror(errno));
}

/* Makes up to `size` bytes from `offset` available, and returns how many are. */
static size_t fetch(struct source *source, uint64_t offset, size_t size, const char **bytes)
{
    uint64_t left = difference(source->file_size, offset);
    size = SMALLER(size, left);
    if (offset < source->bytes_at || offset + size > source->bytes_at + source->bytes.count) {
        size_t wanted = SMALLER(LARGER(size, READ_AHEAD), left);
        ARRAY_RESERVE(source->bytes, wanted);
        ssize_t got = pread(source->descriptor, source->bytes.rows, wanted, (off_t)offset);
        source->bytes_at = offset;
        source->bytes.count = got > 0 ? (size_t)got : 0;
    }
    *bytes = source->bytes.rows ? source->bytes.rows + (offset - source->bytes_at) : "";
    return SMALLER(size, source->bytes_at + source->bytes.count - offset);
}

static void close_file(struct source *source)
{
    if (source->path)
        close(source->descriptor);
    source->path = NULL;
    source->bytes.count = source->bytes_at = 0;
}

const char *source_open(struct source *source, const char *path, enum file_kind *kind)
{
    close_file(source);
    if (!source->reader && !(source->reader = reader_create()))
        fail(STATUS_UNREADABLE, "out of memory");
    source->descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (source->descriptor < 0)
        return explain_errno();
    source->path = path;
    struct stat status;
    if (fstat(source->descriptor, &status) != 0)
        return explain_errno();
    if (!S_ISREG(status.st_mode))
        return "is not a regular file";
    source->file_size = (uint64_t)status.st_size;
    source->mode = status.st_mode;
    const char *header;
    size_t size = fetch(source, 0, FILE_HEADER_BYTES, &header);
    return reader_check_header(header, size, kind);
}

void source_mask_secrets(struct source *source)
{
    struct process_row *process = source->record.process.rows;
    enum { GROWTH = 2 }; /* a mask can be longer than its secret */
    ARRAY_RESERVE(source->command, GROWTH * strlen(process->command) + 1);
    ARRAY_RESERVE(source->options, GROWTH * strlen(process->options) + 1);
    process->command =
        secrets_mask_line(source->command.rows, source->command.capacity, process->command);
    process->options =
        secrets_mask_line(source->options.rows, source->options.capacity, process->options);
}

const char *source_read(struct source *source, uint64_t offset, struct section_set sections)
{
    source->encoded_size = 0;
    size_t size = fetch(source, offset, BLOCK_HEADER_BYTES, &source->encoded), record_size;
    const char *problem = reader_measure_record(source->encoded, size, &record_size);
    if (problem)
        return problem;
    if (record_size > difference(source->file_size, offset))
        return reader_truncated;
    source->encoded_size = record_size;
    size = fetch(source, offset, record_size, &source->encoded);
    return reader_decode(source->reader, source->encoded, size, sections, &source->record);
}

void source_close(struct source *source)
{
    close_file(source);
    free(source->bytes.rows);
    free(source->command.rows);
    free(source->options.rows);
    reader_destroy(source->reader);
    *source = (struct source){0};
}
