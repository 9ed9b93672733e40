/* Each span is one complete event ("X"), written when it ends; the viewers sort them. */
#include <inttypes.h>

#include "reports/base/file_content.h"
#include "reports/base/map.h"
#include "reports/export/export.h"
#include "reports/render/json.h"

struct quoted {
    const char *key;
    char *json;
};

/* Times are printed in microseconds. */
enum { NS_DECIMALS = 3 };

struct exporter {
    FILE *stream;
    struct map names;
    const char *separator;
    uint64_t tracks;
};

static const char *quote(struct exporter *exporter, const char *text)
{
    struct quoted *quoted = map_obtain(&exporter->names, &text);
    if (!quoted->json) {
        json_t *string = json_of_text(text);
        quoted->json = json_dumps(string, JSON_STYLE);
        json_decref(string);
    }
    return quoted->json;
}

/* fprintf would take most of the export's time. */
static void put_number(FILE *stream, const char *before, uint64_t number, int decimals)
{
    char digits[24], *end = digits + sizeof digits, *first = end;
    for (int place = 0; number || place <= decimals; place++, number /= 10) {
        if (place && place == decimals)
            *--first = '.';
        *--first = (char)('0' + number % 10);
    }
    fputs_unlocked(before, stream);
    fwrite_unlocked(first, 1, (size_t)(end - first), stream);
}

static void put_text(FILE *stream, const char *before, const char *text)
{
    fputs_unlocked(before, stream);
    fputs_unlocked(text, stream);
}

/* Viewers take process 0 for the kernel's idle task, and thread ids as unique in the whole trace.
 */
static void begin_event(struct exporter *exporter, const struct track *track, char phase,
                        const char *name)
{
    put_text(exporter->stream, exporter->separator, "{\"ph\":\"");
    putc_unlocked(phase, exporter->stream);
    put_number(exporter->stream, "\",\"pid\":", track->process->rank + 1, 0);
    put_number(exporter->stream, ",\"tid\":", (uintptr_t)track->listeners_own, 0);
    put_text(exporter->stream, ",\"name\":", quote(exporter, name));
    exporter->separator = ",\n";
}

static void put_metadata(struct exporter *exporter, const struct track *track, const char *key,
                         const char *name)
{
    begin_event(exporter, track, 'M', key);
    fprintf(exporter->stream, ",\"args\":{\"name\":%s}}", quote(exporter, name));
}

static void open_track(void *context, struct track *track)
{
    struct exporter *exporter = context;
    const struct entry *process = track->process;
    track->listeners_own = (void *)(uintptr_t)(LIMIT_RANKS + ++exporter->tracks);
    if (track->number == 0)
        put_metadata(exporter, track, "process_name",
                     intern_format("rank %" PRIu64 ": %s on %s", process->rank, process->program,
                                   process->host));
    put_metadata(exporter, track, "thread_name", track->name);
}

static void put_details(FILE *stream, const struct span *span)
{
    uint64_t sent = 0, received = 0, messages = 0, peer = 0;
    FOR_ROWS (detail, span->details) {
        if (detail->kind == TRACE_SEND || detail->kind == TRACE_BYTES)
            sent += detail->a;
        if (detail->kind == TRACE_RECEIVE)
            received += detail->a;
        if (detail->kind == TRACE_BYTES)
            received += detail->b;
        if (detail->kind == TRACE_SEND || detail->kind == TRACE_RECEIVE) {
            messages++;
            peer = detail->id;
        }
    }
    put_number(stream, ",\"args\":{\"bytes_sent\":", sent, 0);
    put_number(stream, ",\"bytes_received\":", received, 0);
    if (messages == 1)
        put_number(stream, ",\"peer\":", peer, 0);
    putc('}', stream);
}

static void leave(void *context, struct track *track, const struct span *span)
{
    struct exporter *exporter = context;
    uint64_t ns = span->end_ns - span->start_ns;
    begin_event(exporter, track, span->kind == SPAN_INSTANT ? 'i' : 'X', span->name);
    put_text(exporter->stream, ",\"cat\":\"", span_categories[span->kind]);
    put_number(exporter->stream, "\",\"ts\":", span->start_ns, NS_DECIMALS);
    if (span->kind == SPAN_INSTANT)
        fputs(",\"s\":\"t\"", exporter->stream);
    else
        put_number(exporter->stream, ",\"dur\":", ns, NS_DECIMALS);
    if (span->details.count)
        put_details(exporter->stream, span);
    putc('}', exporter->stream);
}

void export_perfetto(FILE *stream, const struct selection *selection)
{
    struct exporter exporter = {
        .stream = stream, .names = MAP_OF(struct quoted), .separator = "\n"};
    fputs(PERFETTO_START, stream);
    trace_walk(selection, NULL,
               &(struct trace_listener){.open = open_track, .leave = leave, .context = &exporter});
    fputs("\n]}\n", stream);
    FOR_ROWS (item, exporter.names.items)
        free(((struct quoted *)*item)->json);
    map_clear(&exporter.names);
}
