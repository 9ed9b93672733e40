/* The addresses in a row of any table, as its declaration marks them. */
#ifndef HPCPROF_FORMAT_ADDRESSES_H
#define HPCPROF_FORMAT_ADDRESSES_H

#include "src/format/record.h"

struct row_address {
    enum address_kind kind;
    uint64_t module, offset;
    const char *callee; /* for a tail call, the function jumped to if that is known; else NULL */
};

/* The table must have a CODE_ADDRESS, or a DATA_ADDRESS. A variable in no module is ADDRESS_NONE.
 */
struct row_address row_code_address(enum section section, const void *row);
struct row_address row_data_address(enum section section, const void *row);

/* Calls `visit` for each address in each row of the table. */
void table_visit_addresses(const struct record *record, enum section section,
                           void (*visit)(void *context, struct row_address address), void *context);

#endif
