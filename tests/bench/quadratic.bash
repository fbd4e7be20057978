# The default bunny is dropped on a floor: with quadratic tets, and with 10,000 linear ones.
meshgen bunny >bunny.obj
mesh2tet bunny.obj >quadratic.fem
mesh2tet --tets 10000 bunny.obj >linear.fem
for kind in quadratic linear; do
    for material in jelly rubber steel; do
        femassemble --material $material $kind.fem 2>notes | femplace --translate 0,0.3,0 >scene.fem
        stepping "dropped bunny, $kind, $material" scene.fem --floor 0 --frames 120
    done
done
