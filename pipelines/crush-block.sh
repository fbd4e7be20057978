#!/bin/sh
# usage: crush-block.sh > take.fem
# A press crushes a concrete block, and then the fragments, which flow out from under it.
set -eu

{
    meshgen box --size 0.2,0.3,0.2 | mesh2tet --res 12 --name block |
        femassemble --material concrete | crackmark --voronoi 30 |
        skinbind --inner-colour 0.8,0.78,0.74 | femplace --on-floor
    mesh2rigid --box 0.26,0.08,0.26 --fixed --name press |
        femplace --translate 0,0.36,0 --move 0,-0.18,0,0,1.3
} | femstep --floor 0 --frames 100
