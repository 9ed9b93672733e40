/* A module's .eh_frame_hdr: the sorted starts of its functions, which survive stripping. */
#ifndef HPCPROF_COMMON_FRAME_TABLE_H
#define HPCPROF_COMMON_FRAME_TABLE_H

#include "src/common/base.h"

/* Finds the last function that starts at or before `address`, and its entry in .eh_frame. All
 * three are relative to the table. */
static inline bool frame_table_find(const void *table, size_t size, intptr_t address,
                                    intptr_t *start, intptr_t *entry)
{
    /* Version 1 and the encodings that every linker uses. */
    static const unsigned char usual[] = {1, 0x1b, 0x03, 0x3b};
    const struct {
        unsigned char encodings[4];
        uint32_t frames, count;
        struct {
            int32_t start, entry;
        } rows[];
    } *header = table;
    if (size < sizeof *header || memcmp(header, usual, sizeof usual) != 0 ||
        header->count > (size - sizeof *header) / sizeof header->rows[0])
        return false;
    size_t low = 0, high = header->count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (header->rows[middle].start <= address)
            low = middle + 1;
        else
            high = middle;
    }
    if (low == 0)
        return false;
    *start = header->rows[low - 1].start;
    *entry = header->rows[low - 1].entry;
    return true;
}

#endif
