#!/bin/sh
# usage: shoot-hollow-bunny.sh > take.fem
# An iron ball is shot through a hollow china bunny. Its head cannot break.
# Watch it with femview --speed 0.1.
set -eu

{
    meshgen bunny --triangles 8000 | mesh2shell --thickness 0.004 --extrude vertex |
        femassemble --material glass | crackmark --anywhere --unbreakable box:0.03,0.125,-1,1,1,1
    mesh2rigid --sphere 0.02 --density 7800 --name ball |
        femplace --translate -0.2,0.1,0.3 --velocity 5,0.2,-10
} | femstep --floor 0 --fps 240 --frames 200 | skinbind --inner-colour 0.93,0.9,0.84
