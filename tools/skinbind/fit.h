/* Checks that a model lies where the body does. */
#ifndef SKINBIND_FIT_H
#define SKINBIND_FIT_H

#include "body/surface.h"
#include "tool/tool.h"

/* Fails if the model is plainly in other units or another place, and warns if it sticks far out. */
fem_status check_fit(fem_tool *tool, const fem_body *body, const fem_surface *model);

#endif
