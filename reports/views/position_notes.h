/* Where the unfinished ranks were last seen, in words. */
#ifndef HPCPROF_REPORTS_POSITION_NOTES_H
#define HPCPROF_REPORTS_POSITION_NOTES_H

#include "reports/analysis/sheet.h"

/* A sentence for each group of ranks that are in the same place. The view must have called
 * positions_add(). */
void position_notes_add(struct sheet *sheet);

#endif
