/* The processes of `mpirun -n N hpcreport merge`. Without a launcher the team is this process
 * alone, and MPI is never loaded. */
#ifndef HPCPROF_REPORTS_TEAM_H
#define HPCPROF_REPORTS_TEAM_H

#include "reports/base/memory.h"

extern struct team {
    size_t member, size;
} team;

/* Joins the launcher's other processes, if there are any. */
void team_start(void);

/* All members call it; all but the first then exit, and the first goes on alone. */
void team_disband(void);

/* This member's part of `count` items: [*first, *end). */
void team_share(size_t count, size_t *first, size_t *end);

/* Bytes on their way between members. Texts come out interned, and NULL stays NULL. */
struct parcel {
    ARRAY_OF(char) bytes;
    size_t read;
};

void parcel_put(struct parcel *parcel, const void *bytes, size_t size);
void parcel_put_text(struct parcel *parcel, const char *text);
const void *parcel_take(struct parcel *parcel, void *bytes, size_t size);
const char *parcel_take_text(struct parcel *parcel);

#define PARCEL_PUT(parcel, value) parcel_put(parcel, &(value), sizeof(value))
#define PARCEL_TAKE(parcel, value) parcel_take(parcel, &(value), sizeof(value))

/* Replaces the parcel, on all members, with that of member `from`. */
void team_broadcast(struct parcel *parcel, size_t from);

/* Replaces the first member's parcel with that of member `from`; those two call it. */
void team_send_to_first(struct parcel *parcel, size_t from);

#endif
