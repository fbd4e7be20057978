/* Marking the sides of a shell or a cloth. */
#ifndef CRACKMARK_SHEET_H
#define CRACKMARK_SHEET_H

#include "base/text.h"
#include "request.h"

/* As fem_mark_body. */
fem_status fem_mark_sheet(fem_body *body, const fem_request *request, fem_text *report,
                          fem_error *err);

#endif
