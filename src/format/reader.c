#include "src/format/reader.h"

#include <stdlib.h>
#include <zstd.h>

const char reader_empty[] = "is empty";
const char reader_truncated[] = "is truncated";
const char reader_no_result_yet[] =
    "holds no result: its rank is still starting, or was killed before its first checkpoint";
static const char damaged[] = "is damaged";
static const char too_large[] = "holds a table past the limit of 256 MiB";
static const char no_memory[] = "does not fit in memory";

struct storage {
    char *bytes;
    size_t capacity;
};

struct reader {
    ZSTD_DCtx *context;
    struct storage plain[SECTION_COUNT], rows[SECTION_COUNT];
    struct storage depths;
};

struct cursor {
    const char *next, *end;
    bool failed;
};

struct reader *reader_create(void)
{
    struct reader *reader = calloc(1, sizeof *reader);
    if (reader && !(reader->context = ZSTD_createDCtx())) {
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
    uint32_t version = load_u32(bytes + FILE_MAGIC_BYTES);
    if (version > FORMAT_VERSION)
        return "has a newer format version than this hpcreport reads";
    *kind = load_u32(bytes + FILE_MAGIC_BYTES + sizeof(uint32_t));
    return version == 0 || *kind < FILE_OF_PROCESS || *kind > FILE_OF_CHILDREN ? damaged : NULL;
}

static const char *measure_block(const char *bytes, size_t size, size_t *block_size)
{
    if (size < BLOCK_HEADER_BYTES)
        return reader_truncated;
    if (load_u32(bytes + TAG_BYTES + sizeof(uint32_t)) != block_header_check(bytes))
        return damaged;
    *block_size = BLOCK_HEADER_BYTES + (size_t)load_u32(bytes + TAG_BYTES);
    return *block_size > LIMIT_RECORD_BYTES ? "holds a record past the limit of 1 GiB" : NULL;
}

const char *reader_measure_record(const char *bytes, size_t size, size_t *record_size)
{
    const char *problem = measure_block(bytes, size, record_size);
    return problem ? problem : memcmp(bytes, RECORD_TAG, TAG_BYTES) != 0 ? damaged : NULL;
}

HOT_INLINE uint64_t take_number(struct cursor *cursor)
{
    if (LIKELY(cursor->next < cursor->end && !(*cursor->next & 0x80)))
        return (uint64_t)*cursor->next++;
    uint64_t number = 0;
    for (unsigned shift = 0; shift < 64 && cursor->next < cursor->end; shift += 7) {
        unsigned char byte = (unsigned char)*cursor->next++;
        number |= (uint64_t)(byte & 0x7f) << shift;
        if (byte < 0x80)
            return number;
    }
    cursor->failed = true;
    return 0;
}

HOT_INLINE const char *take_text(struct cursor *cursor)
{
    const char *text = cursor->next;
    const char *end =
        text < cursor->end && !*text ? text : memchr(text, '\0', (size_t)(cursor->end - text));
    if (!end) {
        cursor->failed = true;
        return "";
    }
    cursor->next = end + 1;
    return text;
}

/* `types` lists the fields that the file has, which may be fewer or more than the schema's.  */
static bool take_rows(struct cursor cursor, const struct schema *schema, const char *types,
                      char *rows, size_t count)
{
    size_t stored = strlen(types), known = SMALLER(stored, schema->field_count);
    const struct field *restrict fields = schema->fields, *lacking = fields + known,
                                 *end = fields + schema->field_count;
    for (size_t row_size = schema->row_size; count > 0 && !cursor.failed;
         count--, rows += row_size) {
        for (const struct field *field = fields; field < lacking; field++)
            if (field->type == 't')
                *(const char **)(rows + field->offset) = take_text(&cursor);
            else
                *(uint64_t *)(rows + field->offset) = take_number(&cursor);
        for (const struct field *field = lacking; field < end; field++)
            if (field->type == 't')
                *(const char **)(rows + field->offset) = "";
            else
                *(uint64_t *)(rows + field->offset) = 0;
        for (size_t i = known; i < stored; i++)
            if (types[i] == 't')
                take_text(&cursor);
            else
                take_number(&cursor);
    }
    return !cursor.failed;
}

static const char *decode_section(struct reader *reader, int section, const char *frame,
                                  size_t frame_size, struct record *record)
{
    const struct schema *schema = &schemas[section];
    unsigned long long size = ZSTD_getFrameContentSize(frame, frame_size);
    if (size == ZSTD_CONTENTSIZE_ERROR || size == ZSTD_CONTENTSIZE_UNKNOWN)
        return damaged;
    if (size > LIMIT_SECTION_BYTES)
        return too_large;
    char *plain = make_room(&reader->plain[section], size);
    if (!plain)
        return no_memory;
    if (ZSTD_decompressDCtx(reader->context, plain, size, frame, frame_size) != size)
        return damaged;

    struct cursor cursor = {plain, plain + size, false};
    const char *types = take_text(&cursor);
    size_t stored = strlen(types);
    uint64_t count = take_number(&cursor);
    for (size_t i = 0; i < SMALLER(stored, schema->field_count); i++)
        cursor.failed |= types[i] != schema->fields[i].type;
    if (cursor.failed || stored == 0 || count > size / stored)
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

/* Sections refer only to themselves and to earlier ones, so one pass from the end suffices. */
static struct section_set with_referenced(struct section_set wanted)
{
    for (int section = SECTION_COUNT - 1; section >= 0; section--)
        for (size_t i = 0; wanted.has[section] && i < schemas[section].field_count; i++)
            if (schemas[section].fields[i].target)
                wanted.has[schemas[section].fields[i].target] = true;
    return wanted;
}

static bool numbers_are_in_range(const struct record *record, int section)
{
    const struct schema *schema = &schemas[section];
    const char *rows = record->sections[section].rows;
    for (size_t i = 0; i < schema->field_count; i++) {
        const struct field *field = &schema->fields[i];
        if (!field->target && !field->limit)
            continue;
        size_t limit = field->target ? record->sections[field->target].count : field->limit;
        for (size_t row = 0; row < record->sections[section].count; row++)
            if (*(const uint64_t *)(rows + row * schema->row_size + field->offset) >= limit)
                return false;
    }
    return true;
}

static const char *check_regions(struct reader *reader, const struct record *record)
{
    uint16_t *depths = make_room(&reader->depths, record->regions.count * sizeof *depths);
    if (!depths)
        return no_memory;
    for (size_t i = 0; i < record->regions.count; i++) {
        const struct region_row *region = &record->regions.rows[i];
        if (region->kind == REGION_ROOT ? region->parent != i : region->parent >= i)
            return damaged;
        depths[i] = region->kind == REGION_ROOT ? 0 : depths[region->parent] + 1;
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

const char *reader_decode(struct reader *reader, const char *bytes, size_t size,
                          struct section_set wanted, struct record *record)
{
    memset(record, 0, sizeof *record);
    size_t end, block_size;
    const char *problem = reader_measure_record(bytes, size, &end);
    if (problem || end > size)
        return problem ? problem : reader_truncated;
    wanted = with_referenced(wanted);

    struct section_set seen = {0};
    for (size_t at = BLOCK_HEADER_BYTES; at < end; at += block_size) {
        if (measure_block(bytes + at, end - at, &block_size) || block_size > end - at)
            return damaged;
        for (int section = 0; section < SECTION_COUNT; section++) {
            if (!wanted.has[section] || memcmp(bytes + at, schemas[section].tag, TAG_BYTES) != 0)
                continue;
            if (seen.has[section])
                return damaged;
            seen.has[section] = true;
            problem = decode_section(reader, section, bytes + at + BLOCK_HEADER_BYTES,
                                     block_size - BLOCK_HEADER_BYTES, record);
            if (problem)
                return problem;
        }
    }
    for (int section = 0; section < SECTION_COUNT; section++)
        if (!numbers_are_in_range(record, section))
            return damaged;
    problem = check_regions(reader, record);
    return problem ? problem : check_frames(reader, record);
}
