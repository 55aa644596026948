#include "monitor/trace/trace_header.h"

#include "config/families.h"

/* A line's cells as names. Spaces, hyphens and underscores do not count: "Log Disk Free" is
   LogDiskFree. */
typedef struct {
    size_t count; /* of those stored */
    size_t width;
    Span cells[TRACE_CELLS_MOST];
    char names[TRACE_CELLS_MOST][64];
} Names;

static void read_names(Span line, char separator, Names *names)
{
    names->width = csv_split(line, separator, names->cells, TRACE_CELLS_MOST);
    names->count = min_u64(names->width, TRACE_CELLS_MOST);
    for (size_t i = 0; i < names->count; i++) {
        Text name = TEXT_ON(names->names[i]);
        for (Span rest = names->cells[i]; rest.size > 0;)
            text_add_span(&name, span_cut(&rest, " _-"));
    }
}

/* Empty if the name does not end so. */
static Span stem_of(const char *name, const char *ending)
{
    const Span whole = span_of(name);
    return (Span){name, span_ends(whole, span_of(ending)) ? whole.size - span_of(ending).size : 0};
}

/* A disk that no rule names is known by having both its columns. */
static bool is_added_disk(const Names *names, Span stem)
{
    bool has_size = false, has_free = false;
    for (size_t i = 0; disk_name_is_valid(stem) && i < names->count; i++) {
        has_size |= span_same(stem_of(names->names[i], COLUMN_SIZE_ENDING), stem);
        has_free |= span_same(stem_of(names->names[i], column_endings[MEASURE_DISK]), stem);
    }
    return has_size && has_free;
}

static size_t series_named(TraceCatalog *catalog, const Names *names, Span stem, Measure measure)
{
    const Rule *rule = rule_find(stem);
    if (rule)
        return rule->measure == measure ? catalog_add(catalog, span_of(rule->name), measure)
                                        : NO_RESOURCE;
    return measure == MEASURE_DISK && is_added_disk(names, stem)
               ? catalog_add(catalog, stem, measure)
               : NO_RESOURCE;
}

static Column column_at(TraceCatalog *catalog, const Names *names, size_t position)
{
    const char *name = names->names[position];
    const int fixed = span_index(span_of(name), column_fixed_names, COLUMN_FIXED_COUNT);
    if (fixed >= 0)
        return (Column)fixed;
    size_t series = series_named(catalog, names, stem_of(name, COLUMN_SIZE_ENDING), MEASURE_DISK);
    if (series != NO_RESOURCE)
        return column_of_size(series);
    for (Measure measure = 0; measure <= MEASURE_COUNT && series == NO_RESOURCE; measure++)
        series = series_named(catalog, names, stem_of(name, column_endings[measure]), measure);
    return series == NO_RESOURCE ? NO_COLUMN : column_of_value(series);
}

/* The one that gives the most columns of ours, or 0 if none gives any. */
static char find_separator(Span line, Names *names)
{
    char best = '\0';
    size_t most = 0;
    for (const char *separator = ",;\t|"; *separator; separator++) {
        TraceCatalog scratch = {0};
        read_names(line, *separator, names);
        size_t known = 0;
        for (size_t i = 0; i < names->count; i++)
            known += column_at(&scratch, names, i) != NO_COLUMN;
        if (known > most) {
            most = known;
            best = *separator;
        }
    }
    return best;
}

static bool check_need(const TraceReader *reader, Column column, Column needed, Text *message)
{
    if (!reader->header.positions[column] || reader->header.positions[needed])
        return true;
    text_join(message, "; ", "the column ");
    text_format(message, "%s needs a column %s", column_name(&reader->catalog, column).text,
                column_name(&reader->catalog, needed).text);
    return false;
}

static bool check_needs(const TraceReader *reader, Text *message)
{
    for (size_t i = 0; i < reader->catalog.count; i++) {
        const Measure measure = reader->catalog.series[i].measure;
        if ((measure == MEASURE_DISK &&
             (!check_need(reader, column_of_size(i), column_of_value(i), message) ||
              !check_need(reader, column_of_value(i), column_of_size(i), message))) ||
            (measure == MEASURE_PROCESS &&
             !check_need(reader, column_of_value(i), COLUMN_MEMORY_SIZE, message)))
            return false;
    }
    return true;
}

static bool place_columns(TraceReader *reader, const Names *names, Text *message)
{
    TraceHeader *header = &reader->header;
    for (size_t i = 0; i < names->count; i++) {
        const Column column = header->last = column_at(&reader->catalog, names, i);
        if (i == 0)
            header->first = column;
        if (column == NO_COLUMN) {
            if (names->cells[i].size > 0) {
                text_join(message, "; ", "ignoring the unknown column ");
                text_add_excerpt(message, names->cells[i]);
            }
        } else if (header->positions[column]) {
            text_join(message, "; ", "there are two columns named ");
            text_add(message, column_name(&reader->catalog, column).text);
            return false;
        } else {
            header->positions[column] = (uint8_t)(i + 1);
        }
    }
    return true;
}

TraceResult trace_read_header(TraceReader *reader, Span line, Text *message)
{
    Names names;
    const char separator = find_separator(line, &names);
    /* Where the decimal mark is a comma, a spreadsheet separates cells with semicolons. */
    reader->header =
        (TraceHeader){.separator = {separator}, .thousands = separator == ',' ? ',' : '\0'};
    if (!separator)
        return reader->line < TRACE_LINES_BEFORE_HEADER_MOST || trace_finish(reader, message)
                   ? TRACE_NO_ROW
                   : TRACE_ERROR;
    if (reader->catalog.count == 0)
        catalog_start(&reader->catalog);
    read_names(line, separator, &names);
    if (names.width > TRACE_CELLS_MOST) {
        text_format(message, "there are more than %d columns", TRACE_CELLS_MOST);
        return TRACE_ERROR;
    }
    reader->header.width = names.width;
    if (!place_columns(reader, &names, message) || !check_needs(reader, message))
        return TRACE_ERROR;
    return message->size > 0 ? TRACE_WARNING : TRACE_NO_ROW;
}

bool trace_finish(const TraceReader *reader, Text *message)
{
    if (!reader->header.separator[0])
        text_add(message, "no header: a trace starts with column names, such as "
                          "Time,DatabaseDiskSize,DatabaseDiskFree, and a Performance Monitor log "
                          "with (PDH-CSV 4.0) as its first cell");
    return reader->header.separator[0] != '\0';
}
