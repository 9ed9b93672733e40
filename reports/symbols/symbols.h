/* Names for addresses. Each is resolved once, from a merged file if one has it and otherwise from
 * the binary, and kept for the rest of the command. All texts are interned. Thread-safe. */
#ifndef HPCPROF_REPORTS_SYMBOLS_H
#define HPCPROF_REPORTS_SYMBOLS_H

#include "reports/base/notes.h"
#include "src/format/record.h"

struct code_frame {
    const char *function; /* module+offset where no symbol covers the address */
    const char *file;     /* NULL without debug information */
    uint64_t line;
    const char *location; /* file:line, or else module+offset */
    bool is_nameless;     /* no symbol covers the address */
};

struct symbol {
    const char *module;
    size_t depth;
    struct code_frame *frames; /* inlined functions first, the one that they are inlined in last */
};

struct symbol_module;

/* A comma-separated list of folders in which to look for binaries that have moved. */
void symbols_search_in(const char *folders);

struct symbol_module *symbols_module(const struct module_row *row);

/* `callee` is interned, and needed only for a tail call. */
const struct symbol *symbols_resolve(struct symbol_module *module, enum address_kind kind,
                                     uint64_t offset, const char *callee);

/* A symbol of no module that has this text as its function. */
const struct symbol *symbols_label(const char *text);

/* Takes the symbols of a merged file's last record. */
void symbols_import(const struct record *record);

/* Sets the record's modules and symbols to all that have been resolved; the caller frees both. */
void symbols_export(struct record *record);

/* Carries what one member of a team has resolved, or failed to, to another. */
struct parcel;
void symbols_pack(struct parcel *parcel);
void symbols_unpack(struct parcel *parcel);

/* Says which binaries were missing, had been rebuilt, or lacked their debug files. */
void symbols_add_notes(struct notes *notes);

#endif
