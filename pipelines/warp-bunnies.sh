#!/bin/sh
# usage: warp-bunnies.sh > sheet.fem, or warp-bunnies.sh PICTURE.png
# A bunny under each of femwarp's deformers, with its lattice or wire. By rows, from the back:
# as it is, twist, bend; taper, Bernstein and local B-spline lattices; cylinder, drags, wires.
set -eu

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
meshgen bunny --triangles 30000 | femwarp >"$scratch/bunny.fem"

# lattice PLAN EDIT: a new lattice, whose points x, y, z at i, j, k the awk statements move.
lattice() {
    femwarp --new-lattice "$1" "$scratch/bunny.fem" | LC_ALL=C awk -v CONVFMT=%.12g '
        NF == 7 && $4 == "#" { x = $1; y = $2; z = $3; i = $5; j = $6; k = $7
            '"$2"'
            $0 = x " " y " " z }
        { print }'
}

# at COLUMN ROW [OPTION...]
at() {
    place=$(LC_ALL=C awk -v c="$1" -v r="$2" 'BEGIN { print 0.56 * c ",0," 0.85 * r }')
    shift 2
    femwarp "$@" "$scratch/bunny.fem" | femplace --rotate 0,1,0,-22 --translate "$place"
}

lattice box,3,4,2 'if (j == 1) x -= 0.1; if (j == 2) x += 0.12; if (j == 3) x -= 0.03' \
    >"$scratch/lean.txt"
lattice box,4,4,4@box:0.02,0.1,-0.09,0.2,0.24,0.09 \
    'if (i * j * k > 0 && i < 3 && j < 3 && k < 3) { x += (x - 0.1) * 1.4; y += (y - 0.17) * 1.4; z *= 2.6 }' |
    sed 's/^basis bernstein/basis bspline/' >"$scratch/head.txt"
lattice cylinder,2,8,3 's = k == 0 ? 0.45 : k == 1 ? 0.7 : 1.25; x *= s; z *= s' \
    >"$scratch/waist.txt"
cat >"$scratch/wires.txt" <<END
wire # swells the body
radius 0.13
scale 1.7
rest
-0.08 0.08 0
-0.03 0.09 0
wire # draws the ears up and forward
radius 0.14
rest
0.05 0.31 -0.08
0.05 0.31 0.08
moved
0.13 0.35 -0.08
0.13 0.35 0.08
END

scene() {
    at 0 0
    at 1 0 --twist y,-380
    at 2 0 --bend y,x,-330,0.05,1
    at 0 1 --taper y,-2.6
    at 1 1 --lattice "$scratch/lean.txt" --show
    at 2 1 --lattice "$scratch/head.txt" --show
    at 0 2 --lattice "$scratch/waist.txt" --show
    at 1 2 --drag 0.15,0.15,0,0.22,0.14,0 --drag 0.06,0.17,0,0.06,0.17,0 --drag 0.07,0,0,0.07,0,0 \
        --drag -0.15,0.07,0,-0.18,0.13,0
    at 2 2 --wire "$scratch/wires.txt" --show
}

if [ $# = 0 ]; then
    scene
else
    scene | femview --camera 0,30 --zoom 1.2 --target 0.53,0.08,1 --size 1120x800 --render "$1"
fi
