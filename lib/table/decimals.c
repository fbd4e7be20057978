#include "table/decimals.h"

#include <math.h>
#include <string.h>

static bool may_be_thousands(const char *number)
{
    static const char DIGITS[] = "0123456789";
    number += *number == '-' || *number == '+';
    size_t lead = strspn(number, DIGITS);
    return lead >= 1 && lead <= 3 && *number != '0' && strlen(number) == lead + 4 &&
           strchr(",.", number[lead]) && strspn(number + lead + 1, DIGITS) == 3;
}

static bool shows_decimal_mark(const fem_table *table, char mark)
{
    for (size_t r = 0; r < table->rows.count; r++)
        for (size_t c = 0; c < table->rows.items[r].count; c++) {
            const fem_table_cell *cell = &table->rows.items[r].cells[c];
            if (cell->kind == FEM_CELL_NUMBER && strchr(cell->text, mark) &&
                !may_be_thousands(cell->text))
                return true;
        }
    return false;
}

/* Spreadsheets use semicolons where the comma is decimal, and nobody types 1,234 5,678 for
 * thousands. With tabs or commas between the cells, only another cell can tell. */
void fem_table_check_decimals(fem_table *table)
{
    bool commas = shows_decimal_mark(table, ','), points = shows_decimal_mark(table, '.');
    for (size_t r = 0; r < table->rows.count; r++) {
        fem_table_row *row = &table->rows.items[r];
        bool neutral = row->separator == FEM_BY_TABS || row->separator == FEM_BY_COMMAS;
        for (fem_table_cell *cell = row->cells; cell < row->cells + row->count; cell++)
            if (cell->kind == FEM_CELL_NUMBER && may_be_thousands(cell->text) &&
                (strchr(cell->text, ',') ? !commas && (points || neutral) : commas && !points))
                *cell = (fem_table_cell){cell->text, NAN, FEM_CELL_AMBIGUOUS};
    }
}
