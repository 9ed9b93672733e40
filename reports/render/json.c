#include "reports/render/json.h"

#include <math.h>

#include "reports/render/render.h"
#include "reports/render/terminal.h"

json_t *json_of_text(const char *text)
{
    json_t *string = json_string(text);
    return string ? string : json_string(printable(text));
}

json_t *json_of_value(struct value value)
{
    switch (value.type) {
    case VALUE_TEXT:
        return json_of_text(value.text);
    case VALUE_INTEGER:
        return json_integer((json_int_t)value.integer);
    case VALUE_REAL:
        return isfinite(value.real) ? json_real(value.real) : json_null();
    case VALUE_BOOLEAN:
        return json_boolean(value.integer);
    default:
        return json_null();
    }
}

json_t *json_of_notes(const struct notes *notes)
{
    json_t *array = json_array();
    FOR_ROWS (note, notes->list)
        json_array_append_new(array, json_of_text(*note));
    return array;
}

/* One row at a time, so that a large table is not held twice. */
void render_json(FILE *stream, const struct table *table)
{
    json_t *object = json_object();
    fputs("{\"rows\": [", stream);
    FOR_ROWS (row, table->rows) {
        for (size_t i = 0; i < table->columns.count; i++)
            json_object_set_new_nocheck(object, table->columns.rows[i].name,
                                        json_of_value(row->values[i]));
        fputs(row == table->rows.rows ? "\n" : ",\n", stream);
        json_dumpf(object, stream, JSON_STYLE);
    }
    json_decref(object);
    json_t *notes = json_of_notes(&table->notes);
    fputs("\n], \"notes\": ", stream);
    json_dumpf(notes, stream, JSON_STYLE);
    fputs("}\n", stream);
    json_decref(notes);
}
