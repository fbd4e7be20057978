/* The parsed options. */
#ifndef FEMWARP_REQUEST_H
#define FEMWARP_REQUEST_H

#include "body/placement.h"
#include "chain.h"
#include "import/source.h"

#include <string.h>

typedef struct {
    chain chain;
    fem_source source;
    const char *body_name; /* or NULL for all */
    size_t frames;         /* over which the effect grows; 0 for none */
    double fps;
    bool show;

    double size; /* the diagonal of what is deformed [m], once that is read */
} warp_request;

static inline bool request_selects(const warp_request *r, const fem_body *body)
{
    return !r->body_name || strcmp(body->name, r->body_name) == 0;
}

/* The full warp, as it acts in the world on a body that has been placed but not simulated. */
static inline warp request_placed(const warp_request *r, const fem_placement *place)
{
    return (warp){&r->chain, 1, true, place->rotation, place->translation};
}

#endif
