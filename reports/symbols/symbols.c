#include "reports/symbols/symbols.h"

#include <inttypes.h>
#include <pthread.h>

#include "reports/base/map.h"
#include "reports/base/status.h"
#include "reports/symbols/binary.h"
#include "reports/symbols/function_names.h"
#include "reports/team/team.h"
#include "src/common/files.h"
#include "src/common/text.h"
#include "src/format/reader.h"
#include "src/format/writer.h"

struct symbol_module {
    struct {
        const char *path, *build_id;
    } key;
    const char *name;
    bool was_opened, has_guesses;
    struct binary *binary;
    const char *problem;
    const char *gap; /* one of those of the symbols that have been asked for */
    size_t exported_as;
};

struct known_symbol {
    struct symbol_key {
        struct symbol_module *module;
        uint64_t kind, offset;
        const char *callee;
    } key;
    struct symbol symbol;
    bool is_guess;   /* its binary was not there, so a later merge should try again */
    const char *gap; /* why its debug information is missing */
    bool was_tried;  /* in the binary, by this command */
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct map modules = {sizeof((struct symbol_module *)0)->key, sizeof(struct symbol_module)};
static struct map symbols = {sizeof(struct symbol_key), sizeof(struct known_symbol)};
static const char *search_folders = "";

void symbols_search_in(const char *folders)
{
    search_folders = folders ? folders : "";
}

/* libfoo.so.1.2.3 and libfoo.so.1 are one library, seen with and without its link. */
static const char *short_name(const char *file)
{
    const char *version = strstr(file, ".so."),
               *minor = version ? strchr(version + strlen(".so."), '.') : NULL;
    return minor ? intern_format("%.*s", (int)(minor - file), file) : intern(file);
}

struct symbol_module *symbols_module(const struct module_row *row)
{
    struct symbol_module wanted = {.key = {intern(row->path), intern(row->build_id)}};
    pthread_mutex_lock(&lock);
    struct symbol_module *module = map_obtain(&modules, &wanted.key);
    if (!module->name)
        module->name = short_name(file_name_of(row->path));
    pthread_mutex_unlock(&lock);
    return module;
}

/* The kernel's own code for reading clocks has no file. */
static bool is_vdso(const struct symbol_module *module)
{
    return starts_with(module->key.path, "linux-vdso");
}

static void open_binary(struct symbol_module *module)
{
    module->was_opened = true;
    if (is_vdso(module))
        return;
    module->problem =
        binary_open(module->key.path, module->key.build_id, search_folders, &module->binary);
    char folder[PATH_MAX], path[PATH_MAX];
    for (const char *list = search_folders;
         module->problem && text_next_item(&list, folder, sizeof folder);)
        if (path_format(path, "%s/%s", folder, file_name_of(module->key.path)) &&
            !binary_open(path, module->key.build_id, search_folders, &module->binary))
            module->problem = NULL;
}

/* What stands for a name or a source line that is not known. */
#define OFFSET_MARK "+0x"
#define MODULE_AND_OFFSET "%s" OFFSET_MARK "%" PRIx64

static bool is_module_and_offset(const char *name, const char *module)
{
    return starts_with(name, module) && starts_with(name + strlen(module), OFFSET_MARK);
}

static void add_frame(struct known_symbol *known, struct code_frame frame)
{
    const char *place = intern_format(MODULE_AND_OFFSET, known->symbol.module, known->key.offset);
    frame.function = frame.function ? frame.function : place;
    /* A merged file stores the stand-in as it would a name, so this cannot be known any sooner. */
    frame.is_nameless = is_module_and_offset(frame.function, known->symbol.module);
    frame.location =
        frame.file ? intern_format("%s:%" PRIu64, file_name_of(frame.file), frame.line) : place;
    struct symbol *symbol = &known->symbol;
    symbol->frames = xrealloc(symbol->frames, (symbol->depth + 1) * sizeof frame);
    symbol->frames[symbol->depth++] = frame;
}

/* Keeps the first by the alphabet, so that the note does not depend on the order of reading. */
static void note_gap(struct symbol_module *module, const char *gap)
{
    if (gap && (!module->gap || strcmp(gap, module->gap) < 0))
        module->gap = gap;
}

static void resolve(struct known_symbol *known)
{
    struct symbol_module *module = known->key.module;
    if (!module->was_opened)
        open_binary(module);
    known->was_tried = true;
    if (known->symbol.depth && !module->binary)
        return;
    known->symbol = (struct symbol){0};
    struct code_frame frames[INLINE_DEPTH_MAX] = {{0}};
    size_t depth = 1;
    if (module->binary)
        depth = binary_describe(module->binary, known->key.kind, known->key.offset,
                                known->key.callee, frames, &known->gap);
    if (module->binary && !frames[depth - 1].function)
        frames[depth - 1].function = intern_format(
            MODULE_AND_OFFSET, module->name,
            binary_function_start(module->binary,
                                  known->key.offset - (known->key.kind == ADDRESS_RETURN)));
    if (is_vdso(module))
        frames[0].function = intern("[vdso]");
    known->is_guess = !module->binary;
    module->has_guesses |= known->is_guess;
    known->symbol.module = module->name;
    for (size_t i = 0; i < depth; i++)
        add_frame(known, frames[i]);
}

struct label {
    const char *key;
    struct code_frame frame;
    struct symbol symbol;
};

const struct symbol *symbols_label(const char *text)
{
    static struct map labels = {sizeof(const char *), sizeof(struct label)};
    text = intern(text);
    pthread_mutex_lock(&lock);
    struct label *label = map_obtain(&labels, &text);
    if (!label->symbol.depth)
        *label = (struct label){.key = text,
                                .frame = {.function = text},
                                .symbol = {.depth = 1, .frames = &label->frame}};
    pthread_mutex_unlock(&lock);
    return &label->symbol;
}

const struct symbol *symbols_resolve(struct symbol_module *module, enum address_kind kind,
                                     uint64_t offset, const char *callee)
{
    static __thread const struct known_symbol *recent[8192];
    if (kind == ADDRESS_NONE)
        return symbols_label("(other)");
    struct symbol_key key = {module, kind, offset, kind == ADDRESS_TAIL_CALL ? callee : NULL};
    const struct known_symbol **cached =
        &recent[(offset ^ (uintptr_t)module >> 4) % COUNT_OF(recent)];
    if (*cached && memcmp(&(*cached)->key, &key, sizeof key) == 0)
        return &(*cached)->symbol;

    pthread_mutex_lock(&lock);
    struct known_symbol *known = map_obtain(&symbols, &key);
    /* What a merge could not find may have been supplied since. */
    if (!known->symbol.depth || (known->gap && !known->was_tried))
        resolve(known);
    note_gap(module, known->gap);
    pthread_mutex_unlock(&lock);
    *cached = known;
    return &known->symbol;
}

void symbols_import(const struct record *record)
{
    const struct known_symbol *being_read = NULL;
    FOR_ROWS (row, record->symbols) {
        struct symbol_key key = {symbols_module(&record->modules.rows[row->module]),
                                 row->address_kind, row->offset, intern_known(row->callee)};
        pthread_mutex_lock(&lock);
        struct known_symbol *known = map_obtain(&symbols, &key);
        if (known->gap && !*row->gap && !known->was_tried)
            known->symbol = (struct symbol){0};
        if (!known->symbol.depth ||
            (known == being_read && known->symbol.depth < INLINE_DEPTH_MAX)) {
            being_read = known;
            known->symbol.module = key.module->name;
            known->gap = intern_known(row->gap);
            add_frame(known,
                      (struct code_frame){
                          .function = *row->function ? function_name_bounded(row->function) : NULL,
                          .file = intern_known(row->file),
                          .line = row->line});
        }
        pthread_mutex_unlock(&lock);
    }
}

void symbols_export(struct record *record)
{
    ARRAY_OF(struct module_row) module_rows = {0};
    ARRAY_OF(struct symbol_row) symbol_rows = {0};
    for (size_t i = 0; i < modules.items.count; i++) {
        struct symbol_module *module = modules.items.rows[i];
        module->exported_as = i;
        ARRAY_PUSH(module_rows, (struct module_row){module->key.path, module->key.build_id});
    }
    for (size_t i = 0; i < symbols.items.count; i++) {
        const struct known_symbol *known = symbols.items.rows[i];
        for (size_t level = 0; level < known->symbol.depth && !known->is_guess; level++) {
            const struct code_frame *frame = &known->symbol.frames[level];
            ARRAY_PUSH(symbol_rows, (struct symbol_row){.module = known->key.module->exported_as,
                                                        .address_kind = known->key.kind,
                                                        .offset = known->key.offset,
                                                        .line = frame->line,
                                                        .callee = known->key.callee,
                                                        .function = frame->function,
                                                        .file = frame->file,
                                                        .gap = known->gap});
        }
    }
    record->modules.rows = module_rows.rows;
    record->modules.count = module_rows.count;
    record->symbols.rows = symbol_rows.rows;
    record->symbols.count = symbol_rows.count;
}

void symbols_add_notes(struct notes *notes)
{
    for (size_t i = 0; i < modules.items.count; i++) {
        const struct symbol_module *module = modules.items.rows[i];
        if (module->gap)
            notes_add(notes,
                      "Inlined functions or source lines of %s are missing: %s; --search-dir "
                      "names a folder with the right debug files.",
                      module->key.path, module->gap);
        if (module->problem && module->has_guesses)
            notes_add(notes,
                      "%s %s, so its addresses are shown as offsets; --search-dir names a folder "
                      "with the original.",
                      module->key.path, module->problem);
    }
}

void symbols_pack(struct parcel *parcel)
{
    struct record record = {0};
    struct writer writer = {0};
    struct buffer encoded = {0};
    symbols_export(&record);
    writer_add_record(&writer, &encoded, &record);
    PARCEL_PUT(parcel, encoded.size);
    parcel_put(parcel, encoded.data, encoded.size);
    FOR_ROWS (item, modules.items) {
        const struct symbol_module *module = *item;
        parcel_put_text(parcel, module->has_guesses ? module->problem : NULL);
        parcel_put_text(parcel, module->gap);
    }
    free(record.modules.rows);
    free(record.symbols.rows);
    buffer_free(&encoded);
    writer_free(&writer);
}

void symbols_unpack(struct parcel *parcel)
{
    struct reader *reader = reader_create();
    struct record record;
    size_t size;
    PARCEL_TAKE(parcel, size);
    if (!reader ||
        reader_decode(reader, parcel_take(parcel, NULL, size), size, all_sections(), &record))
        fail(STATUS_UNREADABLE, "the symbols do not fit in memory");
    symbols_import(&record);
    FOR_ROWS (row, record.modules) {
        const char *problem = parcel_take_text(parcel);
        struct symbol_module *module = symbols_module(row);
        if (problem) {
            module->problem = problem;
            module->has_guesses = true;
        }
        note_gap(module, parcel_take_text(parcel));
    }
    reader_destroy(reader);
}
