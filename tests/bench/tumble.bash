# A bunny of 100,000 tets tumbles freely.
meshgen bunny >bunny.obj
for method in voxel tetgen; do
    mesh2tet --method $method --tets 100000 bunny.obj >body.fem 2>notes
    for material in jelly steel; do
        femassemble --material $material body.fem | femplace --spin 2,5,3 >scene.fem
        stepping "tumbling bunny, $method, $material" scene.fem --frames 60
    done
done
