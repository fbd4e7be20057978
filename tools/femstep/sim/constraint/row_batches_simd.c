#include "constraint/row_batches.h"

/* Four floats that lie `offset` bytes into each lane's row. A lane that is not in use repeats the
 * first. */
FEM_INLINE void read_field(fem_lanes out[4], const sim_row *rows, const sim_row_batch *batch,
                           size_t offset)
{
    FEM_UNROLL
    for (int i = 0; i < 4; i++)
        out[i] =
            fem_lanes_join(*(const fem_float4 *)((const char *)&rows[batch->rows[i]] + offset),
                           *(const fem_float4 *)((const char *)&rows[batch->rows[i + 4]] + offset));
    fem_lanes_transpose(out);
}

FEM_INLINE sim_lanes_vec3 read_vector(const sim_row *rows, const sim_row_batch *batch,
                                      size_t offset)
{
    fem_lanes out[4];
    read_field(out, rows, batch, offset);
    return (sim_lanes_vec3){{out[0], out[1], out[2]}};
}

void FEM_VARIANT(sim_row_batches_load_geometry)(const sim_row_batches *batches, sim_row *rows)
{
    for (const sim_row_batch *batch = batches->items; batch < batches->items + batches->count;
         batch++)
        for (size_t k = 0; k < batch->depth; k++) {
            sim_row_lanes *lanes = &batch->lanes[k];
            for (size_t i = 0; i < 3; i++) {
                sim_lanes_vec3 column =
                    read_vector(rows + k, batch, offsetof(sim_row, axes) + i * sizeof(fem_float4));
                for (int a = 0; a < 3; a++)
                    lanes->axes[a].at[i] = column.at[a];
            }
            for (size_t s = 0; s < 2; s++)
                lanes->arms[s] =
                    read_vector(rows + k, batch, offsetof(sim_row, arms) + s * sizeof(fem_float4));
        }
}

void FEM_VARIANT(sim_row_batches_load)(const sim_row_batches *batches, sim_row *rows)
{
    const fem_lanes numbers = {0, 1, 2, 3, 4, 5, 6, 7}, zero = {0};
    for (const sim_row_batch *batch = batches->items; batch < batches->items + batches->count;
         batch++)
        for (size_t k = 0; k < batch->depth; k++) {
            sim_row_lanes *lanes = &batch->lanes[k];
            fem_lanes scalars[4], limits[4];
            read_field(scalars, rows + k, batch, offsetof(sim_row, compliance));
            read_field(limits, rows + k, batch, offsetof(sim_row, limit));
            fem_lane_mask used = FEM_COMPARE(numbers, <, (float)batch->width);
            lanes->compliance = scalars[0];
            lanes->friction = scalars[1];
            lanes->normal_mass = fem_lanes_select(used, scalars[2], zero);
            lanes->tangent_mass = scalars[3];
            lanes->max_normal = limits[1];
            lanes->normal_column = read_vector(rows + k, batch, offsetof(sim_row, normal_column));
            lanes->free = sim_lanes_add_scaled(
                read_vector(rows + k, batch, offsetof(sim_row, free)), -lanes->compliance,
                read_vector(rows + k, batch, offsetof(sim_row, multiplier)));
            lanes->impulse =
                sim_lanes_scale(read_vector(rows + k, batch, offsetof(sim_row, impulse)),
                                fem_lanes_select(used, fem_lanes_all(1), zero));
            lanes->direction = (sim_lanes_vec3){{{0}}};
        }
}

void FEM_VARIANT(sim_row_batches_store)(const sim_row_batches *batches, sim_row *rows)
{
    for (const sim_row_batch *batch = batches->items; batch < batches->items + batches->count;
         batch++)
        for (size_t k = 0; k < batch->depth; k++) {
            fem_float4 impulses[FEM_LANES];
            sim_lanes_to_float4(impulses, batch->lanes[k].impulse.at);
            for (size_t lane = 0; lane < batch->width; lane++)
                rows[batch->rows[lane] + k].impulse = impulses[lane];
        }
}

typedef struct {
    sim_lanes_vec3 linear, angular;
} twists;

FEM_INLINE twists gather(const sim_response *responses, const uint32_t bodies[FEM_LANES])
{
    fem_lanes low[4], high[4];
    FEM_UNROLL
    for (int i = 0; i < 4; i++) {
        const sim_twist *a = &responses[bodies[i]].now, *b = &responses[bodies[i + 4]].now;
        low[i] = fem_lanes_join(a->linear, b->linear);
        high[i] = fem_lanes_join(a->angular, b->angular);
    }
    fem_lanes_transpose(low);
    fem_lanes_transpose(high);
    return (twists){{{low[0], low[1], low[2]}}, {{high[0], high[1], high[2]}}};
}

FEM_INLINE void scatter(sim_response *responses, const uint32_t bodies[FEM_LANES], const twists *w)
{
    fem_lanes low[4] = {w->linear.at[0], w->linear.at[1], w->linear.at[2]},
              high[4] = {w->angular.at[0], w->angular.at[1], w->angular.at[2]};
    fem_lanes_transpose(low);
    fem_lanes_transpose(high);
    FEM_UNROLL
    for (int i = 0; i < 4; i++) {
        responses[bodies[i]].now.both =
            fem_lanes_join(fem_lanes_low(low[i]), fem_lanes_low(high[i]));
        responses[bodies[i + 4]].now.both =
            fem_lanes_join(fem_lanes_high(low[i]), fem_lanes_high(high[i]));
    }
}

/* As project_contact of a single row. */
FEM_INLINE sim_lanes_vec3 project(const sim_row_lanes *row, const twists w[2])
{
    const fem_lanes zero = {0};
    sim_lanes_vec3 velocity =
        sim_lanes_sub(sim_lanes_add(w[0].linear, sim_lanes_cross(w[0].angular, row->arms[0])),
                      sim_lanes_add(w[1].linear, sim_lanes_cross(w[1].angular, row->arms[1])));
    sim_lanes_vec3 residual = sim_lanes_add_scaled(row->free, row->compliance, row->impulse),
                   impulse;
    FEM_UNROLL
    for (int a = 0; a < 3; a++)
        residual.at[a] += sim_lanes_dot(row->axes[a], velocity);
    fem_lanes normal =
        fem_lanes_min(fem_lanes_max(row->impulse.at[0] - row->normal_mass * residual.at[0], zero),
                      row->max_normal);
    residual = sim_lanes_add_scaled(residual, normal - row->impulse.at[0], row->normal_column);
    impulse = sim_lanes_add_scaled(row->impulse, -row->tangent_mass, residual);
    fem_lanes size = fem_lanes_sqrt(impulse.at[1] * impulse.at[1] + impulse.at[2] * impulse.at[2]),
              bound = row->friction * normal;
    impulse = sim_lanes_scale(
        impulse, fem_lanes_select(FEM_COMPARE(size, >, bound), bound / size, fem_lanes_all(1)));
    impulse.at[0] = normal;
    return impulse;
}

FEM_INLINE void apply(twists w[2], const sim_row_batch *batch, const sim_row_lanes *row)
{
    static const int ENTRY[3][3] = {{0, 1, 3}, {1, 2, 4}, {3, 4, 5}};
    sim_lanes_vec3 impulse = sim_lanes_scale(row->axes[0], row->change.at[0]);
    impulse = sim_lanes_add_scaled(impulse, row->change.at[1], row->axes[1]);
    impulse = sim_lanes_add_scaled(impulse, row->change.at[2], row->axes[2]);
    FEM_UNROLL
    for (int s = 0; s < 2; s++) {
        sim_lanes_vec3 moment = sim_lanes_cross(row->arms[s], impulse);
        FEM_UNROLL
        for (int i = 0; i < 3; i++) {
            w[s].linear.at[i] =
                fem_mad(batch->inverse_masses[s].at[i], impulse.at[i], w[s].linear.at[i]);
            FEM_UNROLL
            for (int j = 0; j < 3; j++)
                w[s].angular.at[i] = fem_mad(batch->inverse_inertias[s][ENTRY[i][j]], moment.at[j],
                                             w[s].angular.at[i]);
        }
        impulse = sim_lanes_scale(impulse, fem_lanes_all(-1));
    }
}

float FEM_VARIANT(sim_row_batches_sweep)(const sim_row_batches *batches, sim_response *responses,
                                         float share, float *largest)
{
    fem_lanes energy = {0}, worst = fem_lanes_all(*largest);
    for (const sim_row_batch *batch = batches->items; batch < batches->items + batches->count;
         batch++) {
        twists w[2] = {gather(responses, batch->bodies[0]), gather(responses, batch->bodies[1])};
        for (sim_row_lanes *row = batch->lanes; row < batch->lanes + batch->depth; row++) {
            if (share >= 0) {
                sim_lanes_vec3 further = sim_lanes_scale(row->direction, fem_lanes_all(share));
                row->impulse = sim_lanes_add(row->impulse, further);
                row->direction = sim_lanes_add(further, row->change);
            }
            sim_lanes_vec3 impulse = project(row, w);
            row->change = sim_lanes_sub(impulse, row->impulse);
            row->impulse = impulse;
            apply(w, batch, row);
            fem_lanes square = sim_lanes_dot(row->change, row->change) * row->normal_column.at[0];
            energy += square;
            worst = fem_lanes_max(square * row->normal_column.at[0], worst);
        }
        scatter(responses, batch->bodies[0], &w[0]);
        scatter(responses, batch->bodies[1], &w[1]);
    }
    for (int lane = 0; lane < FEM_LANES; lane++)
        *largest = FEM_MAX(*largest, worst[lane]);
    return fem_lanes_sum(energy);
}
