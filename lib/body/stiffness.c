#include "body/stiffness.h"

#include "base/map.h"
#include "stream/varint.h"

#include <string.h>

/* A block is rounded to whole multiples of 2^-BITS of its scale. That is far above the rounding
 * errors of assembly, so equal elements give equal blocks, which are stored once. */
enum { BITS = 42, MAX_EXPONENT = 1100, BLOCK_CODES = 10 };

/* Entries above the diagonal come first, and each one below is coded against its mirror image. */
static const int ENTRIES[9][2] = {{0, 0}, {1, 1}, {2, 2}, {0, 1}, {0, 2},
                                  {1, 2}, {1, 0}, {2, 0}, {2, 1}};

typedef struct {
    uint64_t codes[BLOCK_CODES]; /* the exponent, and then the entries */
} coded_block;

typedef struct {
    FEM_LIST(uint8_t) bytes;
    FEM_LIST(coded_block) blocks;
    fem_map by_checksum;
} packer;

static double largest_entry(const fem_mat3 *block)
{
    double largest = 0;
    for (int e = 0; e < 9; e++)
        largest = fem_max(largest, fabs(block->row[e / 3].at[e % 3]));
    return largest;
}

/* A power of two comes as two factors, since it may be beyond the range of a double. */
static double scale_by(double value, const double factors[2])
{
    return value * factors[0] * factors[1];
}

static coded_block encode_block(const fem_mat3 *block, double scale)
{
    int exponent = 0;
    frexp(fem_max(scale, largest_entry(block)), &exponent);
    exponent -= BITS;
    const double factors[2] = {ldexp(1, -exponent / 2), ldexp(1, -exponent + exponent / 2)};
    coded_block coded = {{fem_zigzag(exponent)}};
    int64_t whole[9];
    for (int e = 0; e < 9; e++) {
        whole[e] = llrint(scale_by(block->row[ENTRIES[e][0]].at[ENTRIES[e][1]], factors));
        coded.codes[1 + e] = fem_zigzag(e < 6 ? whole[e] : whole[e] - whole[e - 3]);
    }
    return coded;
}

static void put_number(packer *out, uint64_t number)
{
    FEM_RESERVE(out->bytes, out->bytes.count + FEM_VARINT_SIZE);
    out->bytes.count =
        (size_t)(fem_varint_put(out->bytes.items + out->bytes.count, number) - out->bytes.items);
}

static void put_block(packer *out, const fem_mat3 *block, double scale)
{
    coded_block coded = encode_block(block, scale);
    uint32_t *known = fem_map_at(&out->by_checksum, fem_checksum(&coded, sizeof coded));
    if (*known < out->blocks.count &&
        memcmp(&out->blocks.items[*known], &coded, sizeof coded) == 0) {
        put_number(out, (uint64_t)*known + 1);
        return;
    }
    *known = (uint32_t)out->blocks.count;
    FEM_PUSH(out->blocks, coded);
    put_number(out, 0);
    for (int i = 0; i < BLOCK_CODES; i++)
        put_number(out, coded.codes[i]);
}

/* Adds each node's blocks off the diagonal, times `sign`, to its sum. */
static void add_rows(fem_mat3 *sums, double sign, const fem_stiffness *k)
{
    for (size_t n = 0; n < k->node_count; n++)
        for (size_t b = k->row_starts[n] + 1; b < k->row_starts[n + 1]; b++) {
            fem_mat3 *other = &sums[k->columns[b]];
            sums[n] = fem_mat_add_scaled(sums[n], sign, k->blocks[b]);
            *other = fem_mat_add_scaled(*other, sign, fem_mat_transpose(k->blocks[b]));
        }
}

static bool are_finite(const fem_mat3 *blocks, size_t count)
{
    double zero = 0;
    for (size_t b = 0; b < count; b++)
        for (int e = 0; e < 9; e++)
            zero += 0 * blocks[b].row[e / 3].at[e % 3];
    return zero == 0;
}

/* The diagonal is stored as the sum of its row, which is 0 unless the body is tethered. So a shift
 * of the whole body stores no energy, however the other blocks are rounded. */
static bool pack(packer *out, const fem_stiffness *k)
{
    fem_mat3 *sums = FEM_NEW(fem_mat3, k->node_count);
    double *scales = FEM_NEW(double, k->node_count);
    for (size_t n = 0; n < k->node_count; n++) {
        sums[n] = k->blocks[k->row_starts[n]];
        scales[n] = largest_entry(&sums[n]);
    }
    add_rows(sums, 1, k);
    bool finite = are_finite(sums, k->node_count); /* every block is in a sum */
    for (size_t n = 0; n < k->node_count && finite; n++) {
        put_number(out, k->row_starts[n + 1] - k->row_starts[n] - 1);
        put_block(out, &sums[n], scales[n]);
        for (size_t b = k->row_starts[n] + 1; b < k->row_starts[n + 1]; b++) {
            put_number(out, k->columns[b] - k->columns[b - 1] - 1);
            put_block(out, &k->blocks[b], fem_min(scales[n], scales[k->columns[b]]));
        }
    }
    fem_free(scales);
    fem_free(sums);
    return finite;
}

bool fem_stiffness_put(fem_body *body, const fem_stiffness *stiffness)
{
    packer out = {0};
    bool sound = pack(&out, stiffness);
    for (size_t n = 0; n < stiffness->node_count; n++)
        sound &= stiffness->masses[n] > 0 && isfinite(stiffness->masses[n]);
    if (sound)
        fem_body_put(body, &fem_stiffness_chunk,
                     &(fem_stiffness){stiffness->node_count, stiffness->masses,
                                      .packed_size = out.bytes.count, .packed = out.bytes.items});
    fem_free(out.bytes.items);
    fem_free(out.blocks.items);
    fem_map_free(&out.by_checksum);
    return sound;
}

typedef struct {
    fem_cursor in;
    fem_indices columns, distinct; /* the latter are places in `blocks` */
    FEM_LIST(fem_mat3) blocks;
} unpacker;

static bool get_block(unpacker *from, size_t column)
{
    uint64_t earlier = fem_varint_get(&from->in);
    fem_mat3 block;
    if (earlier > from->distinct.count)
        return false;
    if (earlier > 0) {
        block = from->blocks.items[from->distinct.items[earlier - 1]];
    } else {
        int64_t exponent = fem_unzigzag(fem_varint_get(&from->in));
        if (exponent < -2 * MAX_EXPONENT || exponent > MAX_EXPONENT)
            return false;
        const double factors[2] = {ldexp(1, (int)exponent / 2),
                                   ldexp(1, (int)(exponent - exponent / 2))};
        double whole[9];
        for (int e = 0; e < 9; e++) {
            whole[e] = (double)fem_unzigzag(fem_varint_get(&from->in)) + (e < 6 ? 0 : whole[e - 3]);
            block.row[ENTRIES[e][0]].at[ENTRIES[e][1]] = scale_by(whole[e], factors);
        }
        FEM_PUSH(from->distinct, (uint32_t)from->blocks.count);
    }
    FEM_PUSH(from->blocks, block);
    FEM_PUSH(from->columns, (uint32_t)column);
    return !from->in.overrun && from->blocks.count < FEM_NONE;
}

static bool get_row(unpacker *from, size_t node, size_t node_count)
{
    uint64_t others = fem_varint_get(&from->in);
    bool sound = get_block(from, node);
    for (size_t column = node; sound && others > 0; others--) {
        uint64_t skipped = fem_varint_get(&from->in);
        sound = skipped < node_count - column - 1 && get_block(from, column += skipped + 1);
    }
    return sound;
}

/* Turns the sums of the rows into the blocks of the diagonal. */
static bool restore_diagonal(const fem_stiffness *k)
{
    fem_mat3 *sums = FEM_NEW(fem_mat3, k->node_count);
    for (size_t n = 0; n < k->node_count; n++)
        sums[n] = k->blocks[k->row_starts[n]];
    add_rows(sums, -1, k);
    for (size_t n = 0; n < k->node_count; n++)
        k->blocks[k->row_starts[n]] =
            fem_mat_add_scaled(fem_mat_scale(sums[n], 0.5), 0.5, fem_mat_transpose(sums[n]));
    bool finite = are_finite(sums, k->node_count);
    fem_free(sums);
    return finite;
}

static fem_status unpack(fem_stiffness *k, fem_pool *pool, fem_error *err)
{
    unpacker from = {.in = {k->packed, k->packed + k->packed_size, false}};
    k->start_count = k->node_count + 1;
    k->row_starts = FEM_TAKE(pool, uint32_t, k->start_count);
    bool sound = true;
    for (size_t n = 0; n < k->node_count && sound; n++) {
        sound = get_row(&from, n, k->node_count);
        k->row_starts[n + 1] = (uint32_t)from.blocks.count;
    }
    fem_free(from.distinct.items);
    k->block_count = from.blocks.count;
    k->columns = fem_pool_adopt(pool, from.columns.items);
    k->blocks = fem_pool_adopt(pool, from.blocks.items);
    if (sound && from.in.at == from.in.end && from.blocks.count > 0 && restore_diagonal(k))
        return FEM_OK;
    return fem_fail(err, FEM_BAD_INPUT, "the packed rows of its stiffness matrix are malformed");
}

static bool row_is_valid(const fem_stiffness *stiffness, size_t node)
{
    uint32_t start = stiffness->row_starts[node], end = stiffness->row_starts[node + 1];
    if (start >= end || end > stiffness->block_count || stiffness->columns[start] != node)
        return false;
    for (uint32_t b = start + 1; b < end; b++)
        if (stiffness->columns[b] <= stiffness->columns[b - 1])
            return false;
    return stiffness->columns[end - 1] < stiffness->node_count && stiffness->masses[node] > 0;
}

static fem_status check_rows(const fem_stiffness *stiffness, fem_error *err)
{
    size_t count = stiffness->node_count;
    FEM_TRY(fem_check_count("row starts", stiffness->start_count, count + 1, err));
    FEM_TRY(fem_check_count("blocks before the first row", stiffness->row_starts[0], 0, err));
    FEM_TRY(fem_check_count("blocks", stiffness->block_count, stiffness->row_starts[count], err));
    for (size_t n = 0; n < count; n++)
        if (!row_is_valid(stiffness, n))
            return fem_fail(err, FEM_BAD_INPUT,
                            "node %zu has no mass, or its row of the stiffness is out of order", n);
    return FEM_OK;
}

static fem_status check(const void *view, const fem_body *body, fem_error *err)
{
    fem_stiffness stiffness = *(const fem_stiffness *)view;
    size_t count = FEM_MAX(body->node_count, stiffness.node_count); /* edges may have nodes too */
    FEM_TRY(fem_check_count("nodes with a mass", stiffness.node_count, count, err));
    fem_pool pool = {0};
    fem_status status = stiffness.packed ? unpack(&stiffness, &pool, err) : FEM_OK;
    if (status == FEM_OK)
        status = check_rows(&stiffness, err);
    fem_pool_free(&pool);
    return status;
}

fem_status fem_stiffness_get(const fem_body *body, fem_stiffness *stiffness, fem_pool *pool,
                             fem_error *err)
{
    FEM_TRY(fem_body_get(body, &fem_stiffness_chunk, stiffness, err));
    return stiffness->packed ? unpack(stiffness, pool, err) : FEM_OK;
}

static const fem_field FIELDS[] = {
    FEM_ARRAY(fem_stiffness, "masses", masses, FEM_F64, node_count),
    FEM_ARRAY(fem_stiffness, "row_starts", row_starts, FEM_U32, start_count),
    FEM_ARRAY(fem_stiffness, "columns", columns, FEM_U32, block_count),
    FEM_ARRAY(fem_stiffness, "blocks", blocks, FEM_F64, block_count),
    FEM_ARRAY(fem_stiffness, "packed", packed, FEM_U8, packed_size),
};

const fem_chunk_type fem_stiffness_chunk = {FEM_LAYOUT("STIF", 2, fem_stiffness, FIELDS),
                                            "stiffness matrix",
                                            "femassemble",
                                            {"MESH", "MATL"},
                                            .check = check};
