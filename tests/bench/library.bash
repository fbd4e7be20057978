# A swinging beam of 5,000 tets on one thread: by femstep, and through fempipe_sim.h.
cc -O2 -I"$ROOT/tools/femstep/library" "$HERE/library/measure.c" \
    "${FEM_BIN:-$ROOT/build/bin}/../lib/libfempipe-sim.a" -lxxhash -lm -pthread -o measure
meshgen box --size 1,0.125,0.125 | mesh2tet --res 40 | femassemble --material rubber --order 1 2>/dev/null |
    femplace --pin box:-1,-1,-1,-0.499,1,1 >beam.fem
stepping 'beam, by femstep' beam.fem --frames 600 --threads 1 --no-sleep
for call in step add; do
    read -r mean worst < <(for ((run = 0; run < RUNS; run++)); do ./measure $call beam.fem; done | sort -n)
    row "beam, fempipe_world_$call" "$(feminfo beam.fem | awk '$1 == "tets" { print $2 }')" "$mean" "$worst" - - -
done
