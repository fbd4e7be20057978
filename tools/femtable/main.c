#include "table/table.h"
#include "tool/tool.h"

/* Only with tabs or semicolons is 0,5 a number: elsewhere it may be a list, as options take. */
static bool has_decimal_commas(const fem_table *table)
{
    return table->separator == FEM_BY_TABS || table->separator == FEM_BY_SEMICOLONS;
}

static fem_status check_cells(const fem_table *table, fem_error *err)
{
    for (size_t row = 0; row < table->rows.count; row++)
        for (size_t c = 0; c < table->columns.count; c++) {
            fem_cell_kind kind = fem_table_at(table, row, c)->kind;
            if (kind == FEM_CELL_ERROR || (kind == FEM_CELL_AMBIGUOUS && has_decimal_commas(table)))
                return fem_table_cell_error(table, row, c, err);
        }
    return FEM_OK;
}

/* Writes `text` with one character in place of another. */
static void write_cell(FILE *file, const char *text, char from, char to, bool last)
{
    for (; *text; text++)
        fputc(*text == from ? to : *text, file);
    fputc(last ? '\n' : '\t', file);
}

static void write_table(const fem_table *table, FILE *file)
{
    size_t width = table->columns.count;
    for (size_t c = 0; c < width; c++)
        write_cell(file, table->columns.items[c].name, '\t', ' ', c + 1 == width);
    for (size_t row = 0; row < table->rows.count; row++)
        for (size_t c = 0; c < width; c++) {
            const fem_table_cell *cell = fem_table_at(table, row, c);
            if (cell->kind == FEM_CELL_NUMBER && has_decimal_commas(table))
                write_cell(file, cell->text, ',', '.', c + 1 == width);
            else
                write_cell(file, cell->text, '\t', ' ', c + 1 == width);
        }
}

static fem_status convert(fem_tables *set, fem_tool *tool)
{
    const char *path = fem_tool_operand(tool, 0);
    FEM_TRY(fem_tables_read(set, path, FEM_TABLE_OF_TEXT, &tool->err));
    if (set->tables.count == 0)
        return fem_fail(&tool->err, FEM_BAD_INPUT, "%s needs a line of names, and rows below it",
                        path ? path : "stdin");
    FEM_TRY(check_cells(&set->tables.items[0], &tool->err));
    write_table(&set->tables.items[0], tool->output.file);
    return FEM_OK;
}

int main(int argc, char **argv)
{
    fem_tool tool = {.name = "femtable",
                     .synopsis = "[TABLE]",
                     .summary =
                         "Writes a typed or spreadsheet's table as plain tab-separated text.",
                     .example = "femtable drops.csv | cut -f 2",
                     .writes = FEM_WRITES_TEXT,
                     .own_operands = 1};
    fem_tables set = {0};

    fem_status status = fem_tool_start(&tool, argc, argv);
    if (status == FEM_OK)
        status = convert(&set, &tool);

    fem_tables_free(&set);
    return fem_tool_finish(&tool, status);
}
