#include "pmpi/spawn.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "pmpi/handles.h"
#include "src/common/search.h"
#include "src/format/run_folder.h"
#include "src/runtime/base/lineage.h"
#include "src/runtime/base/notes.h"
#include "src/runtime/core/storage/place.h"

#define ENV_PROGRAM "/usr/bin/env"

struct spawn_memory {
    char slot[RUN_SLOT_TEXT_MAX], lineage[sizeof ENV_LINEAGE "=--"];
    char folder[MPI_MAX_INFO_VAL + 1], found[PATH_MAX], candidate[PATH_MAX];
    struct rewritten {
        char command[PATH_MAX];
        char **words;
    } each[];
};

static bool is_passed_on(const char *variable)
{
    static const char *const prefixes[] = {"HPCPROF_SETTINGS", ENV_TYPED_OPTIONS,
                                           "LD_PRELOAD=", "INTEL_LIBITTNOTIFY64=", "ASAN_OPTIONS="};
    for (size_t i = 0; i < COUNT_OF(prefixes); i++)
        if (starts_with(variable, prefixes[i]))
            return true;
    return false;
}

static bool read_info(MPI_Info info, const char *key, char value[MPI_MAX_INFO_VAL + 1])
{
    int is_set = 0;
    if (info != library.info_null)
        REAL(Info_get)(info, key, MPI_MAX_INFO_VAL - 1, value, &is_set);
    return is_set;
}

/* A command that cannot be found must fail as it would alone, and env takes any word with an `=`
 * for a variable. Otherwise leaves in `name` what env will find it by. */
static bool name_for_env(struct spawn_memory *memory, const char *command, MPI_Info info,
                         char name[PATH_MAX])
{
    bool is_bare = !strchr(command, '/');
    if (is_bare && read_info(info, "path", memory->folder) &&
        path_format(name, "%s/%s", memory->folder, command))
        return *name == '/' && !strchr(name, '=') && search_program(name, memory->found) == 0;
    if (strchr(command, '=') || !path_format(name, "%s", command))
        return false;
    if ((is_bare || *command == '/') && search_program(command, memory->found) == 0 &&
        !starts_with(memory->found, "./"))
        return true;
    const char *folder = read_info(info, "wdir", memory->folder) ? memory->folder : ".";
    return *command != '/' && path_format(memory->candidate, "%s/%s", folder, command) &&
           search_program(memory->candidate, memory->found) == 0 &&
           (!is_bare || path_format(name, "./%s", command));
}

static size_t count_words(char **words)
{
    size_t count = 0;
    while (words && words[count])
        count++;
    return count;
}

static char **words_for_env(struct spawn_memory *memory, char *name, char **arguments)
{
    enum { OWN_WORDS = 4 };
    size_t count = count_words(arguments), used = 0;
    char **words = calloc(count_words(environ) + OWN_WORDS + count, sizeof *words);
    if (!words)
        return NULL;
    for (char **variable = environ; variable && *variable; variable++)
        if (is_passed_on(*variable))
            words[used++] = *variable;
    words[used++] = memory->slot;
    words[used++] = memory->lineage;
    words[used++] = name;
    for (size_t i = 0; i < count; i++)
        words[used++] = arguments[i];
    return words;
}

static void rewrite(struct spawn *spawn, int position, MPI_Info info)
{
    struct rewritten *own = &spawn->memory->each[position];
    const char *command = spawn->commands[position];
    if (!command || ends_with(command, "hpcprof"))
        return;
    if (name_for_env(spawn->memory, command, info, own->command))
        own->words = words_for_env(spawn->memory, own->command, spawn->arguments[position]);
    if (!own->words) {
        note_add(
            "The spawned program '%.100s' was not profiled: this host does not have it, or its "
            "path has an '='.",
            command);
        return;
    }
    spawn->commands[position] = ENV_PROGRAM;
    spawn->arguments[position] = own->words;
}

struct spawn spawn_begin(int count, char **commands, char ***arguments, const MPI_Info *infos,
                         int root, MPI_Comm comm)
{
    static char *no_arguments[] = {NULL};
    struct spawn programs = {count, commands, arguments};
    if (comm == library.comm_null || communicator_members(comm)->rank != root || count <= 0 ||
        !commands || !infos || access(ENV_PROGRAM, X_OK) != 0)
        return programs;
    struct spawn ours = {count, calloc((size_t)count, sizeof *commands),
                         calloc((size_t)count, sizeof *arguments),
                         calloc(1, sizeof *ours.memory + (size_t)count * sizeof(struct rewritten))};
    if (!ours.commands || !ours.arguments || !ours.memory) {
        free(ours.commands);
        free(ours.arguments);
        free(ours.memory);
        return programs;
    }
    place_describe_slot(ours.memory->slot, sizeof ours.memory->slot);
    snprintf(ours.memory->lineage, sizeof ours.memory->lineage, ENV_LINEAGE "=%c%c",
             PARENT_SPAWNING_RANK, lineage_told_switch());
    for (int i = 0; i < count; i++) {
        ours.commands[i] = commands[i];
        ours.arguments[i] = arguments && arguments[i] ? arguments[i] : no_arguments;
        rewrite(&ours, i, infos[i]);
    }
    return ours;
}

void spawn_end(struct spawn *spawn)
{
    if (!spawn->memory)
        return;
    for (int i = 0; i < spawn->count; i++)
        free(spawn->memory->each[i].words);
    free(spawn->commands);
    free(spawn->arguments);
    free(spawn->memory);
}
