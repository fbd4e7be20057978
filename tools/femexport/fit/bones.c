/* Skinning decomposition. Each piece starts with one bone. A round evaluates every point at every
 * frame. If that misses the tolerance, the worst frames become samples and the worst points
 * landmarks, and the worst bones are split until the samples fit. So the cost of fitting does not
 * grow with the recording, and the reported error is exact. */
#include "fit/blend.h"
#include "fit/skeleton.h"

#include "base/random.h"

#include <string.h>

enum {
    MAX_ROUNDS = 7,
    FIRST_SAMPLES = 18, /* and then half as many each round */
    FIRST_LANDMARKS = 2500,
    MIN_LANDMARKS = 24,  /* per piece */
    NEW_LANDMARKS = 600, /* each round */
    MAX_STEPS = 60,      /* of splitting and refitting, each round */
    POLISH_STEPS = 4,    /* once there are no bones left to add */
    FRAME_STEPS = 4,     /* of Gauss-Newton */
    MAX_JOINTS = 65535,  /* glTF numbers them in 16 bits */
};

/* The samples are fitted to this share of the tolerance, as a margin for the other frames. */
static const double MARGIN = 0.75;

/* With no bones left, an error this many times the tolerance ends the fit. */
static const double GIVE_UP_RATIO = 1.5;

typedef struct {
    skeleton k;
    const cache_track *track;
    cached_frame cached;
    bool *is_landmark;
    double *point_errors, *frame_errors; /* of the last evaluation */
} bone_fitter;

static void number_pieces(skeleton *k)
{
    const export_mesh *mesh = k->mesh;
    uint32_t last = 0;
    for (size_t p = 0; p < mesh->point_count; p++)
        last = FEM_MAX(last, mesh->pieces[p]);
    uint32_t *numbers = FEM_NEW(uint32_t, (size_t)last + 1); /* from 1 */
    k->point_pieces = FEM_NEW(uint32_t, mesh->point_count);
    for (size_t p = 0; p < mesh->point_count; p++) {
        if (!numbers[mesh->pieces[p]])
            numbers[mesh->pieces[p]] = (uint32_t)++k->piece_count;
        k->point_pieces[p] = numbers[mesh->pieces[p]] - 1;
    }
    free(numbers);
}

static void add_landmark(bone_fitter *b, uint32_t point)
{
    b->is_landmark[point] = true;
    FEM_PUSH(b->k.landmarks, point);
}

/* Stratified sampling of each piece's points. A fixed stride could follow one row of a grid. */
static void choose_landmarks(bone_fitter *b)
{
    size_t total = b->k.mesh->point_count;
    fem_groups pieces = fem_groups_by_label(b->k.point_pieces, total, b->k.piece_count);
    fem_random random = {1};
    for (size_t piece = 0; piece < b->k.piece_count; piece++) {
        size_t count = pieces.start[piece + 1] - pieces.start[piece];
        size_t wanted = FEM_MIN(count, FEM_MAX(MIN_LANDMARKS, count * FIRST_LANDMARKS / total));
        for (size_t i = 0; i < wanted; i++) {
            size_t low = i * count / wanted, high = (i + 1) * count / wanted;
            size_t chosen = low + fem_random_bits(&random) % (high - low);
            add_landmark(b, pieces.members[pieces.start[piece] + chosen]);
        }
    }
    fem_groups_free(&pieces);
}

/* The heaviest weights of a vertex of a model's own skin. */
static influence own_influence(const fem_animation *rig, size_t vertex)
{
    size_t first = fem_vertex_starts(rig, vertex).influence;
    size_t count = rig->vertex_ends[vertex].influence - first;
    double *weights = FEM_NEW(double, count);
    for (size_t i = 0; i < count; i++)
        weights[i] = fem_max(rig->influence_weights[first + i], 0);
    influence blend = blend_round(rig->influence_bones + first, weights, count);
    free(weights);
    return blend;
}

/* An obstacle that plays a clip starts from its model's own bones and weights. */
static void start_from_rig(bone_fitter *b)
{
    skeleton *k = &b->k;
    const fem_animation *rig = &k->mesh->state->asset.animation;
    if (!rig->drawn_vertices || rig->drawn_count != b->track->stored->surface.vertex_count ||
        rig->bone_count > k->bone_capacity)
        return;
    k->a->bone_count = rig->bone_count;
    for (size_t p = 0; p < k->mesh->point_count; p++) {
        uint32_t vertex = b->track->part->source_vertices[k->mesh->point_vertices[p]];
        k->a->influences[p] = own_influence(rig, rig->drawn_vertices[vertex]);
    }
}

static void start_bones(bone_fitter *b, size_t max_bones)
{
    skeleton *k = &b->k;
    animation *a = k->a;
    k->bone_capacity = FEM_MAX(max_bones, k->piece_count);
    k->bone_pieces = FEM_NEW(uint32_t, k->bone_capacity);
    a->pivots = FEM_NEW(fem_vec3, k->bone_capacity);
    a->influences = FEM_NEW(influence, k->mesh->point_count);
    a->bone_count = k->piece_count;
    for (uint32_t bone = 0; bone < a->bone_count; bone++)
        k->bone_pieces[bone] = bone;
    for (size_t p = 0; p < k->mesh->point_count; p++)
        a->influences[p] = (influence){{k->point_pieces[p]}, {1}};
    start_from_rig(b);
    choose_landmarks(b);
    skeleton_index(k);
}

static void measure_frame(bone_fitter *b, size_t frame, const transform *played)
{
    double worst = 0;
    bool shown = b->cached.present && frame >= b->track->break_frame;
    for (size_t p = 0; p < b->k.mesh->point_count && shown; p++) {
        double error = fem_distance(skeleton_skin(&b->k, played, p), b->cached.points[p]);
        b->point_errors[p] = fem_max(b->point_errors[p], error);
        worst = fem_max(worst, error);
    }
    b->frame_errors[frame] = worst;
    b->k.a->error = fem_max(b->k.a->error, worst);
}

/* Fits the keys of every frame, and measures the errors. */
static fem_status evaluate(bone_fitter *b, fem_error *err)
{
    skeleton *k = &b->k;
    animation *a = k->a;
    spool_close(&a->keys);
    FEM_TRY(spool_open(&a->keys, err));
    size_t count = a->bone_count;
    transform *transforms = FEM_NEW(transform, count);
    transform_key *keys = FEM_NEW(transform_key, count);
    landmark_goals goals = landmark_goals_new(k);
    for (size_t i = 0; i < count; i++)
        transforms[i].rotation = fem_mat_identity();
    memset(b->point_errors, 0, k->mesh->point_count * sizeof *b->point_errors);
    a->error = 0;
    for (size_t f = 0; f < b->track->frame_count; f++) {
        cache_read(b->track, f, &b->cached);
        for (size_t i = 0; i < k->landmarks.count; i++) {
            uint32_t point = k->landmarks.items[i];
            goals.points[i] = b->cached.points[point];
            goals.normals[i] = fem_from_floats(b->cached.normals[k->mesh->point_vertices[point]]);
        }
        /* Each frame starts afresh, so that bones cannot drift. */
        skeleton_guess_pose(k, transforms, &goals);
        skeleton_fit_pose(k, transforms, &goals, count > k->piece_count ? FRAME_STEPS : 0);
        for (size_t i = 0; i < count; i++) {
            keys[i] = transform_to_key(&transforms[i], a->pivots[i], &keys[i]);
            keys[i] = transform_key_round(&keys[i]);
            transforms[i] = transform_from_key(&keys[i], a->pivots[i]);
        }
        sink_write(&a->keys, keys, count * sizeof *keys);
        measure_frame(b, f, transforms);
    }
    landmark_goals_free(&goals);
    free(keys);
    free(transforms);
    return spool_check(&a->keys, err);
}

static void add_sample(bone_fitter *b, size_t frame)
{
    skeleton *k = &b->k;
    size_t count = k->mesh->point_count;
    cache_read(b->track, frame, &b->cached);
    sample s = {frame, b->cached.translation, fem_alloc(count, sizeof *s.points),
                fem_alloc(count, sizeof *s.normals), FEM_NEW(transform, k->bone_capacity)};
    for (size_t p = 0; p < count; p++) {
        fem_to_floats(s.points[p], fem_sub(b->cached.points[p], s.middle));
        memcpy(s.normals[p], b->cached.normals[k->mesh->point_vertices[p]], sizeof *s.normals);
    }
    FEM_PUSH(k->samples, s);
}

/* Adds the worst new frame of each interval. All samples then restart from the stored keys, so that
 * the fit works on what will be exported. */
static void add_samples(bone_fitter *b)
{
    skeleton *k = &b->k;
    size_t frames = b->track->frame_count, parts = FIRST_SAMPLES / (k->samples.count ? 2U : 1U);
    for (size_t i = 0; i < k->samples.count; i++)
        b->frame_errors[k->samples.items[i].frame] = 0;
    for (size_t part = 0; part < parts; part++) {
        size_t worst = part * frames / parts, end = (part + 1) * frames / parts;
        for (size_t f = worst; f < end; f++)
            worst = b->frame_errors[f] > b->frame_errors[worst] ? f : worst;
        if (worst < end && b->frame_errors[worst] > MARGIN * k->a->tolerance)
            add_sample(b, worst);
    }
    size_t count = k->a->bone_count;
    transform_key *keys = FEM_NEW(transform_key, count);
    for (size_t i = 0; i < k->samples.count; i++) {
        const sample *s = &k->samples.items[i];
        spool_read(&k->a->keys, keys, count * sizeof *keys, s->frame * count * sizeof *keys);
        for (size_t bone = 0; bone < count; bone++)
            s->transforms[bone] = transform_from_key(&keys[bone], k->a->pivots[bone]);
    }
    free(keys);
}

/* The indices in order of descending error; free() it. */
static uint32_t *worst_first(const double *errors, size_t count)
{
    uint64_t *keys = fem_copy(errors, count, sizeof *errors); /* the bits sort as the values do */
    for (size_t i = 0; i < count; i++)
        keys[i] = ~keys[i];
    uint32_t *order = fem_order_by_key(keys, count);
    free(keys);
    return order;
}

/* Spreads the new landmarks over the points that miss the tolerance, worst first. */
static void add_landmarks(bone_fitter *b)
{
    size_t count = b->k.mesh->point_count;
    uint32_t *order = worst_first(b->point_errors, count);
    size_t missing = 0;
    for (size_t i = 0; i < count && b->point_errors[order[i]] > MARGIN * b->k.a->tolerance; i++)
        if (!b->is_landmark[order[i]])
            order[missing++] = order[i];
    for (size_t i = 0; i < missing; i += 1 + missing / NEW_LANDMARKS)
        add_landmark(b, order[i]);
    free(order);
    skeleton_index(&b->k);
}

/* For each bone, the worst error among the landmarks where it weighs most, and that point. Returns
 * the worst of all. */
static double find_bone_errors(const skeleton *k, double *errors, uint32_t *points)
{
    double worst = 0;
    memset(errors, 0, k->bone_capacity * sizeof *errors);
    for (size_t f = 0; f < k->samples.count; f++)
        for (size_t i = 0; i < k->landmarks.count; i++) {
            const sample *s = &k->samples.items[f];
            uint32_t point = k->landmarks.items[i], bone = k->a->influences[point].bones[0];
            double error = fem_distance(skeleton_skin(k, s->transforms, point),
                                        fem_add(s->middle, fem_from_floats(s->points[point])));
            worst = fem_max(worst, error);
            if (error > errors[bone]) {
                errors[bone] = error;
                points[bone] = point;
            }
        }
    return worst;
}

/* The new bone replaces the old one at the landmarks nearer to `position` than to the old pivot. It
 * starts with the same transforms, so the skin does not move. */
static void split_bone(skeleton *k, uint32_t bone, uint32_t point, uint32_t added)
{
    animation *a = k->a;
    k->bone_pieces[added] = k->bone_pieces[bone];
    for (size_t f = 0; f < k->samples.count; f++)
        k->samples.items[f].transforms[added] = k->samples.items[f].transforms[bone];
    for (size_t i = k->bone_slots.start[bone]; i < k->bone_slots.start[bone + 1]; i++) {
        uint32_t slot = k->bone_slots.members[i], other = k->landmarks.items[slot / MAX_INFLUENCES];
        fem_vec3 position = a->points[other];
        if (fem_distance(position, a->points[point]) <= fem_distance(position, a->pivots[bone]))
            a->influences[other].bones[slot % MAX_INFLUENCES] = added;
    }
}

/* Returns how many bones it added: at most a third more, so that the fit can converge between. */
static size_t split_bones(skeleton *k, const double *errors, const uint32_t *points)
{
    animation *a = k->a;
    size_t count = a->bone_count, missing = 0, added = 0;
    uint32_t *order = worst_first(errors, count), idle = 0;
    while (missing < count && errors[order[missing]] > MARGIN * a->tolerance)
        missing++;
    for (; added < FEM_MIN(missing, 1 + count / 3); added++) {
        /* Only errors above half the worst, to save bones. */
        if (errors[order[added]] < errors[order[0]] / 2)
            break;
        while (idle < count && k->bone_slots.start[idle] < k->bone_slots.start[idle + 1])
            idle++;
        if (idle == count && a->bone_count == k->bone_capacity)
            break;
        split_bone(k, order[added], points[order[added]],
                   idle < count ? idle++ : (uint32_t)a->bone_count++);
    }
    free(order);
    skeleton_index(k);
    return added;
}

/* Returns the worst error at the landmarks and samples, or infinity past `limit` bones. */
static double grow(skeleton *k, size_t limit)
{
    double *errors = FEM_NEW(double, k->bone_capacity), worst = 0;
    uint32_t *points = FEM_NEW(uint32_t, k->bone_capacity);
    for (size_t step = 0, polish = 0;; step++) {
        for (int pass = 0; pass < 2; pass++) {
            skeleton_fit_samples(k);
            skeleton_weigh_landmarks(k);
        }
        worst = find_bone_errors(k, errors, points);
        if (worst <= MARGIN * k->a->tolerance || step == MAX_STEPS || polish == POLISH_STEPS)
            break;
        polish += split_bones(k, errors, points) == 0 || k->a->bone_count == k->bone_capacity;
        if (k->a->bone_count > limit) {
            worst = HUGE_VAL;
            break;
        }
    }
    free(errors);
    free(points);
    return worst;
}

static fem_status fit_in_rounds(bone_fitter *b, bool may_give_up, fem_error *err)
{
    animation *a = b->k.a;
    FEM_TRY(evaluate(b, err));
    for (int round = 0; round < MAX_ROUNDS && a->error > a->tolerance; round++) {
        double before = a->error;
        add_samples(b);
        add_landmarks(b);
        /* The whole recording tends to need twice the bones that its first samples do. */
        size_t half = (b->k.piece_count + b->k.bone_capacity + 1) / 2;
        double worst = grow(&b->k, may_give_up && round == 0 ? half : SIZE_MAX);
        if (may_give_up && worst > a->tolerance) {
            a->error = HUGE_VAL;
            break;
        }
        skeleton_weigh_rest(&b->k, b->is_landmark);
        FEM_TRY(evaluate(b, err));
        if (worst > GIVE_UP_RATIO * a->tolerance && a->error > before / GIVE_UP_RATIO)
            break;
    }
    return FEM_OK;
}

fem_status bones_fit(animation *a, const cache_track *track, size_t max_bones, bool may_give_up,
                     fem_error *err)
{
    const export_mesh *mesh = track->mesh;
    bone_fitter b = {.k = {.a = a, .mesh = mesh},
                     .track = track,
                     .cached = cache_load(track, 0),
                     .is_landmark = FEM_NEW(bool, mesh->point_count),
                     .point_errors = FEM_NEW(double, mesh->point_count),
                     .frame_errors = FEM_NEW(double, track->frame_count)};
    number_pieces(&b.k);
    fem_status status = FEM_OK;
    a->error = HUGE_VAL;
    if (b.k.piece_count <= MAX_JOINTS) {
        start_bones(&b, max_bones);
        status = fit_in_rounds(&b, may_give_up, err);
    } else if (!may_give_up) {
        status = fem_fail(err, FEM_BAD_INPUT,
                          "body '%s' has %zu pieces, and glTF at most %d bones: use --mode morph",
                          mesh->state->body->name, b.k.piece_count, MAX_JOINTS);
    }
    for (size_t i = 0; i < b.k.samples.count; i++) {
        free(b.k.samples.items[i].points);
        free(b.k.samples.items[i].normals);
        free(b.k.samples.items[i].transforms);
    }
    fem_groups_free(&b.k.bone_slots);
    fem_groups_free(&b.k.piece_bones);
    free(b.k.samples.items);
    free(b.k.landmarks.items);
    free(b.k.point_pieces);
    free(b.k.bone_pieces);
    cached_frame_free(&b.cached);
    free(b.is_landmark);
    free(b.point_errors);
    free(b.frame_errors);
    return status;
}
