#include "index/framing.h"

enum { MAX_SMOOTHING_FRAMES = 30 };

#define SMOOTHING 0.25  /* half the width of the filter [s] */
#define LIVE_MEMORY 2.0 /* a live camera looks at the middle of this much of the past [s] */

/* How far the bodies may be from the middle of the box, as a share of their size. */
#define TIGHT_PLAY 0.1
#define TRACKED_PLAY 0.4
#define LIVE_PLAY 0.15

static bool is_empty(fem_aabb box)
{
    return box.low.x > box.high.x;
}

static fem_aabb box_around(fem_vec3 centre, fem_vec3 size)
{
    return (fem_aabb){fem_add_scaled(centre, -0.5, size), fem_add_scaled(centre, 0.5, size)};
}

/* The nearest point that is within `play` of `centre` on every axis. */
static fem_vec3 keep_near(fem_vec3 centre, double play, fem_vec3 point)
{
    for (int axis = 0; axis < 3; axis++)
        point.at[axis] = fem_clamp(point.at[axis], centre.at[axis] - play, centre.at[axis] + play);
    return point;
}

/* A triangular filter. It is symmetric, so that the mean does not lag behind a moving body; but it
 * cuts the corner of a bounce, which `play` limits. */
static frame_focus smoothed(frame_index *frames, size_t frame, double play)
{
    frame_focus now = frame_index_focus(frames, frame), mean = {0};
    if (is_empty(now.box))
        return now;
    size_t last = frame_index_poll(frames).frame_count - 1;
    size_t span =
        (size_t)fem_min(SMOOTHING * frame_index_scene(frames)->run.fps, MAX_SMOOTHING_FRAMES);
    span = FEM_MIN(span, FEM_MIN(frame, last - frame));
    double total = 0;
    for (size_t i = frame - span; i <= frame + span; i++) {
        frame_focus other = frame_index_focus(frames, i);
        double weight = (double)span + 1 - fabs((double)i - (double)frame);
        if (is_empty(other.box))
            continue;
        mean.box.low = fem_add_scaled(mean.box.low, weight, other.box.low);
        mean.box.high = fem_add_scaled(mean.box.high, weight, other.box.high);
        mean.size += weight * other.size;
        total += weight;
    }
    /* The limit goes with the box, which jumps when an outlier leaves it. */
    fem_vec3 centre = keep_near(fem_aabb_centre(now.box), play * fem_aabb_diagonal(now.box),
                                fem_scale(fem_aabb_centre(mean.box), 1 / total));
    now.box = box_around(centre, fem_scale(fem_aabb_size(mean.box), 1 / total));
    now.size = mean.size / total;
    return now;
}

fem_aabb framing_tight(frame_index *frames, size_t frame)
{
    return smoothed(frames, frame, TIGHT_PLAY).box;
}

fem_aabb framing_tracked(frame_index *frames, size_t frame)
{
    frame_focus focus = smoothed(frames, frame, TRACKED_PLAY);
    fem_aabb box = focus.box, path = frame_index_poll(frames).all_focus;
    if (is_empty(box))
        return box;
    double room = 2 * TRACKED_PLAY * focus.size;
    for (int axis = 0; axis < 3; axis++) {
        double *low = &path.low.at[axis], *high = &path.high.at[axis];
        double side = fem_aabb_size(box).at[axis] + room;
        if (side >= *high - *low)
            continue;
        *low = fem_clamp(fem_aabb_centre(box).at[axis] - side / 2, *low, *high - side);
        *high = *low + side;
    }
    return path;
}

fem_aabb framing_live(frame_index *frames, size_t frame)
{
    frame_focus now = frame_index_focus(frames, frame);
    if (is_empty(now.box))
        return now.box;
    size_t measured = FEM_MIN(frame, frame_index_poll(frames).first_throw);
    fem_aabb subject = frame_index_focus(frames, measured).box;
    fem_vec3 size = fem_aabb_size(is_empty(subject) ? now.box : subject);
    fem_vec3 centre = fem_aabb_centre(frame_index_recent(frames, frame, LIVE_MEMORY));
    centre = keep_near(fem_aabb_centre(now.box), LIVE_PLAY * fem_length(size), centre);
    /* The middle of scattered bodies may be empty space. */
    return box_around(keep_near(now.medoid, TRACKED_PLAY * fem_length(size), centre), size);
}
