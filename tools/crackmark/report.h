/* Telling the user what was marked. */
#ifndef CRACKMARK_REPORT_H
#define CRACKMARK_REPORT_H

#include "ledger.h"

/* Adds whole lines to `report`. */
void fem_report_marks(fem_text *report, const fem_body *body, const fem_ledger *ledger,
                      const fem_request *request);

/* The same for a shell, whose sides have these `rings` (body/shell_adjacency.h). */
void fem_report_tears(fem_text *report, const fem_body *body, const fem_tears *tears,
                      const uint32_t *rings);

#endif
