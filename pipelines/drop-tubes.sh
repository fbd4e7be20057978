#!/bin/sh
# Three flexible tubes are dropped: lying flat, at an angle, and on end.
#   pipelines/drop-tubes.sh > take.fem && femview take.fem
set -eu

# tube OPTION...: placed as the options say.
tube() {
    meshgen tube --radius 0.2 --height 0.6 --res 40 --quads | mesh2shell --thickness 0.008 |
        femassemble --young 1.5e7 --damping 0.05 | skinbind | femplace "$@"
}

{
    tube --rotate 1,0,0,90 --translate -0.8,0.7,0 --name flat
    tube --rotate 1,0,0,50 --translate 0,0.8,0 --name slanted
    tube --rotate 1,0,0,4 --translate 0.8,0.8,0 --name upright
} | femstep --floor 0 --frames 150
