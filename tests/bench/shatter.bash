# Concrete bunnies break into about 50 pieces. A run lasts a second, after which little still moves.
# bunny TETS CELLS
bunny() {
    meshgen bunny | mesh2tet --tets "$1" | femassemble --material concrete | crackmark --voronoi "$2"
}

# shattering NAME SCENE
shattering() {
    local pieces
    pieces=$(femstep --floor 0 --frames 60 "$2" | femprobe --body bunny --columns pieces | tail -n 1)
    stepping "$1 into $pieces pieces" "$2" --floor 0 --frames 60
}

bunny 25000 50 2>notes | femplace --rotate 1,0,-1,12 --translate 0,0.7,0 --velocity 0,-9,0 >drop.fem
shattering "bunny dropped" drop.fem
aftermath drop.fem

{
    bunny 50000 58 2>notes
    for i in 0 1 2; do
        mesh2rigid --sphere 0.035 --density 7800 |
            femplace --translate "$((7 * i - 8))e-2,0.09,-2" --velocity 0,0.5,22 --start "$((5 * i))e-2"
    done
} >shot.fem
shattering "bunny shot" shot.fem
