#!/bin/sh
# usage: assets.sh
# Writes wall.fem and ball.fem for wall.c, and finger.fem for finger.py.
set -eu

meshgen box --size 2,1.2,0.15 | mesh2tet --res 14 --name wall | femassemble --material concrete |
    crackmark --voronoi 50 --strength 1.5e6 | skinbind | femplace --on-floor --pin bottom -o wall.fem
mesh2rigid --sphere 0.1 --mass 30 --name ball -o ball.fem
meshgen box --size 0.02,0.1,0.02 | mesh2tet --res 5 --name finger |
    femassemble --material rubber --young 3e5 --damping 0.3 --order 2 | skinbind |
    femplace --on-floor --pin bottom -o finger.fem
