/* The table reader, for each kind of table. */
#include "table/table.h"
#include "common/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    for (fem_table_kind kind = FEM_TABLE_OF_TEXT; kind <= FEM_TABLE_OF_POINTS; kind++) {
        fem_lines lines;
        fem_tables set = {0};
        fem_error err = {0};
        fem_lines_from(&lines, (const char *)data, size, "f");
        fem_status status = fem_tables_parse(&set, &lines, kind, &err);
        fuzz_expect_message(status, &err);
        for (size_t i = 0; status == FEM_OK && i < set.tables.count; i++) {
            const fem_table *table = &set.tables.items[i];
            if (table->rows.count == 0 || table->columns.count == 0)
                abort();
            for (size_t c = 0; c < table->columns.count; c++)
                fem_table_cell_error(table, table->rows.count - 1, c, &err);
        }
        fem_tables_free(&set);
        fem_lines_close(&lines);
    }
    return 0;
}
