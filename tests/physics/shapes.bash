# Machine parts as OBJ files.

# prism DEPTH < OUTLINE: a polygon in the xy plane, counter-clockwise, drawn out along z.
prism() {
    awk -v d="$1" '{ x[NR] = $1; y[NR] = $2 }
        END {
            for (s = -1; s <= 1; s += 2) for (i = 1; i <= NR; i++) printf "v %.9f %.9f %.9f\n", x[i], y[i], s * d / 2
            for (i = 1; i <= NR; i++) { j = i % NR + 1; print "f", i, j, NR + j, NR + i; top = top " " NR + i; under = " " i under }
            print "f" top; print "f" under
        }'
}

# lathe < OUTLINE: a closed outline of x and radius, turned about the x axis in 64 steps.
lathe() {
    awk '{ x[NR] = $1; r[NR] = $2 }
        END {
            for (i = 1; i <= NR; i++) for (k = 0; k < 64; k++)
                printf "v %.9f %.9f %.9f\n", x[i], r[i] * cos(k * atan2(1, 1) / 8), r[i] * sin(k * atan2(1, 1) / 8)
            for (i = 0; i < NR; i++) for (k = 0; k < 64; k++) {
                j = (i + 1) % NR; l = (k + 1) % 64
                if (r[i + 1] + r[j + 1] > 0) print "f", 64 * i + k + 1, 64 * j + k + 1, 64 * j + l + 1, 64 * i + l + 1
            }
        }'
}

# arc X Y RADIUS FROM TO STEPS: points on a circle, with the angles in degrees.
arc() {
    awk -v x="$1" -v y="$2" -v r="$3" -v a="$4" -v b="$5" -v n="$6" 'BEGIN {
        for (i = 0; i <= n; i++) { q = (a + (b - a) * i / n) * atan2(1, 1) / 45; printf "%.9f %.9f\n", x + r * cos(q), y + r * sin(q) } }'
}

# coil RADIUS WIRE PITCH TURNS: a helix round the y axis of wire with that radius. Both ends are in
# the plane z = 0.
coil() {
    awk -v big="$1" -v r="$2" -v pitch="$3" -v turns="$4" 'BEGIN {
        pi = 4 * atan2(1, 1); n = 48 * turns
        for (i = 0; i <= n; i++) for (k = 0; k < 24; k++) {
            d = big + r * cos(k * pi / 12)
            printf "v %.9f %.9f %.9f\n", d * cos(i * pi / 24), pitch * i / 48 + r * sin(k * pi / 12), d * sin(i * pi / 24)
        }
        for (i = 0; i < n; i++) for (k = 0; k < 24; k++)
            print "f", 24 * i + k + 1, 24 * i + (k + 1) % 24 + 1, 24 * i + (k + 1) % 24 + 25, 24 * i + k + 25
        for (k = 1; k <= 24; k++) { first = " " k first; last = last " " 24 * n + k }
        print "f" first; print "f" last }'
}

# holed X Y Z RADIUS: a plate of those half sides, with a hole along z.
holed() {
    awk -v a="$1" -v b="$2" -v c="$3" -v r="$4" 'function abs(v) { return v < 0 ? -v : v }
        BEGIN {
            for (ring = 0; ring < 4; ring++) for (i = 0; i < 96; i++) {
                u = cos(i * atan2(1, 1) / 12); v = sin(i * atan2(1, 1) / 12); m = abs(u) > abs(v) ? abs(u) : abs(v)
                outer = ring == 1 || ring == 2
                printf "v %.9f %.9f %.9f\n", outer ? a * u / m : r * u, outer ? b * v / m : r * v, ring < 2 ? -c : c
            }
            for (ring = 0; ring < 4; ring++) for (i = 0; i < 96; i++)
                print "f", 96 * ring + i + 1, 96 * ring + (i + 1) % 96 + 1, (ring + 1) % 4 * 96 + (i + 1) % 96 + 1, (ring + 1) % 4 * 96 + i + 1
        }'
}

# turned ABOUT_X ABOUT_Z: turns the vertices on standard input by these degrees, in that order.
turned() {
    awk -v a="$1" -v b="$2" 'BEGIN { a *= atan2(1, 1) / 45; b *= atan2(1, 1) / 45 }
        $1 != "v" { print; next }
        { y = cos(a) * $3 - sin(a) * $4; z = sin(a) * $3 + cos(a) * $4
          printf "v %.9f %.9f %.9f\n", cos(b) * $2 - sin(b) * y, sin(b) * $2 + cos(b) * y, z }'
}
