/* What the ranks have noted, and what their records show to be doubtful. */
#ifndef HPCPROF_REPORTS_COMMON_NOTES_H
#define HPCPROF_REPORTS_COMMON_NOTES_H

#include "reports/analysis/view.h"

/* Every analysis runs it. It has no rows: its notes go with every other view. */
extern const struct view notes_view;

#endif
