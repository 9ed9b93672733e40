#include "src/runtime/core/filter.h"

#include <strings.h>

#include "src/common/secrets.h"
#include "src/common/text.h"
#include "src/runtime/base/names.h"
#include "src/runtime/base/notes.h"
#include "src/runtime/core/process.h"
#include "src/runtime/core/regions.h"
#include "src/runtime/core/threads.h"

bool filter_is_on(void)
{
    return settings.only_regions || settings.skip_regions;
}

/* Matches the name, as reports print it in a path, against the end of text[0, length). Returns
 * the length of what is left before it, or -1. */
static ptrdiff_t strip_name(const char *text, size_t length, const char *name)
{
    for (size_t i = strlen(name); i-- > 0;) {
        if (length == 0 || text[--length] != name[i])
            return -1;
        if ((name[i] == '/' || name[i] == '\\') && (length == 0 || text[--length] != '\\'))
            return -1;
    }
    return (ptrdiff_t)length;
}

static bool is_path_of(const char *text, const struct region *region)
{
    for (size_t length = strlen(text);; region = region->parent) {
        ptrdiff_t left = strip_name(text, length, name_text(region_name(region)));
        if (!region->parent->parent)
            return left == 0;
        if (left < 1 || text[left - 1] != '/')
            return false;
        length = (size_t)left - 1;
    }
}

static bool matches(const char *item, const struct region *region)
{
    return region->parent &&
           (strcmp(item, name_text(region_name(region))) == 0 || is_path_of(item, region));
}

static bool is_listed(const char *list, const struct region *region)
{
    char item[LIMIT_NAME_BYTES + 1];
    while (list && text_next_item(&list, item, sizeof item))
        if (matches(item, region))
            return true;
    return false;
}

void filter_classify(struct region *region)
{
    const struct region *parent = region->parent;
    region->skipped = (parent && parent->skipped) || is_listed(settings.skip_regions, region);
    region->in_only = (parent && parent->in_only) || is_listed(settings.only_regions, region);
    region->muted = region->skipped || (settings.only_regions && !region->in_only);
}

static void note_if_unused(const char *option, const char *item)
{
    const char *near = NULL;
    FOR_LIST (thread, threads)
        FOR_LIST (region, thread->regions) {
            if (matches(item, region))
                return;
            if (strcasecmp(item, name_text(region_name(region))) == 0)
                near = name_text(region_name(region));
        }
    char shown[128];
    item = secrets_mask_line(shown, sizeof shown, item);
    if (near)
        note_add("%s '%.100s' matched no region: letter case counts, and there is '%.100s'.",
                 option, item, near);
    else
        note_add("%s '%.100s' matched no region.", option, item);
}

void filter_note_unused(void)
{
    char item[LIMIT_NAME_BYTES + 1];
    for (const char *list = settings.only_regions;
         list && text_next_item(&list, item, sizeof item);)
        note_if_unused("--only-region", item);
    for (const char *list = settings.skip_regions;
         list && text_next_item(&list, item, sizeof item);)
        note_if_unused("--skip-region", item);
}
