#include "reports/symbols/symbol_table.h"

#include "reports/base/intern.h"
#include "src/format/record.h"

static const char *without_version(const char *text)
{
    const char *version = strchr(text, '@');
    return version ? intern_format("%.*s", (int)(version - text), text) : text;
}

/* Any word may follow a dot in Go, so only its own suffix is cut. */
static struct symbol_parts split_go(const char *text)
{
    size_t length = strlen(text) - (ends_with(text, ".abi0") ? strlen(".abi0") : 0);
    return (struct symbol_parts){intern_format("%.*s", (int)length, text)};
}

/* libdw's own lookup scans the whole table for each address, and falls back on the nearest symbol
 * even where that does not cover it. Local symbols follow a symbol for their source file. */
void symbol_table_read(struct symbol_table *table, Dwfl_Module *module)
{
    const char *file = NULL;
    uint64_t file_number = 0, go_start = 0, go_end = 0;
    for (int i = 1, count = dwfl_module_getsymtab(module); i < count; i++) {
        GElf_Sym symbol;
        GElf_Addr address;
        const char *text = dwfl_module_getsym_info(module, i, &symbol, &address, NULL, NULL, NULL);
        if (!text || symbol.st_shndx == SHN_UNDEF)
            continue;
        int type = GELF_ST_TYPE(symbol.st_info);
        if (type == STT_FILE) {
            file = intern_known(file_name_of(text));
            file_number++;
        }
        go_start = strcmp(text, "runtime.text") == 0 ? address : go_start;
        go_end = strcmp(text, "runtime.etext") == 0 ? address : go_end;
        if (type != STT_FUNC && type != STT_GNU_IFUNC && type != STT_OBJECT)
            continue;
        /* The linker makes hidden symbols local. */
        bool is_global = GELF_ST_BIND(symbol.st_info) != STB_LOCAL || !file ||
                         GELF_ST_VISIBILITY(symbol.st_other) != STV_DEFAULT;
        ARRAY_PUSH(table->list, (struct table_symbol){.start = address,
                                                      .end = address + symbol.st_size,
                                                      .text = text,
                                                      .is_variable = type == STT_OBJECT,
                                                      .is_global = is_global,
                                                      .file = file,
                                                      .file_number = file_number});
        ranges_add(&table->by_address, address, address + symbol.st_size, table->list.count,
                   strlen(text));
    }
    ranges_sort(&table->by_address);
    FOR_ROWS (symbol, table->list)
        if (!symbol->is_variable)
            symbol->parts = symbol->start >= go_start && symbol->start < go_end
                                ? split_go(symbol->text)
                                : symbol_split(without_version(symbol->text));
}

struct table_symbol *symbol_table_find(const struct symbol_table *table, uint64_t address)
{
    uint64_t position = ranges_find(&table->by_address, address);
    return position ? &table->list.rows[position - 1] : NULL;
}

const char *symbol_table_variable_name(const struct table_symbol *variable)
{
    const char *base = symbol_split(without_version(variable->text)).base;
    return function_name(base ? base : variable->text);
}

struct original {
    struct original_key {
        const char *base;
        uint64_t serial, file_number; /* the last is 0 for an external function */
    } key;
    struct function *function;
};

/* A clone is local even if its original is not, and the original may be gone. */
static bool is_external(const struct table_symbol *symbol)
{
    const char *base = symbol->parts.base;
    return !symbol->parts.serial &&
           (symbol->is_global || (symbol_is_mangled(base) && !symbol_is_internal(base)));
}

static struct original *original_of(struct map *originals, const struct table_symbol *symbol)
{
    struct original_key key = {symbol->parts.base, symbol->parts.serial,
                               is_external(symbol) ? 0 : symbol->file_number};
    struct original *found = map_find(originals, &key);
    if (!found && symbol->parts.is_clone)
        found = map_find(originals, &(struct original_key){key.base, key.serial, 0});
    return found ? found : map_obtain(originals, &key);
}

static struct function *new_function(struct function function)
{
    return xmemdup(&function, sizeof function, sizeof function);
}

static void add_function(struct table_symbol *symbol, struct map *originals,
                         struct namesakes *namesakes)
{
    struct original *original = symbol->parts.base ? original_of(originals, symbol) : NULL;
    if (original && !original->function && !symbol->parts.is_outlined)
        original->function = symbol->function;
    if (symbol->function)
        return;
    if (original && !original->function) {
        original->function =
            new_function((struct function){.base = symbol->parts.base,
                                           .is_external = is_external(symbol),
                                           .copy = symbol->parts.serial + original->key.file_number,
                                           .file = symbol->file});
        namesakes_add(namesakes, original->function);
    }
    symbol->function = original ? original->function : NULL;
    if (symbol->parts.is_outlined)
        symbol->function = new_function((struct function){
            .base = symbol->parts.base, .is_outlined = true, .parent = symbol->function});
}

void symbol_table_add_functions(struct symbol_table *table, struct namesakes *namesakes)
{
    struct map originals = MAP_OF(struct original);
    for (int clones = 0; clones < 2; clones++)
        FOR_ROWS (symbol, table->list)
            if (!symbol->is_variable && symbol->parts.is_clone == clones &&
                symbol_table_find(table, symbol->start) == symbol)
                add_function(symbol, &originals, namesakes);
    map_clear(&originals);
}
