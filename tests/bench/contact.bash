# A bunny of 25,000 tets on the floor is hit by five balls in two seconds.
meshgen bunny | mesh2tet --tets 25000 >bunny.fem 2>notes
for i in 0 1 2 3 4; do
    side=$((i % 2 * 2 - 1))
    mesh2rigid --sphere 0.03 | femplace --translate "$((3 * i - 6))e-2,0.14,$((-4 * side))e-1" \
        --velocity "0,0,$((4 * side))" --start "$((2 + 3 * i))e-1"
done >balls.fem
for material in jelly rubber; do
    femassemble --material $material bunny.fem | cat - balls.fem >scene.fem
    stepping "bunny and five balls, $material" scene.fem --floor 0 --frames 120
done

# 500 boxes and balls fall into a bin.
mesh2rigid --box 0.1,0.07,0.08 >shape0.fem
mesh2rigid --sphere 0.05 >shape1.fem
{
    for side in -1 1; do
        mesh2rigid --box 0.1,1.2,1.5 --fixed | femplace --translate "$((7 * side))e-1,0.6,0"
        mesh2rigid --box 1.5,1.2,0.1 --fixed | femplace --translate "0,0.6,$((7 * side))e-1"
    done
    for ((i = 0; i < 500; i++)); do
        layer=$((i / 64))
        femplace shape$((i % 3 / 2)).fem --rotate "1,$((i % 3)),2,$((47 * i))" --translate \
            "$((i % 8 * 150 - 525))e-3,$((layer * 150 + 100))e-3,$((i / 8 % 8 * 150 - 525))e-3"
    done
} >heap.fem
stepping "heap of 500 rigid bodies" heap.fem --floor 0 --frames 240
