#include "src/launcher/program.h"

#include <fcntl.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "src/common/search.h"

static const char *inspect_elf(int file)
{
    ElfW(Ehdr) header;
    if (pread(file, &header, sizeof header, 0) != sizeof header ||
        memcmp(header.e_ident, ELFMAG, SELFMAG) != 0)
        return NULL;
    if (header.e_ident[EI_CLASS] != ELFCLASS64)
        return "is a 32-bit program";
    for (size_t i = 0; i < header.e_phnum; i++) {
        ElfW(Phdr) segment;
        off_t offset = (off_t)(header.e_phoff + i * sizeof segment);
        if (pread(file, &segment, sizeof segment, offset) != sizeof segment ||
            segment.p_type == PT_INTERP)
            return NULL;
    }
    return "is statically linked";
}

const char *program_why_unreachable(const char *path)
{
    struct stat status;
    if (stat(path, &status) == 0 && ((status.st_mode & S_ISUID && status.st_uid != getuid()) ||
                                     (status.st_mode & S_ISGID && status.st_gid != getgid())))
        return "is set-user-ID or set-group-ID";
    int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return NULL;
    const char *reason = starts_with(file_name_of(path), "ld-") ? NULL : inspect_elf(file);
    close(file);
    return reason;
}

bool program_is_mpi_launcher(const char *name)
{
    static const char *const launchers[] = {"mpirun",  "mpiexec", "srun",  "orterun",
                                            "prterun", "aprun",   "jsrun", "ibrun"};
    name = file_name_of(name);
    size_t length = strcspn(name, ".");
    for (size_t i = 0; i < COUNT_OF(launchers); i++)
        if (strlen(launchers[i]) == length && strncmp(name, launchers[i], length) == 0 &&
            strcmp(name + length, ".sh") != 0)
            return true;
    return false;
}

static void append_words(char *text, size_t size, char **from, char **to)
{
    for (; from != to && *from; from++) {
        size_t used = strlen(text);
        const char *quote = !**from || strpbrk(*from, " \t\"$&;|<>()*?") ? "'" : "";
        snprintf(text + used, size - used, "%s%s%s%s", used ? " " : "", quote, *from, quote);
    }
}

/* Launchers have too many options to know, so the program is the first word that can be run, or
 * failing that the first that follows no option. */
static char **find_launched(char **arguments)
{
    char path[PATH_MAX];
    for (char **word = arguments + 1; *word; word++)
        if (**word != '-' && search_program(*word, path) == 0)
            return word;
    char **word = arguments + 1;
    while (*word && (**word == '-' || (word[-1][0] == '-' && !strchr(word[-1], '=') && word[1])))
        word++;
    return word;
}

void program_suggest_order(char **own_arguments, char **launcher, char *text, size_t size)
{
    char **launched = find_launched(launcher);
    text[0] = '\0';
    append_words(text, size, launcher, launched);
    append_words(text, size, (char *[]){"hpcprof", NULL}, NULL);
    append_words(text, size, own_arguments, launcher);
    append_words(text, size, launched, NULL);
}
