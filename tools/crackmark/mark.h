/* Marking one body. */
#ifndef CRACKMARK_MARK_H
#define CRACKMARK_MARK_H

#include "request.h"

/* Adds the request's cracks to those of the solid body, and lines for the user to `report`. */
fem_status fem_mark_body(fem_body *body, const fem_request *request, fem_text *report,
                         fem_error *err);

#endif
