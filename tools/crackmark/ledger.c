#include "ledger.h"

#include "base/random.h"
#include "survey.h"

#include <string.h>

enum { MOST_CRACKS = 128 }; /* each is one more pass over the skin */
/* Of the diagonal. Users put planes through vertices and along faces; this moves them just off. */
static const double NUDGE = 1e-7;
static const double HEIGHT_PER_GRAIN = 0.35; /* at roughness 1; more would fold the walls */

#define COPY(array, count) fem_copy((array), (count), sizeof *(array))
#define EXTEND(array, count) ((array) = fem_resize((array), (count), sizeof *(array)))

fem_status fem_ledger_open(fem_ledger *ledger, const fem_body *body, const fem_stock *stock,
                           fem_error *err)
{
    fem_cracks *own = &ledger->cracks, old;
    own->tet_count = own->guard_count = stock->mesh.tet_count;
    if (!fem_body_has(body, &fem_cracks_chunk)) {
        own->guards = FEM_NEW(uint8_t, own->guard_count);
        return FEM_OK;
    }
    FEM_TRY(fem_body_get(body, &fem_cracks_chunk, &old, err));
    if (!old.shapes)
        return fem_fail(
            err, FEM_BAD_INPUT,
            "the cracks of body '%s' have no patterns to add to: mark the unmarked body",
            body->name);
    ledger->earlier_count = own->crack_count = old.crack_count;
    own->triggers = COPY(old.triggers, old.crack_count);
    own->trigger_values = COPY(old.trigger_values, old.crack_count);
    own->shapes = COPY(old.shapes, old.crack_count);
    own->anchor_sides = COPY(old.anchor_sides, old.crack_count);
    own->seeds = COPY(old.seeds, old.crack_count);
    own->wall_points = COPY(old.wall_points, own->wall_point_count = old.wall_point_count);
    own->walls = COPY(old.walls, own->wall_count = old.wall_count);
    own->wall_sides = COPY(old.wall_sides, old.wall_count);
    own->wall_cracks = COPY(old.wall_cracks, old.wall_count);
    own->guards = COPY(old.guards, own->guard_count = old.guard_count);
    return FEM_OK;
}

void fem_ledger_free(fem_ledger *ledger)
{
    fem_cracks *own = &ledger->cracks;
    void *blocks[] = {own->triggers,    own->trigger_values, own->shapes,         own->anchor_sides,
                      own->seeds,       own->wall_points,    own->walls,          own->wall_sides,
                      own->wall_cracks, own->guards,         ledger->wishes.items};
    for (size_t i = 0; i < FEM_COUNT(blocks); i++)
        free(blocks[i]);
    *ledger = (fem_ledger){0};
}

static void add_walls(fem_cracks *own, const fem_complex *walls)
{
    size_t base = own->wall_point_count, first = own->wall_count;
    EXTEND(own->wall_points, own->wall_point_count += walls->points.count);
    EXTEND(own->walls, own->wall_count += walls->facets.count);
    EXTEND(own->wall_sides, own->wall_count);
    EXTEND(own->wall_cracks, own->wall_count);
    memcpy(own->wall_points + base, walls->points.items, walls->points.count * sizeof(fem_vec3));
    for (size_t f = 0; f < walls->facets.count; f++) {
        for (int i = 0; i < 3; i++)
            own->walls[first + f][i] = (uint32_t)base + walls->facets.items[f].corners[i];
        memcpy(own->wall_sides[first + f], walls->facets.items[f].sides, sizeof *own->wall_sides);
        own->wall_cracks[first + f] = (uint32_t)own->crack_count;
    }
}

static void add_crack(fem_cracks *own, const fem_drafting *job, const fem_survey *survey)
{
    const fem_request *request = job->request;
    size_t crack = own->crack_count, count = crack + 1;
    double roughness = request->has_roughness ? request->roughness : job->wish->kind->roughness;
    add_walls(own, &survey->pattern.walls);
    EXTEND(own->triggers, count)[crack] = job->wish->cue.kind;
    EXTEND(own->trigger_values, count)[crack] = job->wish->cue.value;
    EXTEND(own->shapes, count)
    [crack] = (fem_crack_shape){survey->pattern.anchor,
                                HEIGHT_PER_GRAIN * roughness * survey->grain, survey->grain};
    EXTEND(own->anchor_sides, count)[crack] = survey->pattern.anchor_label;
    EXTEND(own->seeds, count)[crack] = fem_mix(job->seed + crack);
    EXTEND(own->guards, own->guard_count += own->tet_count);
    memcpy(own->guards + count * own->tet_count, survey->guards, own->tet_count);
    own->crack_count = count;
}

/* Steps of the golden ratio keep any two cracks apart, even if they are the same plane. */
static void nudge(fem_complex *walls, double size, size_t crack)
{
    double length = NUDGE * size * (1 + fmod(0.618034 * (double)crack, 1));
    fem_vec3 shift = fem_scale(fem_vec(0.4137, 0.6871, 0.5973), length);
    for (size_t p = 0; p < walls->points.count; p++)
        walls->points.items[p] = fem_add(walls->points.items[p], shift);
}

static void add_wish(fem_ledger *ledger, fem_drafting *job, uint32_t wish)
{
    job->wish->kind->draw(job);
    for (size_t i = 0; i < job->drafts.count; i++) {
        fem_draft *draft = &job->drafts.items[i];
        fem_survey survey = {0};
        nudge(&draft->walls, job->stock->size, ledger->cracks.crack_count);
        if (ledger->cracks.crack_count <= MOST_CRACKS &&
            fem_survey_draft(&survey, draft, &job->wish->within, job->stock)) {
            add_crack(&ledger->cracks, job, &survey);
            FEM_PUSH(ledger->wishes, wish);
        }
        free(survey.guards);
        free(draft->extent);
        fem_complex_free(&draft->walls);
    }
    free(job->drafts.items);
}

static fem_status guard_region(uint8_t *guards, const fem_region *region, const fem_stock *stock,
                               fem_error *err)
{
    size_t count = 0;
    for (size_t face = 0; face < 4 * stock->mesh.tet_count; face++)
        if (stock->neighbours[face] != FEM_NONE &&
            fem_region_contains(region, fem_stock_face_point(stock, face), stock->size)) {
            guards[face / 4] |= (uint8_t)(1U << face % 4);
            count++;
        }
    if (count > 0)
        return FEM_OK;
    fem_error_set(err, "--unbreakable %.200s is empty", region->text);
    return fem_stock_missed(stock, err);
}

fem_status fem_ledger_add(fem_ledger *ledger, const fem_request *request, const fem_stock *stock,
                          fem_error *err)
{
    for (size_t i = 0; i < request->unbreakable.count; i++)
        FEM_TRY(guard_region(ledger->cracks.guards, &request->unbreakable.items[i], stock, err));
    for (uint32_t i = 0; i < request->wishes.count; i++) {
        uint64_t seed = fem_mix(fem_mix(request->seed + 1) + ledger->cracks.crack_count);
        add_wish(ledger, &(fem_drafting){request, &request->wishes.items[i], stock, seed, {0}}, i);
    }
    if (ledger->cracks.crack_count > MOST_CRACKS)
        return fem_fail(err, FEM_BAD_INPUT,
                        "body '%s' would have over %d cracks: use fewer patterns, or a cutter of "
                        "fewer separate parts",
                        stock->name, MOST_CRACKS);
    return FEM_OK;
}
