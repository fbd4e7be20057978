/* Carrying out a request on one body. */
#ifndef FEMPLACE_PLACE_H
#define FEMPLACE_PLACE_H

#include "request.h"

/* Composes the request with the placement that the body has, and renames it. */
fem_status place_body(fem_body *body, const request *asked, fem_error *err);

#endif
