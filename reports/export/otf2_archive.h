/* What the events of an OTF2 archive refer to. It is gathered while they are written, and defined
 * after them. Positions in the maps are the archive's references. */
#ifndef HPCPROF_REPORTS_OTF2_ARCHIVE_H
#define HPCPROF_REPORTS_OTF2_ARCHIVE_H

#include <otf2/otf2.h>

#include "reports/base/map.h"
#include "reports/export/export.h"

struct archive_region {
    struct archive_region_key {
        const char *name;
        uint64_t kind;
    } key;
    OTF2_RegionRef reference;
    OTF2_CollectiveOp operation;
};

struct archive_location {
    uint64_t rank, number, events;
    const char *name, *host;
};

struct archive_group {
    uint64_t key;
    OTF2_CommRef reference;
    ARRAY_OF(uint64_t) ranks; /* by place in the group */
};

/* Point-to-point messages name world ranks. */
enum { WORLD_COMMUNICATOR = 0 };

struct archive {
    OTF2_Archive *otf2;
    uint64_t ranks, end_ns;
    struct map regions, groups;
    ARRAY_OF(struct archive_location) locations;
};

static inline OTF2_LocationRef archive_location_reference(uint64_t rank, uint64_t number)
{
    return number << 32 | rank;
}

void archive_write_definitions(struct archive *archive);

#endif
