#include "src/runtime/assembly/commands.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "src/format/run_folder.h"
#include "src/runtime/base/marks.h"
#include "src/runtime/base/sharing.h"
#include "src/runtime/core/storage/place.h"
#include "src/runtime/core/switch.h"

static uint64_t obeyed;

/* `status` asks for nothing but the checkpoint. */
static void obey(const char *command)
{
    if (strcmp(command, "pause") == 0)
        switch_hold(HOLD_OPERATOR, BY_COMMAND);
    else if (strcmp(command, "resume") == 0)
        switch_lift(HOLD_OPERATOR | HOLD_TIMER | HOLD_PROGRAM, BY_COMMAND);
    else if (strcmp(command, "stop") == 0)
        switch_hold(HOLD_STOPPED, BY_COMMAND);
    else if (strcmp(command, "mark") == 0)
        mark_add(MARK_NAMED, "--command mark");
}

/* Only a file that nobody but the job's owner can have written counts. */
static size_t read_new(char *text, size_t size)
{
    char path[PATH_MAX];
    int file =
        place_in_run(RUN_COMMANDS, path) ? file_open(path, O_RDONLY | O_NOFOLLOW | O_NONBLOCK) : -1;
    if (file < 0)
        return 0;
    struct stat status;
    bool is_trusted = fstat(file, &status) == 0 && S_ISREG(status.st_mode) &&
                      status.st_uid == geteuid() && !(status.st_mode & (S_IWGRP | S_IWOTH));
    ssize_t got = is_trusted ? pread(file, text, size, (off_t)obeyed) : 0;
    file_close(file);
    return got > 0 ? (size_t)got : 0;
}

bool commands_obey(void)
{
    char text[4096], *line = text, *end = text + read_new(text, sizeof text);
    for (char *newline; (newline = memchr(line, '\n', (size_t)(end - line))); line = newline + 1) {
        *newline = '\0';
        obey(line);
    }
    POKE(obeyed, obeyed + (uint64_t)(line - text));
    return line != text;
}

uint64_t commands_obeyed(void)
{
    return PEEK(obeyed);
}
