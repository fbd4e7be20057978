#!/bin/sh
# usage: run-cape.sh > take.fem
# A figure runs on the spot into the wind. Its cape hangs from a bone, and slides over its skin.
set -eu

{
    meshgen figure --rigged | mesh2rigid --animation run --name runner
    meshgen sheet --size 1,0,0.65 --res 28 | mesh2shell --thickness 0.006 --name cape |
        femassemble --material wool |
        femplace --rotate 0,0,1,58 --translate -0.34,0.99,0 --colour 2050b0 \
            --glue runner@box:0.49,-1,-0.12,1,1,0.12 --bone chest
} | femstep --floor 0 --wind -2.2,0,0 --frames 210
