/* Shapes that are round about the y axis. */
#include "shape.h"

static void revolve(faces *out, outline *profile, const dimensions *d)
{
    add_revolved(out, profile, d->res);
    free(profile->items);
}

static void add_point(outline *profile, double x, double y, bool sharp)
{
    FEM_PUSH(*profile, (outline_point){x, y, sharp});
}

void make_sphere(faces *out, const dimensions *d)
{
    outline profile = {0};
    size_t steps = 2 * ((d->res + 3) / 4); /* even, for a ring on the equator */
    for (size_t i = 0; i <= steps; i++) {
        double latitude = FEM_PI * ((double)i / (double)steps - 0.5);
        add_point(&profile, i % steps ? d->radius * cos(latitude) : 0, d->radius * sin(latitude),
                  false);
    }
    revolve(out, &profile, d);
}

static void add_barrel(outline *profile, const dimensions *d)
{
    size_t steps = (d->res + 3) / 4;
    for (size_t i = 0; i <= steps; i++)
        add_point(profile, d->radius, d->height * ((double)i / (double)steps - 0.5),
                  i % steps == 0);
}

void make_tube(faces *out, const dimensions *d)
{
    outline profile = {0};
    add_barrel(&profile, d);
    revolve(out, &profile, d);
}

void make_cylinder(faces *out, const dimensions *d)
{
    outline profile = {0};
    add_point(&profile, 0, -d->height / 2, true);
    add_barrel(&profile, d);
    add_point(&profile, 0, d->height / 2, true);
    revolve(out, &profile, d);
}

/* A vessel's outside, from its foot at t = 0 to its rim at t = 1. */
typedef fem_vec3 wall_curve(double t, const dimensions *d);

static fem_vec3 inward(wall_curve *wall, double t, const dimensions *d)
{
    fem_vec3 along = fem_sub(wall(t + 1e-4, d), wall(t - 1e-4, d));
    return fem_unit(fem_vec(-along.y, along.x, 0));
}

/* A flat foot, the outside, a rounded lip, the inside, and a flat floor. */
static void add_vessel(faces *out, wall_curve *wall, const dimensions *d)
{
    outline profile = {0};
    size_t steps = d->res / 2 + 2, lip_steps = 2 * (d->res / 24 + 1);
    add_point(&profile, 0, 0, true);
    for (size_t i = 0; i <= steps; i++) {
        fem_vec3 p = wall((double)i / (double)steps, d);
        add_point(&profile, p.x, p.y, i == 0);
    }
    fem_vec3 across = fem_scale(inward(wall, 1, d), d->thickness / 2);
    fem_vec3 lip = fem_add(wall(1, d), across), up = fem_vec(across.y, -across.x, 0);
    for (size_t i = 1; i < lip_steps; i++) {
        double angle = FEM_PI * (double)i / (double)lip_steps;
        fem_vec3 p = fem_add_scaled(fem_add_scaled(lip, -cos(angle), across), sin(angle), up);
        add_point(&profile, p.x, p.y, false);
    }
    for (size_t i = steps + 1; i-- > 0;) {
        double t = (double)i / (double)steps;
        fem_vec3 p = fem_add_scaled(wall(t, d), d->thickness, inward(wall, t, d));
        outline_point last = profile.items[profile.count - 1];
        if (p.y > d->thickness && i > 0) {
            if (p.y < last.y || i == steps) /* a tight bend would fold the inside over */
                add_point(&profile, p.x, p.y, false);
            continue;
        }
        double share = fem_min(1, (last.y - d->thickness) / (last.y - p.y));
        add_point(&profile, last.x + share * (p.x - last.x), d->thickness, true);
        break;
    }
    add_point(&profile, 0, d->thickness, true);
    revolve(out, &profile, d);
}

/* A full belly, a narrow neck and a flared mouth. */
static fem_vec3 pot_wall(double t, const dimensions *d)
{
    double belly = (t - 0.42) / 0.3, neck = (t - 0.84) / 0.2, mouth = (t - 1.1) / 0.16;
    double r =
        0.42 + 0.582 * exp(-belly * belly) - 0.1 * exp(-neck * neck) + 0.22 * exp(-mouth * mouth);
    return fem_vec(d->radius * r, t * (d->height - 0.3 * d->thickness), 0);
}

/* Part of a sphere, cut off flat below. */
static fem_vec3 bowl_wall(double t, const dimensions *d)
{
    const double foot = 0.45; /* [rad] from the pole */
    double angle = foot + t * (FEM_PI / 2 - foot), depth = d->height - d->thickness / 2;
    return fem_vec(d->radius * sin(angle), depth * (1 - cos(angle) / cos(foot)), 0);
}

void make_pot(faces *out, const dimensions *d)
{
    add_vessel(out, pot_wall, d);
}

/* The outside of a pot alone, in rows about as far apart as its columns. */
void make_vase(faces *out, const dimensions *d)
{
    outline profile = {0};
    size_t rings = d->res / 20 + 1, steps = 9 * d->res / 16 + 2;
    for (size_t i = 0; i < rings; i++)
        add_point(&profile, pot_wall(0, d).x * (double)i / (double)rings, 0, i == 0);
    for (size_t i = 0; i <= steps; i++) {
        fem_vec3 p = pot_wall((double)i / (double)steps, d);
        add_point(&profile, p.x, p.y, i == 0 || i == steps);
    }
    revolve(out, &profile, d);
}

void make_bowl(faces *out, const dimensions *d)
{
    add_vessel(out, bowl_wall, d);
}
