#include "src/format/reader.h"

#include <stdlib.h>
#include <zstd.h>

#include "src/format/schema.h"

const char reader_empty[] = "is empty";
const char reader_truncated[] = "is truncated";
const char reader_no_result_yet[] =
    "holds no result: its rank is still starting, or was killed before its first checkpoint";
static const char damaged[] = "is damaged";
static const char too_large[] = "holds a table past the limit of 256 MiB";
static const char no_memory[] = "does not fit in memory";

/* Memory that is used again for each record. */
struct storage {
    char *bytes;
    size_t capacity;
};

/* A table is decompressed into `plain` and then decoded into `rows`. The rows' texts point into
 * `plain`, so each table has its own. */
struct reader {
    ZSTD_DCtx *context;
    struct storage plain[SECTION_COUNT], rows[SECTION_COUNT];
    struct storage depths; /* of each region or frame, while its tree is checked */
};

/* Taking something that is not there sets `failed` and gives 0 or "", so one check at the end will
 * do. */
struct cursor {
    const char *next, *end;
    bool failed;
};

struct reader *reader_create(void)
{
    struct reader *reader = calloc(1, sizeof *reader);
    if (!reader)
        return NULL;
    reader->context = ZSTD_createDCtx();
    if (!reader->context) {
        free(reader);
        return NULL;
    }
    return reader;
}

void reader_destroy(struct reader *reader)
{
    if (!reader)
        return;
    for (int section = 0; section < SECTION_COUNT; section++) {
        free(reader->plain[section].bytes);
        free(reader->rows[section].bytes);
    }
    free(reader->depths.bytes);
    ZSTD_freeDCtx(reader->context);
    free(reader);
}

/* The old content is lost. NULL only if memory ran out, even for a size of 0. */
static void *make_room(struct storage *storage, size_t size)
{
    if (!storage->bytes || size > storage->capacity) {
        free(storage->bytes);
        storage->bytes = malloc(size + 1);
        storage->capacity = size;
    }
    return storage->bytes;
}

const char *reader_check_header(const char *bytes, size_t size, enum file_kind *kind)
{
    if (size == 0)
        return reader_empty;
    if (size >= FILE_HEADER_BYTES && memcmp(bytes, FILE_PLACEHOLDER, FILE_HEADER_BYTES) == 0)
        return reader_no_result_yet;
    if (memcmp(bytes, FILE_MAGIC, SMALLER(size, FILE_MAGIC_BYTES)) != 0)
        return "is not an hpcprof result";
    if (size < FILE_HEADER_BYTES)
        return reader_truncated;
    uint32_t version = load_u32(bytes + FILE_VERSION_AT);
    if (version > FORMAT_VERSION)
        return "has a newer format version than this hpcreport reads";
    *kind = load_u32(bytes + FILE_KIND_AT);
    if (version == 0 || *kind < FILE_OF_PROCESS || *kind > FILE_OF_CHILDREN)
        return damaged;
    return NULL;
}

static const char *measure_block(const char *bytes, size_t size, size_t *block_size)
{
    if (size < BLOCK_HEADER_BYTES)
        return reader_truncated;
    if (load_u32(bytes + BLOCK_CHECK_AT) != block_header_check(bytes))
        return damaged;
    *block_size = BLOCK_HEADER_BYTES + (size_t)load_u32(bytes + BLOCK_LENGTH_AT);
    return *block_size > LIMIT_RECORD_BYTES ? "holds a record past the limit of 1 GiB" : NULL;
}

const char *reader_measure_record(const char *bytes, size_t size, size_t *record_size)
{
    const char *problem = measure_block(bytes, size, record_size);
    if (problem)
        return problem;
    return block_has_tag(bytes, RECORD_TAG) ? NULL : damaged;
}

HOT_INLINE uint64_t take_number(struct cursor *cursor)
{
    /* Most numbers take one byte. */
    if (LIKELY(cursor->next < cursor->end && !(*cursor->next & NUMBER_CONTINUES)))
        return (uint64_t)*cursor->next++;
    uint64_t number = 0;
    for (unsigned shift = 0; shift < 64 && cursor->next < cursor->end;
         shift += NUMBER_BITS_PER_BYTE) {
        unsigned char byte = (unsigned char)*cursor->next++;
        number |= (uint64_t)(byte & ~NUMBER_CONTINUES) << shift;
        if (!(byte & NUMBER_CONTINUES))
            return number;
    }
    cursor->failed = true;
    return 0;
}

HOT_INLINE const char *take_text(struct cursor *cursor)
{
    const char *text = cursor->next;
    /* Most texts are empty, and need no search. */
    bool is_empty = text < cursor->end && *text == '\0';
    const char *end = is_empty ? text : memchr(text, '\0', (size_t)(cursor->end - text));
    if (!end) {
        cursor->failed = true;
        return "";
    }
    cursor->next = end + 1;
    return text;
}

/* A table on disk starts with the types of its fields. An older version wrote fewer than the schema
 * has and a newer one may write more, but the ones that both have must agree. */
static bool types_agree(const struct schema *schema, const char *types)
{
    for (size_t column = 0; column < schema->field_count && types[column]; column++)
        if (types[column] != (char)schema->fields[column].type)
            return false;
    return true;
}

static void clear_missing_fields(const struct schema *schema, void *row, size_t first_missing)
{
    for (size_t column = first_missing; column < schema->field_count; column++)
        if (schema->fields[column].type == TYPE_TEXT)
            *text_at(row, column) = "";
        else
            *number_at(row, column) = 0;
}

HOT_INLINE void skip_unknown_fields(struct cursor *cursor, const char *their_types)
{
    for (const char *type = their_types; *type; type++)
        if (*type == TYPE_TEXT)
            take_text(cursor);
        else
            take_number(cursor);
}

static bool take_rows(struct cursor cursor, const struct schema *schema, const char *types,
                      char *rows, size_t count)
{
    size_t stored = strlen(types), shared = SMALLER(stored, schema->field_count);
    bool is_of_another_version = stored != schema->field_count;
    size_t row_size = schema->row_size;
    const char *end = rows + count * row_size;
    for (char *row = rows; row < end && !cursor.failed; row += row_size) {
        for (size_t column = 0; column < shared; column++)
            if (types[column] == TYPE_TEXT)
                *text_at(row, column) = take_text(&cursor);
            else
                *number_at(row, column) = take_number(&cursor);
        if (UNLIKELY(is_of_another_version)) {
            clear_missing_fields(schema, row, shared);
            skip_unknown_fields(&cursor, types + shared);
        }
    }
    return !cursor.failed;
}

static const char *decode_table(struct reader *reader, enum section section, const char *plain,
                                size_t size, struct record *record)
{
    const struct schema *schema = &schemas[section];
    struct cursor cursor = {.next = plain, .end = plain + size};
    const char *types = take_text(&cursor);
    uint64_t count = take_number(&cursor);
    if (cursor.failed || !*types || !types_agree(schema, types))
        return damaged;
    size_t least_bytes_per_row = strlen(types);
    if (count > size / least_bytes_per_row)
        return damaged;
    if (count > LIMIT_SECTION_BYTES / schema->row_size)
        return too_large;
    char *rows = make_room(&reader->rows[section], count * schema->row_size);
    if (!rows)
        return no_memory;

    record->sections[section].rows = rows;
    record->sections[section].count = count;
    return take_rows(cursor, schema, types, rows, count) ? NULL : damaged;
}

static const char *decode_section(struct reader *reader, enum section section, const char *packed,
                                  size_t packed_size, struct record *record)
{
    unsigned long long size = ZSTD_getFrameContentSize(packed, packed_size);
    if (size == ZSTD_CONTENTSIZE_ERROR || size == ZSTD_CONTENTSIZE_UNKNOWN)
        return damaged;
    if (size > LIMIT_SECTION_BYTES)
        return too_large;
    char *plain = make_room(&reader->plain[section], size);
    if (!plain)
        return no_memory;
    if (ZSTD_decompressDCtx(reader->context, plain, size, packed, packed_size) != size)
        return damaged;
    return decode_table(reader, section, plain, size, record);
}

/* Tables refer only to themselves and to earlier ones, so one pass from the end suffices. */
static struct section_set with_referenced(struct section_set wanted)
{
    for (int section = SECTION_COUNT - 1; section >= 0; section--) {
        if (!wanted.has[section])
            continue;
        const struct schema *schema = &schemas[section];
        for (size_t column = 0; column < schema->field_count; column++)
            if (schema->fields[column].refers_to)
                wanted.has[schema->fields[column].refers_to] = true;
    }
    return wanted;
}

/* The table that a block holds, or SECTION_COUNT if that is unknown or not wanted. */
static enum section wanted_section_of(const char *block, const struct section_set *wanted)
{
    for (int section = 0; section < SECTION_COUNT; section++)
        if (wanted->has[section] && block_has_tag(block, schemas[section].tag))
            return section;
    return SECTION_COUNT;
}

static const char *decode_sections(struct reader *reader, const char *blocks, size_t size,
                                   struct section_set wanted, struct record *record)
{
    struct section_set seen = {0};
    size_t block_size;
    for (size_t at = 0; at < size; at += block_size) {
        const char *block = blocks + at;
        if (measure_block(block, size - at, &block_size) || block_size > size - at)
            return damaged;
        enum section section = wanted_section_of(block, &wanted);
        if (section == SECTION_COUNT)
            continue;
        if (seen.has[section])
            return damaged;
        seen.has[section] = true;
        const char *problem = decode_section(reader, section, block + BLOCK_HEADER_BYTES,
                                             block_size - BLOCK_HEADER_BYTES, record);
        if (problem)
            return problem;
    }
    return NULL;
}

static bool column_is_below(const struct record *record, enum section section, size_t column,
                            uint64_t limit)
{
    for (size_t position = 0; position < record->sections[section].count; position++)
        if (*number_at(row_at(record, section, position), column) >= limit)
            return false;
    return true;
}

static bool numbers_are_in_range(const struct record *record, enum section section)
{
    const struct schema *schema = &schemas[section];
    for (size_t column = 0; column < schema->field_count; column++) {
        const struct field *field = &schema->fields[column];
        if (field->below && !column_is_below(record, section, column, field->below))
            return false;
        if (field->refers_to &&
            !column_is_below(record, section, column, record->sections[field->refers_to].count))
            return false;
    }
    return true;
}

/* Regions and frames must form trees of bounded depth, since the reports walk up and down them. */
static const char *check_regions(struct reader *reader, const struct record *record)
{
    uint16_t *depths = make_room(&reader->depths, record->regions.count * sizeof *depths);
    if (!depths)
        return no_memory;
    for (size_t i = 0; i < record->regions.count; i++) {
        const struct region_row *region = &record->regions.rows[i];
        bool is_root = region->parent == i;
        if (region->parent > i || is_root != (region->kind == REGION_ROOT))
            return damaged;
        depths[i] = is_root ? 0 : depths[region->parent] + 1;
        if (depths[i] > LIMIT_REGION_DEPTH || strlen(region->name) > LIMIT_NAME_BYTES)
            return "holds a region past the limits of 256 levels and 1024 bytes a name";
    }
    return NULL;
}

static const char *check_frames(struct reader *reader, const struct record *record)
{
    uint16_t *depths = make_room(&reader->depths, record->frames.count * sizeof *depths);
    if (!depths)
        return no_memory;
    for (size_t i = 0; i < record->frames.count; i++) {
        size_t parent = record->frames.rows[i].parent;
        if (parent > i)
            return damaged;
        depths[i] = parent == i ? 0 : depths[parent] + 1;
        if (depths[i] > LIMIT_STACK_DEPTH ||
            strlen(record->frames.rows[i].label) > LIMIT_NAME_BYTES)
            return "holds a call path past the limits of 256 levels and 1024 bytes a label";
    }
    return NULL;
}

static const char *check_record(struct reader *reader, const struct record *record)
{
    for (int section = 0; section < SECTION_COUNT; section++)
        if (record->sections[section].count > 0 && !numbers_are_in_range(record, section))
            return damaged;
    const char *problem = check_regions(reader, record);
    return problem ? problem : check_frames(reader, record);
}

const char *reader_decode(struct reader *reader, const char *bytes, size_t size,
                          struct section_set wanted, struct record *record)
{
    memset(record, 0, sizeof *record);
    size_t record_size;
    const char *problem = reader_measure_record(bytes, size, &record_size);
    if (problem)
        return problem;
    if (record_size > size)
        return reader_truncated;
    problem = decode_sections(reader, bytes + BLOCK_HEADER_BYTES, record_size - BLOCK_HEADER_BYTES,
                              with_referenced(wanted), record);
    return problem ? problem : check_record(reader, record);
}
