#!/bin/sh
# Two rubber pots are dropped. The rim of the left one runs on upright rails, so it stays round and
# the pot lands true; the right one is free.
#   pipelines/drop-pots.sh > take.fem && femview --show pins take.fem
set -eu

# pot OPTION...: placed as the options say.
pot() {
    meshgen vase --res 40 --quads | mesh2shell --thickness 0.0025 |
        femassemble --material rubber | skinbind | femplace --rotate 0,0,1,-15 "$@"
}

{
    pot --translate -0.25,0.6,0 --pin xz@box:-1,0.299,-1,1,1,1 --name guided
    pot --translate 0.15,0.6,0 --name free
} | femstep --floor 0 --frames 120
