/* Telling the user what was marked. */
#ifndef CRACKMARK_REPORT_H
#define CRACKMARK_REPORT_H

#include "ledger.h"

/* Adds whole lines to `report`. */
void fem_report_marks(fem_text *report, const fem_body *body, const fem_ledger *ledger,
                      const fem_request *request);

#endif
