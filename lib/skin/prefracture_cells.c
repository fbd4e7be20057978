/* Assigning each shard to a cell. A small shard joins a neighbouring cell. */
#include "skin/prefracture.h"

static const double SMALL_SHARD = 1.5; /* in cubes of the mesh spacing */
/* Scales the wall area that a small shard shares with the cell that holds its tets. */
static const double PREFERRED_WEIGHT = 10;

typedef struct {
    fem_votes votes;
    fem_map places;
} vote_table;

static void add_vote(vote_table *table, uint32_t shard, uint32_t cell, double area)
{
    uint32_t *place = fem_map_at(&table->places, fem_pair_key(shard, cell));
    if (*place == FEM_NONE) {
        *place = (uint32_t)table->votes.count;
        FEM_PUSH(table->votes, (fem_vote){shard, cell, 0});
    }
    table->votes.items[*place].area += area;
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

static fem_votes sorted_votes(vote_table *table)
{
    fem_map_free(&table->places);
    if (table->votes.count > 1)
        qsort(table->votes.items, table->votes.count, sizeof(fem_vote), by_shard_and_area);
    return table->votes;
}

static bool is_winner(const fem_votes *votes, size_t i)
{
    return i == 0 || votes->items[i - 1].shard != votes->items[i].shard;
}

fem_votes fem_prefracture_votes(const fem_prefracture *cut, const uint32_t *tet_cells)
{
    vote_table table = {0};
    for (size_t f = 0; f < cut->complex.facets.count; f++) {
        const fem_facet *facet = &cut->complex.facets.items[f];
        double area = fem_length(fem_facet_area(&cut->complex, facet)) / 3;
        for (int i = 0; i < 6; i++) {
            uint32_t tet = cut->point_hosts[facet->corners[i / 2]];
            if (cut->tet_labels[tet] == facet->sides[i % 2])
                add_vote(&table, cut->facet_shards[f][i % 2], tet_cells[tet], area);
        }
    }
    return sorted_votes(&table);
}

static double *shard_volumes(const fem_prefracture *cut)
{
    const fem_complex *complex = &cut->complex;
    double *volumes = FEM_NEW(double, cut->shard_count);
    for (size_t f = 0; f < complex->facets.count; f++) {
        const fem_facet *facet = &complex->facets.items[f];
        fem_vec3 arm = fem_sub(fem_facet_corner(complex, facet, 0), complex->points.items[0]);
        double cone = fem_dot(arm, fem_facet_area(complex, facet)) / 3;
        for (int side = 0; side < 2; side++)
            if (cut->facet_shards[f][side] != FEM_NONE)
                volumes[cut->facet_shards[f][side]] += side ? -cone : cone;
    }
    return volumes;
}

/* Sets `preferred` by the votes, and `cells` for large shards and for each cell's largest. */
static void assign_by_votes(const fem_prefracture *cut, const fem_mesh *mesh,
                            const uint32_t *tet_cells, uint32_t *preferred, uint32_t *cells)
{
    fem_votes votes = fem_prefracture_votes(cut, tet_cells);
    double *volumes = shard_volumes(cut), *largest = FEM_NEW(double, mesh->tet_count);
    double small = SMALL_SHARD * pow(fem_mesh_spacing(mesh), 3);
    for (size_t s = 0; s < cut->shard_count; s++)
        preferred[s] = cells[s] = FEM_NONE;
    for (size_t i = 0; i < votes.count; i++)
        if (is_winner(&votes, i)) {
            const fem_vote *vote = &votes.items[i];
            preferred[vote->shard] = vote->cell;
            largest[vote->cell] = fem_max(largest[vote->cell], fabs(volumes[vote->shard]));
        }
    for (size_t s = 0; s < cut->shard_count; s++)
        if (preferred[s] != FEM_NONE && fabs(volumes[s]) >= fem_min(small, largest[preferred[s]]))
            cells[s] = preferred[s];
    fem_free(largest);
    fem_free(volumes);
    fem_free(votes.items);
}

/* Each small shard beside an assigned one joins the cell with which it shares most wall area. */
static bool assign_by_walls(const fem_prefracture *cut, const uint32_t *preferred, uint32_t *cells)
{
    vote_table table = {0};
    for (size_t f = 0; f < cut->complex.facets.count; f++)
        for (int side = 0; side < 2; side++) {
            uint32_t own = cut->facet_shards[f][side], other = cut->facet_shards[f][!side];
            if (own == FEM_NONE || other == FEM_NONE || cells[own] != FEM_NONE ||
                cells[other] == FEM_NONE)
                continue;
            fem_vec3 area = fem_facet_area(&cut->complex, &cut->complex.facets.items[f]);
            add_vote(&table, own, cells[other],
                     fem_length(area) * (cells[other] == preferred[own] ? PREFERRED_WEIGHT : 1));
        }
    fem_votes votes = sorted_votes(&table);
    for (size_t i = 0; i < votes.count; i++)
        if (is_winner(&votes, i))
            cells[votes.items[i].shard] = votes.items[i].cell;
    fem_free(votes.items);
    return votes.count > 0;
}

/* The rest belong to small separate parts. Each stays whole, in the cell of its first shard. */
static void assign_rest(const fem_prefracture *cut, const uint32_t *tet_cells,
                        const uint32_t *preferred, uint32_t *cells)
{
    for (size_t i = 0; i < 2 * cut->complex.facets.count; i++) {
        const uint32_t *shards = cut->facet_shards[i / 2];
        uint32_t own = shards[i % 2], other = shards[1 - i % 2];
        if (own == FEM_NONE || cells[own] != FEM_NONE)
            continue;
        uint32_t host = cut->point_hosts[cut->complex.facets.items[i / 2].corners[0]];
        cells[own] = preferred[own] != FEM_NONE ? preferred[own] : tet_cells[host];
        if (other != FEM_NONE && cells[other] != FEM_NONE)
            cells[own] = cells[other];
    }
}

void fem_prefracture_assign(fem_prefracture *cut, const fem_mesh *mesh, const uint32_t *tet_cells)
{
    uint32_t *preferred = FEM_NEW(uint32_t, cut->shard_count);
    uint32_t *cells = FEM_NEW(uint32_t, cut->shard_count);
    assign_by_votes(cut, mesh, tet_cells, preferred, cells);
    while (assign_by_walls(cut, preferred, cells))
        continue;
    assign_rest(cut, tet_cells, preferred, cells);

    size_t kept = 0;
    for (size_t f = 0; f < cut->complex.facets.count; f++) {
        fem_facet facet = cut->complex.facets.items[f];
        for (int side = 0; side < 2; side++)
            if (facet.sides[side] != FEM_NONE)
                facet.sides[side] = cells[cut->facet_shards[f][side]];
        if (facet.sides[0] != facet.sides[1])
            cut->complex.facets.items[kept++] = facet;
    }
    cut->complex.facets.count = kept;
    fem_free(cut->facet_shards);
    cut->facet_shards = NULL;
    fem_free(cells);
    fem_free(preferred);
}
