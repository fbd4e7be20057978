# The inner wall of a thick shell: one that has room, and one that fills the ears and legs.
meshgen bunny --triangles 10000 >bunny.obj
for method in vertex front; do
    for thickness in 0.004 0.02; do
        timing "10k triangles, $thickness m by $method" \
            mesh2shell --thickness "$thickness" --extrude "$method" bunny.obj
    done
done
