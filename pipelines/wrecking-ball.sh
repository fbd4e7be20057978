#!/bin/sh
# usage: wrecking-ball.sh > take.fem
# A ball of a tonne swings on a rope through a brick wall, which parts at its mortar.
set -eu

{
    meshgen box --size 3.2,2,0.2 | mesh2tet --tets 4000 --name wall | femassemble --material concrete |
        crackmark --bricks 0.4,0.2,0.2 --strength 4e5 | skinbind --inner-colour 0.8,0.77,0.7 |
        femplace --on-floor --pin bottom --colour a8482c --friction 0.8
    mesh2rigid --sphere 0.35 --mass 1000 --name ball |
        femplace --translate 0,2.6,-3.2 --colour 303438 --rope 0,2.79,-2.91,0,4.7,0
    mesh2rigid --box 1.2,0.15,0.15 --fixed --name jib | femplace --translate 0,4.7,0 --colour e8b020
} | femstep --floor 0 --frames 210
