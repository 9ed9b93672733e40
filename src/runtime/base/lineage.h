/* What a process tells the programs that it starts. It changes one variable of its environment in
 * place, since system and posix_spawn pass that on unseen by us. */
#ifndef HPCPROF_RUNTIME_LINEAGE_H
#define HPCPROF_RUNTIME_LINEAGE_H

#include "src/common/settings.h"

/* As this process found them at its start. */
extern struct lineage {
    enum parent parent;
    enum parents_switch parents_switch;
} lineage __attribute__((visibility("hidden")));

void lineage_start(void);

void lineage_tell_parent(enum parent parent);
void lineage_tell_switch(enum parents_switch state);
enum parents_switch lineage_told_switch(void);

#endif
