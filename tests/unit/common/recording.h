/* Frames and splits made by hand, for testing what reads a recording. */
#ifndef TESTS_COMMON_RECORDING_H
#define TESTS_COMMON_RECORDING_H

#include "body/playback.h"

/* Adds one material, with no damping, to a solid. */
void test_set_material(fem_body *body, const char *model, fem_material material);

/* A frame that fits the playback, with every body present, unstrained and at rest as placed. */
fem_frame test_still_frame(const fem_playback *playback, fem_pool *pool);

/* Parts the tets of body 0 whose centres lie past `x` from the others, as piece 1. */
fem_split test_split_at(const fem_playback *playback, double x, fem_pool *pool);

/* Encodes a frame or a split, and applies it. */
fem_status test_apply(fem_playback *playback, const fem_layout *layout, const void *record,
                      fem_error *err);

#endif
