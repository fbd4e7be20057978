/* Bones. Each piece starts with one. A round plays the whole recording and measures every place;
 * if that misses the tolerance, the worst frames become samples and the worst places probes, and
 * bones are split where the error is largest until the samples fit. So the work of fitting does
 * not grow with the recording, and the error that is reported is never an estimate. */
#include "fit/skeleton.h"

#include "base/random.h"

#include <string.h>

enum {
    MOST_ROUNDS = 7,
    FIRST_SAMPLES = 18, /* and then half as many each round */
    FIRST_PROBES = 2500,
    LEAST_PROBES = 24,   /* in a piece */
    NEW_PROBES = 600,    /* each round */
    MOST_STEPS = 60,     /* of splitting and settling, each round */
    POLISH_STEPS = 4,    /* once there are no bones left to add */
    FRAME_STEPS = 4,     /* of Gauss-Newton */
    MOST_JOINTS = 65535, /* glTF numbers them in 16 bits */
};

/* The samples are fitted to this share of the tolerance, to leave room for what lies between. */
static const double MARGIN = 0.75;

/* With all bones spent, an error this many times the tolerance is past mending. */
static const double HOPELESS = 1.5;

typedef struct {
    skeleton k;
    const reel_track *track;
    snapshot shot;
    bool *is_probe;
    double *place_errors, *frame_errors; /* as last played */
} bone_fitter;

static void number_pieces(skeleton *k)
{
    const subject *s = k->subject;
    uint32_t last = 0;
    for (size_t p = 0; p < s->place_count; p++)
        last = FEM_MAX(last, s->pieces[p]);
    uint32_t *numbers = FEM_NEW(uint32_t, (size_t)last + 1); /* from 1 */
    k->place_pieces = FEM_NEW(uint32_t, s->place_count);
    for (size_t p = 0; p < s->place_count; p++) {
        if (!numbers[s->pieces[p]])
            numbers[s->pieces[p]] = (uint32_t)++k->piece_count;
        k->place_pieces[p] = numbers[s->pieces[p]] - 1;
    }
    free(numbers);
}

static void add_probe(bone_fitter *b, uint32_t place)
{
    b->is_probe[place] = true;
    FEM_PUSH(b->k.probes, place);
}

/* One at random from each run of a piece's places: a fixed stride could follow a row of a grid. */
static void choose_probes(bone_fitter *b)
{
    size_t total = b->k.subject->place_count;
    fem_groups pieces = fem_groups_by_label(b->k.place_pieces, total, b->k.piece_count);
    fem_random random = {1};
    for (size_t piece = 0; piece < b->k.piece_count; piece++) {
        size_t count = pieces.start[piece + 1] - pieces.start[piece];
        size_t wanted = FEM_MIN(count, FEM_MAX(LEAST_PROBES, count * FIRST_PROBES / total));
        for (size_t i = 0; i < wanted; i++) {
            size_t low = i * count / wanted, high = (i + 1) * count / wanted;
            size_t chosen = low + fem_random_bits(&random) % (high - low);
            add_probe(b, pieces.members[pieces.start[piece] + chosen]);
        }
    }
    fem_groups_free(&pieces);
}

static void start_bones(bone_fitter *b, size_t most_bones)
{
    skeleton *k = &b->k;
    animation *a = k->a;
    k->bone_capacity = FEM_MAX(most_bones, k->piece_count);
    k->bone_pieces = FEM_NEW(uint32_t, k->bone_capacity);
    a->pivots = FEM_NEW(fem_vec3, k->bone_capacity);
    a->influences = FEM_NEW(influence, k->subject->place_count);
    a->bone_count = k->piece_count;
    for (uint32_t bone = 0; bone < a->bone_count; bone++)
        k->bone_pieces[bone] = bone;
    for (size_t p = 0; p < k->subject->place_count; p++)
        a->influences[p] = (influence){{k->place_pieces[p]}, {1}};
    choose_probes(b);
    skeleton_index(k);
}

static void measure_frame(bone_fitter *b, size_t frame, const motion *played)
{
    double worst = 0;
    for (size_t p = 0; p < b->k.subject->place_count && b->shot.present; p++) {
        double error = fem_distance(skeleton_skin(&b->k, played, p), b->shot.points[p]);
        b->place_errors[p] = fem_max(b->place_errors[p], error);
        worst = fem_max(worst, error);
    }
    b->frame_errors[frame] = worst;
    b->k.a->error = fem_max(b->k.a->error, worst);
}

/* Finds the keys of every frame, and the errors. */
static fem_status play(bone_fitter *b, fem_error *err)
{
    skeleton *k = &b->k;
    animation *a = k->a;
    spool_close(&a->keys);
    FEM_TRY(spool_open(&a->keys, err));
    size_t count = a->bone_count;
    motion *motions = FEM_NEW(motion, count);
    motion_key *keys = FEM_NEW(motion_key, count);
    probe_goals goals = probe_goals_new(k);
    for (size_t i = 0; i < count; i++)
        motions[i].rotation = fem_mat_identity();
    memset(b->place_errors, 0, k->subject->place_count * sizeof *b->place_errors);
    a->error = 0;
    for (size_t f = 0; f < b->track->frame_count; f++) {
        reel_read(b->track, f, &b->shot);
        for (size_t i = 0; i < k->probes.count; i++) {
            uint32_t place = k->probes.items[i];
            goals.points[i] = b->shot.points[place];
            goals.normals[i] = fem_from_floats(b->shot.normals[k->subject->place_vertices[place]]);
        }
        /* Each frame starts afresh, so that bones cannot drift. */
        skeleton_guess_motions(k, motions, &goals);
        skeleton_fit_motions(k, motions, &goals, count > k->piece_count ? FRAME_STEPS : 0);
        for (size_t i = 0; i < count; i++) {
            keys[i] = motion_to_key(&motions[i], a->pivots[i], &keys[i]);
            motions[i] = motion_from_key(&keys[i], a->pivots[i]);
        }
        sink_write(&a->keys, keys, count * sizeof *keys);
        measure_frame(b, f, motions);
    }
    probe_goals_free(&goals);
    free(keys);
    free(motions);
    return spool_check(&a->keys, err);
}

static void add_sample(bone_fitter *b, size_t frame)
{
    skeleton *k = &b->k;
    size_t count = k->subject->place_count;
    reel_read(b->track, frame, &b->shot);
    sample s = {frame, b->shot.translation, fem_alloc(count, sizeof *s.points),
                fem_alloc(count, sizeof *s.normals), FEM_NEW(motion, k->bone_capacity)};
    for (size_t p = 0; p < count; p++) {
        fem_to_floats(s.points[p], fem_sub(b->shot.points[p], s.middle));
        memcpy(s.normals[p], b->shot.normals[k->subject->place_vertices[p]], sizeof *s.normals);
    }
    FEM_PUSH(k->samples, s);
}

/* Takes the worst new frame from each stretch of the recording. All samples then go on from the
 * motions that were played, so that the fit works on what will be exported. */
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
    motion_key *keys = FEM_NEW(motion_key, count);
    for (size_t i = 0; i < k->samples.count; i++) {
        const sample *s = &k->samples.items[i];
        spool_read(&k->a->keys, keys, count * sizeof *keys, s->frame * count * sizeof *keys);
        for (size_t bone = 0; bone < count; bone++)
            s->motions[bone] = motion_from_key(&keys[bone], k->a->pivots[bone]);
    }
    free(keys);
}

/* The indices by falling error; free() it. */
static uint32_t *worst_first(const double *errors, size_t count)
{
    uint64_t *keys = fem_copy(errors, count, sizeof *errors); /* their bits rise with them */
    for (size_t i = 0; i < count; i++)
        keys[i] = ~keys[i];
    uint32_t *order = fem_order_by_key(keys, count);
    free(keys);
    return order;
}

/* Spreads the new probes over all places that miss, from the worst down. */
static void add_probes(bone_fitter *b)
{
    size_t count = b->k.subject->place_count;
    uint32_t *order = worst_first(b->place_errors, count);
    size_t missing = 0;
    for (size_t i = 0; i < count && b->place_errors[order[i]] > MARGIN * b->k.a->tolerance; i++)
        if (!b->is_probe[order[i]])
            order[missing++] = order[i];
    for (size_t i = 0; i < missing; i += 1 + missing / NEW_PROBES)
        add_probe(b, order[i]);
    free(order);
    skeleton_index(&b->k);
}

/* For each bone, the worst error among the probes that it leads, and that place. Returns the worst
 * of all. */
static double blame_bones(const skeleton *k, double *errors, uint32_t *places)
{
    double worst = 0;
    memset(errors, 0, k->bone_capacity * sizeof *errors);
    for (size_t f = 0; f < k->samples.count; f++)
        for (size_t i = 0; i < k->probes.count; i++) {
            const sample *s = &k->samples.items[f];
            uint32_t place = k->probes.items[i], bone = k->a->influences[place].bones[0];
            double error = fem_distance(skeleton_skin(k, s->motions, place),
                                        fem_add(s->middle, fem_from_floats(s->points[place])));
            worst = fem_max(worst, error);
            if (error > errors[bone]) {
                errors[bone] = error;
                places[bone] = place;
            }
        }
    return worst;
}

/* The new bone takes over from the old one at the probes that are nearer to `place` than to the old
 * pivot. It starts with the same motions, so nothing moves yet. */
static void split_bone(skeleton *k, uint32_t bone, uint32_t place, uint32_t added)
{
    animation *a = k->a;
    k->bone_pieces[added] = k->bone_pieces[bone];
    for (size_t f = 0; f < k->samples.count; f++)
        k->samples.items[f].motions[added] = k->samples.items[f].motions[bone];
    for (size_t i = k->bone_slots.start[bone]; i < k->bone_slots.start[bone + 1]; i++) {
        uint32_t slot = k->bone_slots.members[i], other = k->probes.items[slot / MOST_INFLUENCES];
        fem_vec3 point = a->points[other];
        if (fem_distance(point, a->points[place]) <= fem_distance(point, a->pivots[bone]))
            a->influences[other].bones[slot % MOST_INFLUENCES] = added;
    }
}

/* Returns how many bones it added: at most a third more, so that those there are can settle. */
static size_t split_bones(skeleton *k, const double *errors, const uint32_t *places)
{
    animation *a = k->a;
    size_t count = a->bone_count, missing = 0, added = 0;
    uint32_t *order = worst_first(errors, count), idle = 0;
    while (missing < count && errors[order[missing]] > MARGIN * a->tolerance)
        missing++;
    for (; added < FEM_MIN(missing, 1 + count / 3); added++) {
        /* Only the worse half of the range, lest mild errors use up the bones. */
        if (errors[order[added]] < errors[order[0]] / 2)
            break;
        while (idle < count && k->bone_slots.start[idle] < k->bone_slots.start[idle + 1])
            idle++;
        if (idle == count && a->bone_count == k->bone_capacity)
            break;
        split_bone(k, order[added], places[order[added]],
                   idle < count ? idle++ : (uint32_t)a->bone_count++);
    }
    free(order);
    skeleton_index(k);
    return added;
}

/* Returns the worst error at the probes and samples, or infinity once it has over `limit` bones. */
static double grow(skeleton *k, size_t limit)
{
    double *errors = FEM_NEW(double, k->bone_capacity), worst = 0;
    uint32_t *places = FEM_NEW(uint32_t, k->bone_capacity);
    for (size_t step = 0, polish = 0;; step++) {
        for (int pass = 0; pass < 2; pass++) {
            skeleton_fit_samples(k);
            skeleton_weigh_probes(k);
        }
        worst = blame_bones(k, errors, places);
        if (worst <= MARGIN * k->a->tolerance || step == MOST_STEPS || polish == POLISH_STEPS)
            break;
        polish += split_bones(k, errors, places) == 0 || k->a->bone_count == k->bone_capacity;
        if (k->a->bone_count > limit) {
            worst = HUGE_VAL;
            break;
        }
    }
    free(errors);
    free(places);
    return worst;
}

static fem_status fit_in_rounds(bone_fitter *b, bool may_give_up, fem_error *err)
{
    animation *a = b->k.a;
    FEM_TRY(play(b, err));
    for (int round = 0; round < MOST_ROUNDS && a->error > a->tolerance; round++) {
        double before = a->error;
        add_samples(b);
        add_probes(b);
        /* The whole recording tends to need twice the bones that its first samples do. */
        size_t half = (b->k.piece_count + b->k.bone_capacity + 1) / 2;
        double worst = grow(&b->k, may_give_up && round == 0 ? half : SIZE_MAX);
        if (may_give_up && worst > a->tolerance) {
            a->error = HUGE_VAL;
            break;
        }
        skeleton_weigh_rest(&b->k, b->is_probe);
        FEM_TRY(play(b, err));
        if (worst > HOPELESS * a->tolerance && a->error > before / HOPELESS)
            break;
    }
    return FEM_OK;
}

fem_status bones_fit(animation *a, const reel_track *track, size_t most_bones, bool may_give_up,
                     fem_error *err)
{
    const subject *s = track->subject;
    bone_fitter b = {.k = {.a = a, .subject = s},
                     .track = track,
                     .shot = snapshot_new(track),
                     .is_probe = FEM_NEW(bool, s->place_count),
                     .place_errors = FEM_NEW(double, s->place_count),
                     .frame_errors = FEM_NEW(double, track->frame_count)};
    number_pieces(&b.k);
    fem_status status = FEM_OK;
    a->error = HUGE_VAL;
    if (b.k.piece_count <= MOST_JOINTS) {
        start_bones(&b, most_bones);
        status = fit_in_rounds(&b, may_give_up, err);
    } else if (!may_give_up) {
        status = fem_fail(err, FEM_BAD_INPUT,
                          "body '%s' has %zu pieces, and glTF at most %d bones: use --mode morph",
                          s->state->body->name, b.k.piece_count, MOST_JOINTS);
    }
    for (size_t i = 0; i < b.k.samples.count; i++) {
        free(b.k.samples.items[i].points);
        free(b.k.samples.items[i].normals);
        free(b.k.samples.items[i].motions);
    }
    fem_groups_free(&b.k.bone_slots);
    fem_groups_free(&b.k.piece_bones);
    free(b.k.samples.items);
    free(b.k.probes.items);
    free(b.k.place_pieces);
    free(b.k.bone_pieces);
    snapshot_free(&b.shot);
    free(b.is_probe);
    free(b.place_errors);
    free(b.frame_errors);
    return status;
}
