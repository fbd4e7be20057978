#!/bin/sh
# usage: balls-hit.sh > take.fem
# A jelly dome has a line of crack points along its top. Balls hit it one after another, until one
# displaces a point past the threshold, and the whole crack opens at once.
set -eu

# ball START RADIUS POSITION VELOCITY
ball() {
    mesh2rigid --sphere "$2" --density 4000 | femplace --start "$1" --translate "$3" --velocity "$4"
}

points=0,0.11,-0.225,0.01,0.2,-0.15,-0.01,0.25,0,0.01,0.2,0.15,0,0.11,0.225
{
    meshgen sphere --radius 0.25 | mesh2tet --res 16 --name jelly |
        femassemble --material jelly --young 2.2e4 |
        crackmark --line "$points" --toward 0,-1,0 --depth 0.34 --threshold 0.09 |
        skinbind --inner-colour 1,0.86,0.55 |
        femplace --translate 0,0.25,0 --pin box:-1,-1,-1,1,-0.17,1
    ball 0.2 0.035 -0.9,0.55,0.05 3.5,0,0
    ball 0.7 0.04 0.9,0.6,-0.05 -3.5,0,0
    ball 1.3 0.06 0,1,0 0,-4,0
    ball 2 0.08 0,1,0 0,-2,0
} | femstep --floor 0 --frames 240
