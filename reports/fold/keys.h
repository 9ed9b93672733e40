/* The keys that several views share: of a call site, and of a region. */
#ifndef HPCPROF_REPORTS_KEYS_H
#define HPCPROF_REPORTS_KEYS_H

#include "reports/fold/fold.h"

/* The texts of a key that names a call site, whose rows are the same across ranks. SITE_FILE is
 * NULL without debug information, and SITE_LOCATION is then an address. */
enum { SITE_FUNCTION, SITE_CALLER, SITE_LOCATION, SITE_FILE };

struct key site_key(const char *function, const struct symbol *symbol);

/* How a sentence names the site: by its source line, or else by the function that it is in. */
static inline const char *site_place(const struct key *site)
{
    return site->text[site->text[SITE_FILE] ? SITE_LOCATION : SITE_CALLER];
}

/* The texts of a key that is a path in a tree, of regions or of calls. */
enum { TREE_PATH, TREE_PARENT, TREE_NAME, TREE_DETAIL };

static inline struct key region_key(const struct profile_region *region)
{
    return (struct key){.text = {[TREE_PATH] = region->path,
                                 [TREE_PARENT] = region->parent_path,
                                 [TREE_NAME] = region->name,
                                 [TREE_DETAIL] = region->domain}};
}

#endif
