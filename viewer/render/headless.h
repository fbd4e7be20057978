/* An OpenGL context that needs no display. */
#ifndef FEMVIEW_RENDER_HEADLESS_H
#define FEMVIEW_RENDER_HEADLESS_H

#include "base/status.h"

typedef struct {
    void *display, *context;
} headless;

/* Makes it current. Call headless_stop after a failure too. */
fem_status headless_start(headless *egl, fem_error *err);
void headless_stop(headless *egl);

#endif
