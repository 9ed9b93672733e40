#include "reports/render/overview.h"

#include "reports/render/terminal.h"

enum { BAR_WIDTH = 20, REGION_ROWS = 6, OTHER_ROWS = 3, NOTES_SHOWN = 8 };

static struct value fact(const struct table *summary, const char *column)
{
    return table_value(summary, summary->rows.rows, column);
}

static const char *fact_text(const struct table *summary, const char *column)
{
    return format_value(fact(summary, column), PLAIN, 0);
}

static const char *fact_duration(const struct table *summary, const char *column)
{
    struct value value = fact(summary, column);
    return value.type == VALUE_NULL ? "n/a" : format_duration(value.real);
}

static void put_heading(FILE *stream, const struct table *summary)
{
    uint64_t ranks = fact(summary, "ranks").integer, hosts = fact(summary, "hosts").integer;
    bool all_there = ranks == fact(summary, "ranks_expected").integer;
    const char *run =
        intern_format("Run %s: ", shortened(fact_text(summary, "run"), PAGE_WIDTH / 2));
    set_style(stream, STYLE_BOLD);
    fprintf(stream, "%s%s", run,
            shortened(fact_text(summary, "command"), PAGE_WIDTH - text_width(run)));
    set_style(stream, STYLE_PLAIN);
    putc('\n', stream);
    put_wrapped(stream, "",
                intern_format("%s%s%s rank%s on %s host%s, started %s%s",
                              fact_text(summary, "ranks"), all_there ? "" : " of ",
                              all_there ? "" : fact_text(summary, "ranks_expected"),
                              all_there ? plural(ranks) : "s", fact_text(summary, "hosts"),
                              plural(hosts), fact_text(summary, "started"),
                              fact(summary, "complete").integer ? "" : ", INCOMPLETE"),
                PAGE_WIDTH);
    const char *paused = number_of(fact(summary, "paused_mean_s")) > 0
                             ? intern_format(", paused %s", fact_duration(summary, "paused_mean_s"))
                             : "";
    put_wrapped(stream, "",
                intern_format("Elapsed %s; mean per rank: collected %s%s, in MPI %s",
                              fact_duration(summary, "elapsed_max_s"),
                              fact_duration(summary, "collected_mean_s"), paused,
                              fact_duration(summary, "mpi_mean_s")),
                PAGE_WIDTH);
    if (fact(summary, "switched_by").type != VALUE_NULL)
        put_wrapped(stream, "", fact(summary, "switched_by").text, PAGE_WIDTH);
}

static void put_outcome(FILE *stream, const struct notes *outcome)
{
    for (size_t i = 0; i < outcome->list.count; i++) {
        set_style(stream, i ? STYLE_PLAIN : STYLE_POOR);
        put_wrapped(stream, i ? "  " : "", outcome->list.rows[i], PAGE_WIDTH);
        set_style(stream, STYLE_PLAIN);
    }
    fputs(outcome->list.count ? "\n" : "", stream);
}

static void put_findings(FILE *stream, const struct table *findings)
{
    for (size_t i = 0; i < SMALLER(findings->rows.count, OTHER_ROWS); i++) {
        fputs(i ? "" : "\n", stream);
        put_wrapped(stream, intern_format("%zu. ", i + 1),
                    table_text(findings, &findings->rows.rows[i], "text"), PAGE_WIDTH);
    }
}

static void put_efficiency(FILE *stream, const char *label, struct value value, const char *remark)
{
    fprintf(stream, "%-30s%4s", label, format_value(value, RATIO, 0));
    if (value.type != VALUE_NULL && is_terminal(stream)) {
        fputs("  ", stream);
        set_style(stream, value.real >= 0.85  ? STYLE_GOOD
                          : value.real >= 0.7 ? STYLE_FAIR
                                              : STYLE_POOR);
        for (int i = 0; i < BAR_WIDTH; i++)
            fputs(i + 0.5 < value.real * BAR_WIDTH ? "█" : "░", stream);
        set_style(stream, STYLE_PLAIN);
    }
    fprintf(stream, "%s%s\n", *remark ? "  " : "", remark);
}

static void put_efficiencies(FILE *stream, const struct table *summary)
{
    struct value balance = fact(summary, "load_balance");
    bool uneven = balance.type != VALUE_NULL && balance.real < 0.95;
    putc('\n', stream);
    put_efficiency(stream, "Parallel efficiency", fact(summary, "parallel_efficiency"), "");
    put_efficiency(stream, "  Load balance", balance,
                   uneven ? intern_format("rank %s works most", fact_text(summary, "slowest_rank"))
                          : "");
    put_efficiency(stream, "  Communication efficiency", fact(summary, "communication_efficiency"),
                   "");
    if (fact(summary, "transfer_efficiency").type != VALUE_NULL) {
        put_efficiency(stream, "    Serialisation (estimate)",
                       fact(summary, "serialisation_efficiency"), "");
        put_efficiency(stream, "    Transfer (estimate)", fact(summary, "transfer_efficiency"), "");
    }
    if (fact(summary, "openmp_efficiency").type != VALUE_NULL) {
        put_efficiency(stream, "OpenMP efficiency", fact(summary, "openmp_efficiency"),
                       intern_format("%s with MPI's",
                                     format_value(fact(summary, "hybrid_efficiency"), RATIO, 0)));
        put_efficiency(stream, "  Outside serial code", fact(summary, "openmp_serial_efficiency"),
                       "");
        put_efficiency(stream, "  Thread balance", fact(summary, "openmp_load_balance"), "");
    }
}

/* A part of the page: some columns of a view's top rows, under new headings. */
struct pick {
    const char *source;
    struct column column;
};

static void pick_rows(struct table *part, struct table *source, const struct pick *picks,
                      size_t count, size_t top)
{
    table_keep_top(source, top);
    for (size_t i = 0; i < count; i++)
        ARRAY_PUSH(part->columns, picks[i].column);
    FOR_ROWS (row, source->rows) {
        struct value *values = xmalloc(count * sizeof *values);
        for (size_t i = 0; i < count; i++)
            values[i] = table_value(source, row, picks[i].source);
        if (row->weight >= 1)
            ARRAY_PUSH(part->rows, (struct row){values, row->weight, row->depth});
        else
            free(values);
    }
}

static void put_part(FILE *stream, struct table *part)
{
    if (part->rows.count) {
        putc('\n', stream);
        put_table(stream, part, PAGE_WIDTH);
    }
    table_free(part);
}

static void put_regions(FILE *stream, struct overview tables, size_t top)
{
    enum { PATH, BALANCE = 5, SLOWEST };
    static const struct pick picks[] = {
        {"region", {"", PLAIN, NOT_IN_TEXT}},
        {"name", {"Region", PLAIN, INDENTED}},
        {"calls", {"calls"}},
        {"time_s", {"time (s)", SECONDS}},
        {"mpi_s", {"in MPI (s)", SECONDS}},
        {"", {"balance", RATIO}},
        {"", {"slowest"}},
    };
    struct table part = {0};
    if (tables.regions->rows.count > 1 ||
        (tables.regions->rows.count &&
         table_value(tables.regions, tables.regions->rows.rows, "region").text != intern("(all)")))
        pick_rows(&part, tables.regions, picks, COUNT_OF(picks), top);
    FOR_ROWS (row, part.rows)
        FOR_ROWS (other, tables.imbalance->rows)
            if (table_value(tables.imbalance, other, "region").text == row->values[PATH].text) {
                row->values[BALANCE] = table_value(tables.imbalance, other, "load_balance");
                row->values[SLOWEST] = table_value(tables.imbalance, other, "slowest_rank");
            }
    put_part(stream, &part);
}

static void put_mpi(FILE *stream, struct table *mpi, size_t top)
{
    static const struct pick picks[] = {
        {"function", {"MPI call"}},
        {"caller", {"from"}},
        {"location", {"at"}},
        {"calls", {"calls"}},
        {"time_s", {"time (s)", SECONDS}},
        {"bytes_sent", {"sent", BYTES}},
    };
    struct table part = {0};
    pick_rows(&part, mpi, picks, COUNT_OF(picks), top);
    if (part.rows.count && table_value(mpi, mpi->rows.rows, "caller").type == VALUE_NULL)
        part.columns.rows[1].flags = part.columns.rows[2].flags = NOT_IN_TEXT;
    put_part(stream, &part);
}

static void put_hotspots(FILE *stream, struct table *hotspots, size_t top)
{
    static const struct pick picks[] = {
        {"function", {"Hotspot"}},         {"module", {"in"}},
        {"self_s", {"self (s)", SECONDS}}, {"total_s", {"total (s)", SECONDS}},
        {"samples", {"samples"}},
    };
    struct table part = {0};
    pick_rows(&part, hotspots, picks, COUNT_OF(picks), top);
    put_part(stream, &part);
}

void render_overview(FILE *stream, struct overview tables, long top)
{
    put_outcome(stream, &tables.outcome->notes);
    put_heading(stream, tables.summary);
    if (tables.findings)
        put_findings(stream, tables.findings);
    put_efficiencies(stream, tables.summary);
    put_regions(stream, tables, top >= 0 ? (size_t)top : REGION_ROWS);
    put_mpi(stream, tables.mpi, top >= 0 ? (size_t)top : OTHER_ROWS);
    if (tables.hotspots && fact(tables.summary, "samples").type != VALUE_NULL) {
        put_hotspots(stream, tables.hotspots, top >= 0 ? (size_t)top : OTHER_ROWS);
        notes_append(&tables.summary->notes, &tables.hotspots->notes);
    }
    put_notes(stream, &tables.summary->notes, NOTES_SHOWN);
}
