#!/bin/sh
# A hollow silicone finger is inflated, curls up, and lifts a weight. Fibres keep its walls from
# ballooning and its top from stretching, so the air can only bend it. With much more pressure
# it would balloon all the same.
#   pipelines/soft-finger.sh > take.fem && femview take.fem
#   femprobe --body weight --columns time,y take.fem | femplot
set -eu

# part X Y SHAPE...: a shape about the point X,Y,0.
part() {
    echo "part $1 $2"
    shift 2
    meshgen "$@"
}

# Joins parts into one OBJ file.
joined() {
    LC_ALL=C awk '$1 == "part" { first = count; dx = $2; dy = $3 }
        $1 == "v" { print "v", $2 + dx, $3 + dy, $4; count++ }
        $1 == "f" { print "f", first + $2, first + $3, first + $4 }'
}

# The inner box is a cavity.
finger() {
    { part 0.08 0 box --size 0.16,0.024,0.024 && part 0.08 0 box --size 0.148,0.014,0.014; } | joined |
        mesh2tet --res 20 --name finger |
        femassemble --order 2 --model mooney-rivlin --constants 7e4,2e4 --poisson 0.45 --density 1100 \
            --damping 0.5 --fibres 0,1,0,8e6 --fibres 0,0,1,8e6@box:-1,-1,-1,1,-0.004,1 \
            --fibres 1,0,0,8e6@box:-1,0.004,-1,1,1,1 |
        skinbind | femplace --colour 2a9d8f --friction 0.3 --translate 0,0.056,0 \
        --pin box:-1,-1,-1,0.008,1,1 --pressure 1.45e5,0.3,2@cavity
}

weight() {
    { part 0 0.01 cylinder --radius 0.038 --height 0.02 --res 24 &&
        part 0 0.016 arch --size 0.072,0.08,0.006 --res 12; } | joined |
        mesh2rigid --name weight --mass 0.05 |
        femplace --colour e76f51 --friction 0.8 --rotate 0,1,0,90 --translate 0.125,0,0
}

{
    finger
    weight
    mesh2rigid --box 0.03,0.1,0.04 --fixed --name post | femplace --translate -0.016,0.05,0
} | femstep --floor 0 --frames 180
