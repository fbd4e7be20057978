/* Giving each shard of a carving to a cell. */
#include "skin/prefracture.h"

static const double CHIP_CUBES =
    1.5; /* a shard of less volume, in cubes of the spacing, is a chip */
/* A chip prefers the cell that its tets went to, if it has any real wall with that cell. */
static const double LOYALTY = 10;

typedef struct {
    fem_votes votes;
    fem_map places;
} ballot;

static void cast(ballot *box, uint32_t shard, uint32_t cell, double area)
{
    uint32_t *place = fem_map_at(&box->places, fem_pair_key(shard, cell));
    if (*place == FEM_NONE) {
        *place = (uint32_t)box->votes.count;
        FEM_PUSH(box->votes, (fem_vote){shard, cell, 0});
    }
    box->votes.items[*place].area += area;
}

static int by_shard_and_area(const void *a, const void *b)
{
    const fem_vote *one = a, *other = b;
    if (one->shard != other->shard)
        return one->shard < other->shard ? -1 : 1;
    if (one->area != other->area)
        return one->area > other->area ? -1 : 1;
    return (one->cell > other->cell) - (one->cell < other->cell);
}

static fem_votes count(ballot *box)
{
    fem_map_free(&box->places);
    if (box->votes.count > 1)
        qsort(box->votes.items, box->votes.count, sizeof(fem_vote), by_shard_and_area);
    return box->votes;
}

static bool wins(const fem_votes *votes, size_t i)
{
    return i == 0 || votes->items[i - 1].shard != votes->items[i].shard;
}

fem_votes fem_prefracture_votes(const fem_prefracture *prefracture, const uint32_t *tet_cells)
{
    ballot box = {0};
    for (size_t f = 0; f < prefracture->complex.facets.count; f++) {
        const fem_facet *facet = &prefracture->complex.facets.items[f];
        double area = fem_length(fem_facet_area(&prefracture->complex, facet)) / 3;
        for (int i = 0; i < 6; i++) {
            uint32_t tet = prefracture->point_hosts[facet->corners[i / 2]];
            if (prefracture->tet_labels[tet] == facet->sides[i % 2])
                cast(&box, prefracture->facet_shards[f][i % 2], tet_cells[tet], area);
        }
    }
    return count(&box);
}

static double *shard_volumes(const fem_prefracture *prefracture)
{
    const fem_complex *complex = &prefracture->complex;
    double *volumes = FEM_NEW(double, prefracture->shard_count);
    for (size_t f = 0; f < complex->facets.count; f++) {
        const fem_facet *facet = &complex->facets.items[f];
        fem_vec3 arm = fem_sub(fem_facet_corner(complex, facet, 0), complex->points.items[0]);
        double cone = fem_dot(arm, fem_facet_area(complex, facet)) / 3;
        for (int side = 0; side < 2; side++)
            if (prefracture->facet_shards[f][side] != FEM_NONE)
                volumes[prefracture->facet_shards[f][side]] += side ? -cone : cone;
    }
    return volumes;
}

/* Sets `wishes` by the votes, and `cells` for all but the chips. A cell's largest shard is no chip.
 */
static void settle_by_votes(const fem_prefracture *prefracture, const fem_mesh *mesh,
                            const uint32_t *tet_cells, uint32_t *wishes, uint32_t *cells)
{
    fem_votes votes = fem_prefracture_votes(prefracture, tet_cells);
    double *volumes = shard_volumes(prefracture), *largest = FEM_NEW(double, mesh->tet_count);
    double chip = CHIP_CUBES * pow(fem_mesh_spacing(mesh), 3);
    for (size_t s = 0; s < prefracture->shard_count; s++)
        wishes[s] = cells[s] = FEM_NONE;
    for (size_t i = 0; i < votes.count; i++)
        if (wins(&votes, i)) {
            const fem_vote *vote = &votes.items[i];
            wishes[vote->shard] = vote->cell;
            largest[vote->cell] = fem_max(largest[vote->cell], fabs(volumes[vote->shard]));
        }
    for (size_t s = 0; s < prefracture->shard_count; s++)
        if (wishes[s] != FEM_NONE && fabs(volumes[s]) >= fem_min(chip, largest[wishes[s]]))
            cells[s] = wishes[s];
    fem_free(largest);
    fem_free(volumes);
    fem_free(votes.items);
}

/* Each chip beside a settled shard joins the cell that it has most wall with. */
static bool settle_by_walls(const fem_prefracture *prefracture, const uint32_t *wishes,
                            uint32_t *cells)
{
    ballot box = {0};
    for (size_t f = 0; f < prefracture->complex.facets.count; f++)
        for (int side = 0; side < 2; side++) {
            uint32_t own = prefracture->facet_shards[f][side],
                     other = prefracture->facet_shards[f][!side];
            if (own == FEM_NONE || other == FEM_NONE || cells[own] != FEM_NONE ||
                cells[other] == FEM_NONE)
                continue;
            fem_vec3 area =
                fem_facet_area(&prefracture->complex, &prefracture->complex.facets.items[f]);
            cast(&box, own, cells[other],
                 fem_length(area) * (cells[other] == wishes[own] ? LOYALTY : 1));
        }
    fem_votes votes = count(&box);
    for (size_t i = 0; i < votes.count; i++)
        if (wins(&votes, i))
            cells[votes.items[i].shard] = votes.items[i].cell;
    fem_free(votes.items);
    return votes.count > 0;
}

/* What is left belongs to small separate parts. Each stays whole, in the cell round its first chip.
 */
static void settle_the_rest(const fem_prefracture *prefracture, const uint32_t *tet_cells,
                            const uint32_t *wishes, uint32_t *cells)
{
    for (size_t i = 0; i < 2 * prefracture->complex.facets.count; i++) {
        const uint32_t *shards = prefracture->facet_shards[i / 2];
        uint32_t own = shards[i % 2], other = shards[1 - i % 2];
        if (own == FEM_NONE || cells[own] != FEM_NONE)
            continue;
        uint32_t host =
            prefracture->point_hosts[prefracture->complex.facets.items[i / 2].corners[0]];
        cells[own] = wishes[own] != FEM_NONE ? wishes[own] : tet_cells[host];
        if (other != FEM_NONE && cells[other] != FEM_NONE)
            cells[own] = cells[other];
    }
}

void fem_prefracture_assign(fem_prefracture *prefracture, const fem_mesh *mesh,
                            const uint32_t *tet_cells)
{
    uint32_t *wishes = FEM_NEW(uint32_t, prefracture->shard_count);
    uint32_t *cells = FEM_NEW(uint32_t, prefracture->shard_count);
    settle_by_votes(prefracture, mesh, tet_cells, wishes, cells);
    while (settle_by_walls(prefracture, wishes, cells))
        continue;
    settle_the_rest(prefracture, tet_cells, wishes, cells);

    size_t kept = 0;
    for (size_t f = 0; f < prefracture->complex.facets.count; f++) {
        fem_facet facet = prefracture->complex.facets.items[f];
        for (int side = 0; side < 2; side++)
            if (facet.sides[side] != FEM_NONE)
                facet.sides[side] = cells[prefracture->facet_shards[f][side]];
        if (facet.sides[0] != facet.sides[1])
            prefracture->complex.facets.items[kept++] = facet;
    }
    prefracture->complex.facets.count = kept;
    fem_free(prefracture->facet_shards);
    prefracture->facet_shards = NULL;
    fem_free(cells);
    fem_free(wishes);
}
