#!/bin/sh
# usage: hop-bunny.sh > take.fem
# A bunny hops along in a cape. Its body follows the clip, and its ears only ride on soft springs.
set -eu

{
    meshgen bunny --rigged | mesh2tet --tets 600 --name bunny |
        femassemble --material jelly --young 3e4 |
        femplace --follow hop --follow hop@box:-1,0.195,-1,1,1,1 --loose 1.5 --move 1.5,0,0,0,3.3
    meshgen sheet --size 0.2,0,0.18 --res 14 | mesh2shell --thickness 0.006 --name cape |
        femassemble --material cotton --bending 2e-5 |
        femplace --rotate 0,0,1,-12 --translate -0.084,0.151,0 --colour c81e28 \
            --glue bunny@box:0.099,-1,-0.04,1,1,0.04
} | femstep --floor 0 --wind -1.5,0,0 --frames 198
