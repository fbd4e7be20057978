/* Telling a decimal mark from a mark for thousands. */
#ifndef FEM_TABLE_DECIMALS_H
#define FEM_TABLE_DECIMALS_H

#include "table/table.h"

/* Marks cells such as 1,234 or 1.234 ambiguous, unless the table shows them to be fractions. */
void fem_table_check_decimals(fem_table *table);

#endif
