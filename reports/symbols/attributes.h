/* Shorthands for reading DWARF entries. */
#ifndef HPCPROF_REPORTS_ATTRIBUTES_H
#define HPCPROF_REPORTS_ATTRIBUTES_H

#include <elfutils/libdw.h>

enum { SCOPE_DEPTH_MAX = 64 };

#define FOR_CHILDREN(child, parent)                           \
    for (int more = dwarf_child(parent, &(child)); more == 0; \
         more = dwarf_siblingof(&(child), &(child)))

/* Also from the declaration or the abstract function that the entry completes. */
static inline const char *text_attribute(Dwarf_Die *die, unsigned name)
{
    Dwarf_Attribute attribute;
    return dwarf_formstring(dwarf_attr_integrate(die, name, &attribute));
}

static inline const char *own_text_attribute(Dwarf_Die *die, unsigned name)
{
    Dwarf_Attribute attribute;
    return dwarf_formstring(dwarf_attr(die, name, &attribute));
}

/* The entry's own; 0 if it has none. */
static inline uint64_t number_attribute(Dwarf_Die *die, unsigned name)
{
    Dwarf_Attribute attribute;
    Dwarf_Word number = 0;
    dwarf_formudata(dwarf_attr(die, name, &attribute), &number);
    return number;
}

#endif
