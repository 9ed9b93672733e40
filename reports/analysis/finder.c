#include "reports/analysis/finder.h"

#include <math.h>

/* Anything less is noise, or not worth a user's time. */
#define WORTH_A_SHARE_OF_THE_RUN 0.05
#define WORTH_SECONDS 0.005

struct finder finder_begin(struct sheet *sheet, const struct table *summary)
{
    static const struct column columns[] = {
        {"kind"}, {"saving_s", SECONDS}, {"program", PLAIN, NOT_IN_TEXT}, {"text", PLAIN, WRAPPED}};
    SHEET_BEGIN(sheet, columns);
    return (struct finder){
        .sheet = sheet,
        .ranks = table_first_number(summary, "ranks"),
        .span = table_first_number(summary, "collected_max_s"),
        .imbalance = table_first_number(summary, "useful_max_s") -
                     table_first_number(summary, "useful_mean_s"),
    };
}

double finder_threshold(const struct finder *finder)
{
    return fmax(WORTH_A_SHARE_OF_THE_RUN * finder->span, WORTH_SECONDS);
}

void finder_add(const struct finder *finder, struct finding finding)
{
    const char *program = finder->sheet->query->program;
    double saving = fmin(finding.saving, finder->span);
    const char *text = intern_format(
        "%s%s %s would save about %s of %s.", program ? intern_format("Within %s: ", program) : "",
        finding.evidence, finding.fix, format_duration(saving), format_duration(finder->span));
    SHEET_ADD(finder->sheet, &(struct key){0}, saving, text_value(finding.kind), real_value(saving),
              text_value(program), text_value(text));
}
