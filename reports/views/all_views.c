#include "reports/views/all_views.h"

#define ADDRESS_OF_VIEW(name) &(name),

const struct view *const views[] = {ALL_VIEWS(ADDRESS_OF_VIEW) NULL};
