#include "reports/base/rank_set.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>

#include "reports/base/intern.h"
#include "src/common/text.h"
#include "src/format/record.h"

static bool take_rank(char **text, uint64_t *rank)
{
    *text += strspn(*text, " ");
    if (!isdigit((unsigned char)**text))
        return false;
    *rank = strtoull(*text, text, 10);
    *text += strspn(*text, " ");
    return true;
}

const char *rank_set_parse(struct rank_set *set, const char *text)
{
    char item[64];
    while (text_next_item(&text, item, sizeof item)) {
        char *rest = item;
        struct rank_range range = {0, 0};
        bool valid = take_rank(&rest, &range.first);
        range.last = range.first;
        if (valid && *rest == '-') {
            rest++;
            valid = take_rank(&rest, &range.last);
        }
        if (!valid || *rest || range.last < range.first)
            return intern(item);
        ARRAY_PUSH(set->ranges, range);
    }
    return set->ranges.count ? NULL : "";
}

bool rank_set_has(const struct rank_set *set, uint64_t rank)
{
    FOR_ROWS (range, set->ranges)
        if (rank >= range->first && rank <= range->last)
            return true;
    return false;
}

void rank_set_add(struct rank_set *set, uint64_t first, uint64_t last)
{
    if (set->ranges.count && set->ranges.rows[set->ranges.count - 1].last + 1 >= first)
        set->ranges.rows[set->ranges.count - 1].last = last;
    else
        ARRAY_PUSH(set->ranges, (struct rank_range){first, last});
}

uint64_t rank_set_size(const struct rank_set *set)
{
    uint64_t size = 0;
    FOR_ROWS (range, set->ranges)
        size += range->last - range->first + 1;
    return size;
}

const char *rank_set_format(const struct rank_set *set)
{
    enum { RANGES_SHOWN = 12 };
    char text[RANGES_SHOWN * 44] = "";
    size_t used = 0;
    for (size_t i = 0; i < SMALLER(set->ranges.count, RANGES_SHOWN); i++) {
        struct rank_range range = set->ranges.rows[i];
        used += (size_t)snprintf(text + used, sizeof text - used,
                                 range.last > range.first ? "%s%" PRIu64 "-%" PRIu64 : "%s%" PRIu64,
                                 i ? "," : "", range.first, range.last);
    }
    return set->ranges.count > RANGES_SHOWN
               ? intern_format("%s,... (%" PRIu64 " in all)", text, rank_set_size(set))
               : intern(text);
}

const char *rank_set_subject(const struct rank_set *set)
{
    return intern_format("Rank%s %s", plural(rank_set_size(set)), rank_set_format(set));
}
