#include "reports/base/file_content.h"

#include <fnmatch.h>

#include "src/common/files.h"
#include "src/format/reader.h"

#define COLUMN_CHARACTERS "abcdefghijklmnopqrstuvwxyz0123456789_"
#define SEPARATORS " ,"

enum { START_BYTES = 128 * 1024 }; /* a call path is one line, and can be long */

/* Columns that each table's heading always has, in this order; options and versions add others. A
 * table that is not listed can be replaced only by one with the same heading. */
static const char *const headings[] = {
    "ranks ranks_expected complete elapsed_max_s",
    "rank program host cpus useful_s",
    "name calls ranks threads time_s self_s",
    "region useful_mean_s useful_max_s slowest_rank",
    "function calls time_s bytes_sent bytes_received",
    "from to messages bytes",
    "region event value unit exact",
    "function self_s total_s samples",
    "function samples self_events total_events",
    "function caller location wait_s",
    "kind saving_s text",
    "region metric value unit estimate",
    "caller location calls work_s wait_s",
    "rank host cpus cores numa_nodes threads problem",
    "host ranks cores cores_held",
    "ranks state in_call location",
    "run started ranks complete elapsed_max_s",
    "kind name old_s new_s change",
    "ranks collected_max_s speedup efficiency",
};

/* Moves past the line's next word, and returns its length. */
static size_t take_word(const char **line, const char **word)
{
    *word = *line + strspn(*line, SEPARATORS);
    *line = *word + strcspn(*word, SEPARATORS "\n");
    return (size_t)(*line - *word);
}

static bool has_columns(const char *line, const char *columns)
{
    const char *word, *column;
    size_t wanted = take_word(&columns, &column);
    for (size_t length; wanted && (length = take_word(&line, &word));)
        if (length == wanted && memcmp(word, column, length) == 0)
            wanted = take_word(&columns, &column);
    return !wanted;
}

static bool is_table(const char *text)
{
    if (fnmatch("{\"rows\": \\[\n[]{]*", text, 0) == 0 ||
        fnmatch("Run *: *\n* on * host*started*\nElapsed *", text, 0) == 0 ||
        fnmatch("The job *\n\nRun *: *\n* on * host*started*\nElapsed *", text, 0) == 0)
        return true;
    bool is_heading = text[strspn(text, COLUMN_CHARACTERS SEPARATORS)] == '\n';
    for (size_t i = 0; is_heading && i < COUNT_OF(headings); i++)
        if (has_columns(text, headings[i]))
            return true;
    return false;
}

/* Each line is a call path and a count. A list of settings looks the same, but for the paths. */
static bool is_folded(const char *text)
{
    bool has_path = false;
    for (const char *end; (end = strchr(text, '\n')); text = end + 1) {
        const char *space = memrchr(text, ' ', (size_t)(end - text));
        if (!space || space + 1 == end || space + 1 + strspn(space + 1, "0123456789") != end)
            return false;
        const char *separator = memchr(text, ';', (size_t)(space - text));
        has_path |=
            (separator && separator[1] != ' ') || *text == '[' || starts_with(text, "main ");
    }
    return has_path;
}

enum content file_content(const char *path)
{
    char start[START_BYTES];
    size_t size = file_read_text(path, start, sizeof start);
    enum file_kind kind;
    if (size == 0)
        return CONTENT_FOREIGN;
    if (!reader_check_header(start, size, &kind) && kind == FILE_MERGED)
        return CONTENT_MERGED;
    if (starts_with(start, FILE_MAGIC) || starts_with(start, FILE_PLACEHOLDER))
        return CONTENT_RANK_RESULT;
    if (starts_with(start, PAGE_START))
        return CONTENT_PAGE;
    if (starts_with(start, PERFETTO_START))
        return CONTENT_PERFETTO;
    if (is_table(start))
        return CONTENT_TABLE;
    return is_folded(start) ? CONTENT_FOLDED : CONTENT_FOREIGN;
}

const char *content_name(enum content content)
{
    static const char *const names[] = {
        [CONTENT_FOREIGN] = "an earlier output of this command",
        [CONTENT_RANK_RESULT] = "one of a run's result files",
        [CONTENT_MERGED] = "a merged result",
        [CONTENT_PAGE] = "one of hpcreport's pages",
        [CONTENT_TABLE] = "one of hpcreport's tables",
        [CONTENT_FOLDED] = "an export of folded stacks",
        [CONTENT_PERFETTO] = "an export for Perfetto",
    };
    return names[content];
}

static size_t take_name(const char **line, const char **word)
{
    size_t length;
    while ((length = take_word(line, word)) && strspn(*word, "0123456789") == length)
        continue;
    return length;
}

bool files_start_alike(const char *path, const char *other_path)
{
    char start[START_BYTES], other_start[START_BYTES];
    file_read_text(path, start, sizeof start);
    file_read_text(other_path, other_start, sizeof other_start);
    const char *line = start, *other_line = other_start, *word, *other_word;
    for (size_t words = 0;; words++) {
        size_t length = take_name(&line, &word);
        if (take_name(&other_line, &other_word) != length || memcmp(word, other_word, length) != 0)
            return false;
        if (!length)
            return words > 0;
    }
}
