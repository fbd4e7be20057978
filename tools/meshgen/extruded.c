/* Shapes extruded along z. */
#include "shape.h"

static const double WING_SPAN = 2, ARCH_DEPTH = 0.4; /* in chords, and in radii */

/* A NACA four-digit section with a closed trailing edge (Abbott and von Doenhoff, Theory of Wing
 * Sections, 1959). `side` is 1 above and -1 below. */
static outline_point airfoil_point(size_t digits, double x, double side)
{
    size_t first = digits / 1000, second = digits / 100 % 10;
    double camber = second ? (double)first / 100 : 0, crest = (double)second / 10;
    double half = 0.05 * (double)(digits % 100) *
                  (0.2969 * sqrt(x) + x * (-0.126 + x * (-0.3516 + x * (0.2843 - 0.1036 * x))));
    double run = x < crest ? crest : 1 - crest, from_crest = (x - crest) / run;
    double slope = atan(-2 * camber * from_crest / run);
    return (outline_point){x - side * half * sin(slope),
                           camber * (1 - from_crest * from_crest) + side * half * cos(slope),
                           false};
}

void make_airfoil(faces *out, const dimensions *d)
{
    outline section = {0};
    size_t steps = (d->res + 1) / 2;
    FEM_PUSH(section, (outline_point){1, 0, true});
    for (size_t i = 1; i < 2 * steps; i++) {
        double x = (1 + cos(FEM_PI * (double)i / (double)steps)) / 2;
        FEM_PUSH(section, airfoil_point(d->naca, x, i < steps ? 1 : -1));
    }
    add_extruded(out, &section, 0, WING_SPAN, (d->res + 3) / 4);
    free(section.items);
}

void make_arch(faces *out, const dimensions *d)
{
    outline section = {0};
    for (int inner = 0; inner < 2; inner++)
        for (size_t i = 0; i <= d->res; i++) {
            double angle = FEM_PI * (double)(inner ? d->res - i : i) / (double)d->res;
            double radius = d->radius - inner * d->thickness;
            bool foot = i == 0 || i == d->res;
            FEM_PUSH(section, (outline_point){2 * i == d->res ? 0 : radius * cos(angle),
                                              foot ? 0 : radius * sin(angle), foot});
        }
    double depth = ARCH_DEPTH * d->radius;
    add_extruded(out, &section, -depth / 2, depth / 2, (d->res + 11) / 12);
    free(section.items);
}

/* Two arcs of 240 degrees, which meet at the origin. */
void make_ess(faces *out, const dimensions *d)
{
    outline curve = {0};
    for (size_t i = 0; i <= d->res; i++) {
        double along = 2 * (double)i / (double)d->res - 1, angle = 4 * FEM_PI / 3 * fabs(along);
        double radius = copysign(d->radius / 2, along);
        FEM_PUSH(curve,
                 (outline_point){-radius * sin(angle), radius * (1 - cos(angle)), i % d->res == 0});
    }
    add_ribbon(out, &curve, -d->radius / 2, d->radius / 2, (d->res + 3) / 4);
    free(curve.items);
}

void make_roof(faces *out, const dimensions *d)
{
    const double eaves = 40 * FEM_PI / 180;
    outline curve = {0};
    for (size_t i = 0; i <= d->res; i++) {
        double angle = eaves * (((double)d->res - 2 * (double)i) / (double)d->res);
        FEM_PUSH(curve, (outline_point){d->radius * sin(angle),
                                        d->radius * (cos(angle) - cos(eaves)), i % d->res == 0});
    }
    add_ribbon(out, &curve, -d->radius, d->radius, d->res);
    free(curve.items);
}
