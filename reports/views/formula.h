/* Evaluates a metric's formula. */
#ifndef HPCPROF_REPORTS_FORMULA_H
#define HPCPROF_REPORTS_FORMULA_H

/* `look_up` gives a name's value, or NaN if it has none; the result is then NaN too. */
double formula_evaluate(const char *formula, double (*look_up)(void *context, const char *name),
                        void *context);

#endif
