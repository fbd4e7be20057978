#!/bin/sh
# Five balls are thrown at a block of jelly that is stuck to the floor, one after another.
#   pipelines/balls-block.sh > take.fem && femview take.fem
set -eu

# ball SECONDS x,y,z vx,vy,vz
ball() {
    mesh2rigid --sphere 0.05 --density 2000 --name "ball-$1" |
        femplace --start "$1" --translate "$2" --velocity "$3"
}

{
    meshgen box --size 0.3,0.4,0.3 --res 24 | mesh2tet --res 12 --name block |
        femassemble --material jelly --young 3e4 | skinbind |
        femplace --translate 0,0.2,0 --pin box:-1,-1,-1,1,-0.19,1
    ball 0 -0.9,0.4,0.03 5,0.4,0
    ball 0.5 0.9,0.3,-0.05 -5,0.6,0
    ball 1 0.04,0.4,0.9 0,0.4,-5
    ball 1.5 -0.7,0.25,-0.6 3.7,0.7,3.3
    ball 2 0.02,0.9,0.03 0,-3,0
} | femstep --floor 0 --frames 200
