#include "src/runtime/base/lineage.h"

#include <stdlib.h>

#include "src/runtime/base/sharing.h"

enum { PARENT_LETTER, SWITCH_LETTER, LETTERS };

struct lineage lineage = {PARENT_SCRIPT, SWITCH_UNTOUCHED};

static char *letters;
static enum parents_switch told_switch = SWITCH_UNTOUCHED;

void lineage_start(void)
{
    char *found = getenv(ENV_LINEAGE);
    if (!found || strlen(found) != LETTERS)
        return;
    letters = found;
    lineage = (struct lineage){letters[PARENT_LETTER], letters[SWITCH_LETTER]};
    told_switch = lineage.parents_switch;
}

/* A program may have reused its first environment's memory, to change its title. */
static void tell(int position, int letter)
{
    if (letters && memcmp(letters - sizeof ENV_LINEAGE, ENV_LINEAGE "=", sizeof ENV_LINEAGE) == 0)
        POKE(letters[position], (char)letter);
}

void lineage_tell_parent(enum parent parent)
{
    tell(PARENT_LETTER, parent);
}

void lineage_tell_switch(enum parents_switch state)
{
    POKE(told_switch, state);
    tell(SWITCH_LETTER, state);
}

enum parents_switch lineage_told_switch(void)
{
    return PEEK(told_switch);
}
