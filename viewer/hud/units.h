/* Numbers for people to read. */
#ifndef FEMVIEW_HUD_UNITS_H
#define FEMVIEW_HUD_UNITS_H

typedef struct {
    char text[48];
} label;

/* Three digits, with the SI prefix that suits `scale`, such as "1.25 MPa". The unit "%" multiplies
 * by 100. */
label label_quantity(double value, double scale, const char *unit);

/* Seconds, with enough decimals to tell the frames apart. */
label label_time(double seconds, double fps);

#endif
