# Counts the edges of an OBJ file that pass through a triangle with which they share no vertex.
# Triangles are sorted into cubes of side `cell`, and each cube is searched by brute force.
# With `between` set, only those of two different objects count.
function turn(a, b, c, d,    ux, uy, uz, vx, vy, vz) {
    ux = x[b] - x[a]; uy = y[b] - y[a]; uz = z[b] - z[a]
    vx = x[c] - x[a]; vy = y[c] - y[a]; vz = z[c] - z[a]
    return (uy * vz - uz * vy) * (x[d] - x[a]) + (uz * vx - ux * vz) * (y[d] - y[a]) + \
        (ux * vy - uy * vx) * (z[d] - z[a])
}
function pierces(p, q, t,    a, b, c, side) {
    a = first[t]; b = second[t]; c = third[t]
    if (p == a || p == b || p == c || q == a || q == b || q == c) return 0
    if (turn(a, b, c, p) * turn(a, b, c, q) >= 0) return 0
    side = turn(p, q, a, b)
    return side * turn(p, q, b, c) > 0 && side * turn(p, q, c, a) > 0
}
function edges_pierce(s, t) {
    return pierces(first[s], second[s], t) || pierces(second[s], third[s], t) || \
        pierces(third[s], first[s], t)
}
function span(at, axis, t,    a, b, c) {
    a = at[first[t]]; b = at[second[t]]; c = at[third[t]]
    low[axis] = int((a < b ? (a < c ? a : c) : (b < c ? b : c)) / cell + 1e5)
    high[axis] = int((a > b ? (a > c ? a : c) : (b > c ? b : c)) / cell + 1e5)
}
function add(t,    i, j, k, n, count, others, met) {
    span(x, 0, t); span(y, 1, t); span(z, 2, t)
    for (i = low[0]; i <= high[0]; i++) for (j = low[1]; j <= high[1]; j++)
        for (k = low[2]; k <= high[2]; k++) {
            count = split(cubes[i, j, k], others, " ")
            for (n = 1; n <= count; n++)
                if (!met[others[n]]++ && !(between && owner[others[n]] == objects))
                    crossings += edges_pierce(t, others[n] + 0) || edges_pierce(others[n] + 0, t)
            cubes[i, j, k] = cubes[i, j, k] " " t
        }
}
$1 == "o" { objects++ }
$1 == "v" { x[++vertices] = $2 + 0; y[vertices] = $3 + 0; z[vertices] = $4 + 0 }
$1 == "f" {
    for (corner = 4; corner <= NF; corner++) {
        first[++triangles] = $2 + 0; second[triangles] = $(corner - 1) + 0; third[triangles] = $corner + 0
        owner[triangles] = objects
        add(triangles)
    }
}
END { print triangles ? crossings + 0 : "no triangles" }
