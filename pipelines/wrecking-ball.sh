#!/bin/sh
# usage: wrecking-ball.sh > take.fem
# A ball of a tonne swings on a rope through a brick wall, which parts at its mortar.
set -eu

# Gives each brick on the wall's faces one of three colours. A material's name may carry its colour.
bricks() {
    LC_ALL=C awk 'BEGIN { split("a8482c 8e3a26 bc5f3a", looks) } /^v / { x[++n] = $2; y[n] = $3 }
        /^f / { course = int((y[$2 + 0] + y[$3 + 0] + y[$4 + 0] + 3) / 0.6 - 0.01)
            brick = int((x[$2 + 0] + x[$3 + 0] + x[$4 + 0] + 6) / 1.2 + course % 2 / 2 - 0.01)
            print "usemtl", "clay-" looks[1 + (brick * (7 + course) + course * 5) % 11 % 3] } 1'
}

{
    meshgen box --size 4,2,0.2 --res 20 | bricks | mesh2tet --res 20 --name wall |
        femassemble --material concrete --order 2 | crackmark --bricks 0.4,0.2,0.2 --strength 1.5e6 |
        skinbind --inner-colour 0.8,0.77,0.7 | femplace --on-floor --pin bottom --friction 0.8
    mesh2rigid --sphere 0.35 --mass 1000 --name ball |
        femplace --translate 0,2.6,-3.2 --colour 303438 --rope 0,2.79,-2.91,0,4.7,0
    mesh2rigid --box 1.2,0.15,0.15 --fixed --name jib | femplace --translate 0,4.7,0 --colour e8b020
} | femstep --floor 0 --frames 210
