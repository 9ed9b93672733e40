#include "src/common/message.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "src/common/files.h"
#include "src/common/text.h"

void message_print_to(int stream, const char *program, const char *text)
{
    int saved_errno = errno;
    char line[2 * MESSAGE_MAX];
    size_t length = (size_t)snprintf(line, sizeof line, "%s: ", program);
    text_escape(line + length, sizeof line - length - 1, text);
    length = strlen(line);
    line[length++] = '\n';
    file_write_all(stream, line, length);
    errno = saved_errno;
}

void message_print(const char *program, const char *text)
{
    message_print_to(STDERR_FILENO, program, text);
}

/* The launcher's own folder comes first because the launcher cleans it up. */
static const char *temporary_folder(void)
{
    const char *folder = getenv("PMIX_SERVER_TMPDIR");
    if (!folder)
        folder = getenv("TMPDIR");
    return folder ? folder : "/tmp";
}

bool message_claim(const char *run_folder, uint64_t identity)
{
    const char *folders[] = {run_folder, temporary_folder()};
    for (size_t i = 0; i < COUNT_OF(folders); i++) {
        char path[PATH_MAX];
        if (!folders[i] || !path_format(path, "%s/.hpcprof-said-%016" PRIx64, folders[i], identity))
            continue;
        if (file_claim(path))
            return true;
        if (errno == EEXIST)
            return false;
    }
    return true;
}

void message_print_once(const char *run_folder, const char *job_key, const char *text)
{
    int saved_errno = errno;
    uint64_t identity = hash_bytes(hash_text(job_key), text, strlen(text));
    if (!*job_key || message_claim(run_folder, identity))
        message_print("hpcprof", text);
    errno = saved_errno;
}
