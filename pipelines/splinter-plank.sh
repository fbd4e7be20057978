#!/bin/sh
# usage: splinter-plank.sh > take.fem
# An iron ball drops through a plank on two blocks. The grain makes its pieces long and thin.
set -eu

{
    meshgen box --size 1.2,0.03,0.2 | mesh2tet --tets 4000 --name plank |
        femassemble --material wood |
        crackmark --voronoi 60 --within box:-0.3,-1,-1,0.3,1,1 --grain 1,0,0,8 | skinbind |
        femplace --on-floor --translate 0,0.3,0
    for x in -0.53 0.53; do
        mesh2rigid --box 0.14,0.3,0.34 --fixed --name block |
            femplace --on-floor --translate $x,0,0 --colour 8a8d90
    done
    mesh2rigid --sphere 0.09 --density 7800 --name ball |
        femplace --translate 0,1,0.01 --velocity 0,-7,0 --colour 303438
} | femstep --floor 0 --frames 120
