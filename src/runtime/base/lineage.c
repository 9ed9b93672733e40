#include "src/runtime/base/lineage.h"

#include <stdlib.h>

#include "src/runtime/base/sharing.h"

enum { PARENT_LETTER, SWITCH_LETTER, LETTERS };

struct lineage lineage = {PARENT_SCRIPT, SWITCH_UNTOUCHED};

/* What this process tells its children. */
static struct {
    char *letters; /* the value of the variable, where it lies */
    enum parents_switch state;
} told = {.state = SWITCH_UNTOUCHED};

void lineage_start(void)
{
    char *found = getenv(ENV_LINEAGE);
    if (!found || strlen(found) != LETTERS)
        return;
    told.letters = found;
    lineage = (struct lineage){told.letters[PARENT_LETTER], told.letters[SWITCH_LETTER]};
    told.state = lineage.parents_switch;
}

/* A program may have reused its first environment's memory, to change its title. */
static void tell(int position, int letter)
{
    if (told.letters &&
        memcmp(told.letters - sizeof ENV_LINEAGE, ENV_LINEAGE "=", sizeof ENV_LINEAGE) == 0)
        POKE(told.letters[position], (char)letter);
}

void lineage_tell_parent(enum parent parent)
{
    tell(PARENT_LETTER, parent);
}

void lineage_tell_switch(enum parents_switch state)
{
    POKE(told.state, state);
    tell(SWITCH_LETTER, state);
}

enum parents_switch lineage_told_switch(void)
{
    return PEEK(told.state);
}
