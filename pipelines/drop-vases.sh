#!/bin/sh
# usage: drop-vases.sh > take.fem
# Three glass vases fall alike, and break in the styles fine, coarse and large, from left to right.
set -eu

# vase STYLE X
vase() {
    meshgen vase --res 60 | mesh2shell --thickness 0.005 --extrude vertex --name "$1" |
        femassemble --material glass | crackmark --style "$1" |
        femplace --rotate 1,0,-1,50 --translate "$2,0.4,0" --velocity 0,-4,0 --friction 0.7
}

{
    vase fine -0.8
    vase coarse 0
    vase large 0.8
} | femstep --floor 0 --friction 0.7 --frames 90 | skinbind --inner-colour 0.93,0.9,0.84
