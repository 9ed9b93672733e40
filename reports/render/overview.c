#include "reports/render/overview.h"

#include "reports/fold/profile.h"
#include "reports/render/terminal.h"

enum { BAR_WIDTH = 20, REGION_ROWS = 6, OTHER_ROWS = 3, NOTES_SHOWN = 8 };

/* The grades of an efficiency, and the load balance below which the busiest rank is named. */
#define GOOD_FROM 0.85
#define FAIR_FROM 0.7
#define UNEVEN_BELOW 0.95

static const char *fact_text(const struct table *summary, const char *column)
{
    return format_value(table_first(summary, column), PLAIN, 0);
}

static const char *fact_duration(const struct table *summary, const char *column)
{
    struct value value = table_first(summary, column);
    return value.type == VALUE_NULL ? "n/a" : format_duration(value.real);
}

/* "4 ranks", or "3 of 4 ranks". */
static const char *count_ranks(const struct table *summary)
{
    uint64_t ranks = table_first(summary, "ranks").integer;
    if (ranks == table_first(summary, "ranks_expected").integer)
        return intern_format("%s rank%s", fact_text(summary, "ranks"), plural(ranks));
    return intern_format("%s of %s ranks", fact_text(summary, "ranks"),
                         fact_text(summary, "ranks_expected"));
}

static void put_heading(FILE *stream, const struct table *summary)
{
    uint64_t hosts = table_first(summary, "hosts").integer;
    const char *run =
        intern_format("Run %s: ", shortened(fact_text(summary, "run"), PAGE_WIDTH / 2));
    set_style(stream, STYLE_BOLD);
    fprintf(stream, "%s%s", run,
            shortened(fact_text(summary, "command"), PAGE_WIDTH - text_width(run)));
    set_style(stream, STYLE_PLAIN);
    putc('\n', stream);
    put_wrapped(stream, "",
                intern_format("%s on %s host%s, started %s%s", count_ranks(summary),
                              fact_text(summary, "hosts"), plural(hosts),
                              fact_text(summary, "started"),
                              table_first(summary, "complete").integer ? "" : ", INCOMPLETE"),
                PAGE_WIDTH);
    const char *paused = number_of(table_first(summary, "paused_mean_s")) > 0
                             ? intern_format(", paused %s", fact_duration(summary, "paused_mean_s"))
                             : "";
    put_wrapped(stream, "",
                intern_format("Elapsed %s; mean per rank: collected %s%s, in MPI %s",
                              fact_duration(summary, "elapsed_max_s"),
                              fact_duration(summary, "collected_mean_s"), paused,
                              fact_duration(summary, "mpi_mean_s")),
                PAGE_WIDTH);
    if (table_first(summary, "switched_by").type != VALUE_NULL)
        put_wrapped(stream, "", table_first(summary, "switched_by").text, PAGE_WIDTH);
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

static enum style style_of(double efficiency)
{
    if (efficiency >= GOOD_FROM)
        return STYLE_GOOD;
    return efficiency >= FAIR_FROM ? STYLE_FAIR : STYLE_POOR;
}

static void put_efficiency(FILE *stream, const char *label, struct value value, const char *remark)
{
    fprintf(stream, "%-30s%4s", label, format_value(value, RATIO, 0));
    if (value.type != VALUE_NULL && is_terminal(stream)) {
        fputs("  ", stream);
        set_style(stream, style_of(value.real));
        for (int i = 0; i < BAR_WIDTH; i++) {
            double middle = i + 0.5;
            fputs(middle < value.real * BAR_WIDTH ? "█" : "░", stream);
        }
        set_style(stream, STYLE_PLAIN);
    }
    fprintf(stream, "%s%s\n", *remark ? "  " : "", remark);
}

static void put_efficiencies(FILE *stream, const struct table *summary)
{
    struct value balance = table_first(summary, "load_balance");
    bool uneven = balance.type != VALUE_NULL && balance.real < UNEVEN_BELOW;
    putc('\n', stream);
    put_efficiency(stream, "Parallel efficiency", table_first(summary, "parallel_efficiency"), "");
    put_efficiency(stream, "  Load balance", balance,
                   uneven ? intern_format("rank %s works most", fact_text(summary, "slowest_rank"))
                          : "");
    put_efficiency(stream, "  Communication efficiency",
                   table_first(summary, "communication_efficiency"), "");
    if (table_first(summary, "transfer_efficiency").type != VALUE_NULL) {
        put_efficiency(stream, "    Serialisation (estimate)",
                       table_first(summary, "serialisation_efficiency"), "");
        put_efficiency(stream, "    Transfer (estimate)",
                       table_first(summary, "transfer_efficiency"), "");
    }
    if (table_first(summary, "openmp_efficiency").type != VALUE_NULL) {
        put_efficiency(
            stream, "OpenMP efficiency", table_first(summary, "openmp_efficiency"),
            intern_format("%s with MPI's",
                          format_value(table_first(summary, "hybrid_efficiency"), RATIO, 0)));
        put_efficiency(stream, "  Outside serial code",
                       table_first(summary, "openmp_serial_efficiency"), "");
        put_efficiency(stream, "  Thread balance", table_first(summary, "openmp_load_balance"), "");
    }
}

/* A part of the page: some columns of a view's top rows, under new headings. */
struct pick {
    const char *source; /* NULL for a column that is filled in later */
    struct column column;
};

static void pick_rows(struct table *part, struct table *source, const struct pick *picks,
                      size_t count, size_t top)
{
    table_keep_top(source, top);
    for (size_t i = 0; i < count; i++)
        ARRAY_PUSH(part->columns, picks[i].column);
    FOR_ROWS (row, source->rows) {
        bool took_no_time = row->weight < 1;
        if (took_no_time)
            continue;
        struct value *values = xmalloc(count * sizeof *values);
        for (size_t i = 0; i < count; i++)
            values[i] = picks[i].source ? table_value(source, row, picks[i].source) : null_value();
        ARRAY_PUSH(part->rows, (struct row){values, row->weight, row->depth});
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
    enum { PATH, NAME, CALLS, TIME, IN_MPI, BALANCE, SLOWEST };
    static const struct pick picks[] = {
        [PATH] = {"region", {"", PLAIN, NOT_IN_TEXT}},
        [NAME] = {"name", {"Region", PLAIN, INDENTED}},
        [CALLS] = {"calls", {"calls"}},
        [TIME] = {"time_s", {"time (s)", SECONDS}},
        [IN_MPI] = {"mpi_s", {"in MPI (s)", SECONDS}},
        [BALANCE] = {NULL, {"balance", RATIO}},
        [SLOWEST] = {NULL, {"slowest"}},
    };
    struct table part = {0};
    bool has_only_whole_program =
        tables.regions->rows.count == 1 &&
        table_first(tables.regions, "region").text == intern(WHOLE_PROGRAM);
    if (!has_only_whole_program)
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
    enum { FUNCTION, CALLER, LOCATION };
    static const struct pick picks[] = {
        [FUNCTION] = {"function", {"MPI call"}}, [CALLER] = {"caller", {"from"}},
        [LOCATION] = {"location", {"at"}},       {"calls", {"calls"}},
        {"time_s", {"time (s)", SECONDS}},       {"bytes_sent", {"sent", BYTES}},
    };
    struct table part = {0};
    pick_rows(&part, mpi, picks, COUNT_OF(picks), top);
    /* A window of time has no call sites. */
    if (table_first(mpi, "caller").type == VALUE_NULL)
        part.columns.rows[CALLER].flags = part.columns.rows[LOCATION].flags = NOT_IN_TEXT;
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
    if (tables.hotspots && table_first(tables.summary, "samples").type != VALUE_NULL) {
        put_hotspots(stream, tables.hotspots, top >= 0 ? (size_t)top : OTHER_ROWS);
        notes_append(&tables.summary->notes, &tables.hotspots->notes);
    }
    put_notes(stream, &tables.summary->notes, NOTES_SHOWN);
}
