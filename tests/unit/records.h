/* Random records, made from the schemas alone, so that tests on them cover any new table. */
#ifndef HPCPROF_TESTS_RECORDS_H
#define HPCPROF_TESTS_RECORDS_H

#include "src/format/schema.h"
#include "tests/unit/unit.h"

#define SET_ROWS(table, array) ((table).rows = (array), (table).count = COUNT_OF(array))

enum { RANDOM_ROWS_MAX = 40 };

/* Every table has rows, and every number is anywhere in its range. */
struct record any_record(size_t most_rows);

/* As a process might write: keys recur, sums are not 0 and cannot overflow, and the regions' times
 * add up to the elapsed time. */
struct record plausible_record(void);

struct record copy_of_record(const struct record *record);
void free_record(struct record *record);

void assert_same_records(const struct record *one, const struct record *another);

/* Writes it and reads it, which checks its ranges and trees, and compares. Returns the bytes. */
size_t assert_reads_back(const struct record *record);

#endif
