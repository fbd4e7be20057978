#!/bin/sh
# usage: break-window.sh > take.fem
# A stone goes through a window of 4 mm glass that is held at its rim. It leaves a hole, and cracks
# that run out to the frame.
set -eu

{
    meshgen sheet --size 1,1,1.2 --res 40 | mesh2shell --thickness 0.004 --name pane |
        femassemble --material glass | crackmark --radial 0.1,0,-0.1 --spokes 14 --rings 5 |
        skinbind | femplace --colour 0.55,0.75,0.85 --rotate 1,0,0,90 --translate 0,0.7,0 --pin rim
    mesh2rigid --sphere 0.035 --mass 0.4 --name stone |
        femplace --translate 0.1,0.8,1 --velocity 0,0.6,-8
} | femstep --floor 0 --frames 90
