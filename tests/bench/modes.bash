# Ten modes of a clamped block of 100,000 unknowns, on one thread; and CalculiX's, if it is there.
meshgen box --size 1,0.2,0.18 | mesh2tet --res 50 | femassemble --order 2 --model linear --young 2e11 |
    femplace --pin box:-1,-1,-1,-0.49999,1,1 >block.fem
timing "ten modes" femmodes --count 10 --threads 1 block.fem
if command -v ccx >/dev/null; then
    femexport --format inp block.fem 2>notes |
        sed 's/^\*STATIC/*FREQUENCY\n10/; /^\*DLOAD/,/^\*END STEP/c*END STEP' >job.inp
    timing "ten modes by CalculiX" env OMP_NUM_THREADS=1 ccx job
fi
