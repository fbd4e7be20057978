/* Marks the cracks of one body. */
#ifndef CRACKMARK_MARK_H
#define CRACKMARK_MARK_H

#include "base/text.h"
#include "request.h"

/* Each adds the request's cracks to those of the body, and lines for the user to `report`. */
fem_status mark_solid(fem_body *body, const mark_request *request, fem_text *report,
                      fem_error *err);
fem_status mark_shell(fem_body *body, const mark_request *request, fem_text *report,
                      fem_error *err);

#endif
