# What the tests of contact share.

# The scenes are small, and the result is the same on any number of threads.
simulate() {
    femstep --threads 1 "$@"
}

# soft X,Y,Z CELLS [OPTION...]: a solid block about the origin. The options go to femassemble.
soft() {
    meshgen box --size "$1" | mesh2tet --res "$2" | femassemble "${@:3}"
}

# slope DEGREES: the gravity that makes the floor a slope down towards +x.
slope() {
    awk -v angle="$1" 'BEGIN {
        angle *= atan2(0, -1) / 180
        printf "%.9g,%.9g,0", 9.81 * sin(angle), -9.81 * cos(angle)
    }'
}

# at FRAME COLUMN [OPTION...]: one value of the recording on stdin.
at() {
    femprobe --columns "${@:2}" | awk -v row="$(($1 + 2))" 'NR == row'
}
