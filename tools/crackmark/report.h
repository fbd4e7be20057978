/* Reports what was marked. */
#ifndef CRACKMARK_REPORT_H
#define CRACKMARK_REPORT_H

#include "crack_list.h"

/* Adds whole lines to `report`. */
void report_marks(fem_text *report, const fem_body *body, const crack_list *list,
                  const mark_request *request);

/* The same for a shell, whose sides have these `rings` (body/shell_adjacency.h). */
void report_tears(fem_text *report, const fem_body *body, const fem_tears *tears,
                  const uint32_t *rings);

#endif
