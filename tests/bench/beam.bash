# A rubber cantilever of 1 x 0.2 x 0.2 m, N cubes thick, is released under gravity.
beam() {
    meshgen box --size 1,0.2,0.2 | mesh2tet --res $((5 * $1)) |
        femassemble --young 5e6 --poisson 0.3 --density 1000 --damping 0 |
        femplace --pin box:-1,-1,-1,-0.4999,1,1 >"beam$1.fem"
}

two_at_once() {
    femstep --frames 60 beam16.fem &
    femstep --frames 60 beam16.fem
    wait $!
}

two_in_turn() {
    femstep --frames 60 beam16.fem && femstep --frames 60 beam16.fem
}

for n in 6 10 16 24 34; do
    beam $n
    stepping "beam $n" beam$n.fem --frames 60
done
stepping "beam 10, within 1%" beam10.fem --frames 60 --substeps 3
stepping "beam 16, one thread" beam16.fem --frames 60 --threads 1
timing "beam 16, twice in turn" two_in_turn
timing "beam 16, twice at once" two_at_once
