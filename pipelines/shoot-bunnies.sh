#!/bin/sh
# Iron balls are shot at three concrete bunnies, one after another. Their heads cannot break.
#   pipelines/shoot-bunnies.sh > take.fem && femview --speed 0.1 take.fem
# pictures/shatter.png is femview's --frame 10 --size 1200x560 --quality 32 --camera 11,13
# --target 0.15,0.14,0 --fit frame --zoom 1.1.
set -eu

# target X SECONDS
target() {
    meshgen bunny | mesh2tet --tets 25000 | femassemble --material concrete |
        crackmark --voronoi 90 --impact -0.05,0.09,0 --spread 0.1 \
            --unbreakable sphere:0.11,0.23,0,0.1 |
        skinbind --inner-colour 0.8,0.78,0.74 | femplace --translate "$1,0,0"
    mesh2rigid --sphere 0.03 --density 7800 --name ball |
        femplace --start "$2" --translate "$(LC_ALL=C awk "BEGIN { print $1 - 0.17 }"),0.25,-0.2" \
            --velocity 10.5,-14,18
}

{
    target -0.36 0.08
    target 0 0.058
    target 0.44 0.03
} | femstep --floor 0 --fps 120 --frames 180
