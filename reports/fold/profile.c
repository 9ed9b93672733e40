#include "reports/fold/profile.h"

#include "src/format/addresses.h"

struct path {
    struct {
        const char *parent, *name;
        uint64_t separator;
    } key;
    const char *text;
};

const char *profile_join(struct profile *profile, const char *parent, char separator,
                         const char *name)
{
    struct path wanted = {.key = {parent, name, (unsigned char)separator}};
    struct path *path = map_obtain(&profile->paths, &wanted.key);
    if (path->text)
        return path->text;
    char *escaped = xmalloc(2 * strlen(name) + 2), *end = escaped;
    if (!parent && strcmp(name, WHOLE_PROGRAM) == 0)
        *end++ = '\\';
    for (; *name; *end++ = *name++)
        if (*name == separator || *name == '\\')
            *end++ = '\\';
    *end = '\0';
    path->text = parent ? intern_format("%s%c%s", parent, separator, escaped) : intern(escaped);
    free(escaped);
    return path->text;
}

static void name_region(struct profile *profile, const struct region_row *row,
                        struct profile_region *region)
{
    const struct profile_region *parent = &profile->regions.rows[row->parent];
    const char *wanted = profile->query->region;
    bool is_root = row->kind == REGION_ROOT;
    *region = (struct profile_region){.thread = &profile->record->threads.rows[row->thread],
                                      .mpi_ns = row->overlapped_mpi_ns};
    if (is_root) {
        region->path = region->name = intern(WHOLE_PROGRAM);
    } else {
        region->name = intern(row->name);
        region->domain = intern_known(row->domain);
        region->parent_path = parent->path;
        region->path =
            profile_join(profile, parent->parent_path ? parent->path : NULL, '/', region->name);
    }
    bool inherits = !is_root && parent->selected;
    bool is_named = wanted == region->path || (wanted == region->name && !is_root);
    region->is_top = !inherits && (wanted ? is_named : is_root);
    region->selected = inherits || region->is_top;
    profile->has_region |= region->is_top;
}

static void sum_mpi_time(struct profile *profile)
{
    const struct record *record = profile->record;
    struct profile_region *regions = profile->regions.rows;
    FOR_ROWS (call, record->calls)
        regions[record->sites.rows[call->site].region].mpi_ns += call->time_ns;
    for (size_t i = record->regions.count; i-- > 0;) {
        const struct region_row *row = &record->regions.rows[i];
        if (row->kind == REGION_NESTED)
            regions[row->parent].mpi_ns += regions[i].mpi_ns;
        if (regions[i].is_top && regions[i].thread->is_main) {
            profile->collected_ns += row->time_ns;
            profile->mpi_ns += SMALLER(regions[i].mpi_ns, row->time_ns);
        }
    }
}

void profile_load(struct profile *profile, const struct record *record, const struct query *query)
{
    if (!profile->paths.key_size)
        profile->paths = MAP_OF(struct path);
    profile->record = record;
    profile->process = profile->rank_process = record->process.rows;
    profile->query = query;
    profile->has_region = profile->stacks.is_built = false;
    profile->collected_ns = profile->mpi_ns = 0;
    profile->modules.count = 0;
    for (size_t i = 0; i < record->modules.count; i++)
        ARRAY_PUSH(profile->modules, NULL);
    ARRAY_RESERVE(profile->regions, record->regions.count);
    profile->regions.count = record->regions.count;
    for (size_t i = 0; i < record->regions.count; i++)
        name_region(profile, &record->regions.rows[i], &profile->regions.rows[i]);
    sum_mpi_time(profile);
}

void profile_free(struct profile *profile)
{
    free(profile->regions.rows);
    free(profile->modules.rows);
    free(profile->stacks.nodes.rows);
    free(profile->stacks.frames.rows);
    map_clear(&profile->paths);
}

const struct symbol *profile_symbol(struct profile *profile, uint64_t module, uint64_t kind,
                                    uint64_t offset, const char *callee)
{
    if (!profile->modules.rows[module] && kind != ADDRESS_NONE)
        profile->modules.rows[module] = symbols_module(&profile->record->modules.rows[module]);
    return symbols_resolve(profile->modules.rows[module], kind, offset, callee);
}

static const struct symbol *symbol_at(struct profile *profile, struct row_address address)
{
    const char *callee = address.callee ? intern(address.callee) : NULL;
    return profile_symbol(profile, address.module, address.kind, address.offset, callee);
}

const struct symbol *profile_code_symbol(struct profile *profile, enum section section,
                                         const void *row)
{
    return symbol_at(profile, row_code_address(section, row));
}

const struct symbol *profile_data_symbol(struct profile *profile, enum section section,
                                         const void *row)
{
    return symbol_at(profile, row_data_address(section, row));
}

const struct symbol *profile_site_symbol(struct profile *profile, const struct site_row *site)
{
    return profile_code_symbol(profile, SECTION_SITES, site);
}

static void resolve_address(void *profile, struct row_address address)
{
    symbol_at(profile, address);
}

void profile_resolve_all(struct profile *profile)
{
    for (int section = 0; section < SECTION_COUNT; section++)
        if (section != SECTION_FRAMES)
            table_visit_addresses(profile->record, section, resolve_address, profile);
    /* Of the frames, only those that lead to a sample are ever shown. */
    profile_stacks(profile);
}

uint64_t profile_mpi_io_ns(const struct profile *profile)
{
    uint64_t ns = 0;
    FOR_ROWS (call, profile->record->calls) {
        const struct site_row *site = &profile->record->sites.rows[call->site];
        if (profile->regions.rows[site->region].selected &&
            starts_with(site->function, "MPI_File_"))
            ns += call->time_ns;
    }
    return ns;
}
