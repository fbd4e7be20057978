#!/bin/sh
# What each solver spends on one backward Euler step of 1/60 s, to bring the node that moves most
# within 1% of its converged displacement. The bodies are soft (StVK, E = 50 kPa) and pinned below.
#   pipelines/compare-solvers.sh FOLDER
# Prints three tables and keeps them in FOLDER, with operations.png and response.png. It takes some
# minutes; BODIES and LOADS choose fewer of `10 cube 20 29` (bunnies, by --res) and of
# `uniform pull moment`.
#
# table.tsv     A plain name is the method as published, under --iterations; with a + it is
#               accelerated, under --tolerance. `newton-dense` is Newton's count with a dense factor
#               in place of the sparse one, by formula. Times are of one thread. An error above 0.01
#               means that the method stalled short of the answer.
# threads.tsv   Twenty sweeps of the local solver on the last body, on one thread and on all.
# response.tsv  A second of the first body at 10 iterations a step, beside converged Newton: the largest
#               displacement, and roughness (the RMS acceleration over the RMS displacement).
set -eu
export LC_ALL=C
[ $# = 1 ] || { echo 'usage: compare-solvers.sh FOLDER' >&2 && exit 2; }
mkdir -p -- "$1"
cd -- "$1"
bodies=${BODIES:-10 cube 20 29} goal=0.01 most_iterations=2000

calc() {
    awk "BEGIN { print ($1) }"
}

value() {
    awk -v key="$1" '$1 == key { print $2 }'
}

# make_body NAME: 0.3 m high. Sets the height above which it is loaded.
make_body() {
    if [ "$1" = cube ]; then
        foot=-0.149 top=0.1 && meshgen box --size 0.3 | mesh2tet --res 7 >mesh.fem
    else
        foot=0.001 top=0.22 && meshgen bunny | mesh2tet --res "$1" >mesh.fem
    fi
    femassemble --order 1 --model stvk --young 5e4 --poisson 0.3 --damping 0 mesh.fem |
        femplace --pin "box:-1,-1,-1,1,$foot,1" >body.fem
    nodes=$(feminfo body.fem | value nodes)
    force=$(calc "2 * $(feminfo body.fem | value mass)")
}

# load NAME: writes scene.fem, and sets the gravity.
load() {
    gravity=0,0,0
    case $1 in
    uniform) gravity=0,-9.81,0 && cat body.fem ;;
    pull) femplace --force "0,$force,0@box:-1,$top,-1,1,1,1" body.fem ;;
    moment) femplace --force "$force,0,0@box:-1,$top,0.01,1,1,1" \
        --force "-$force,0,0@box:-1,$top,-1,1,1,0.01" body.fem ;;
    *) echo "compare-solvers.sh: the load '$1' is not uniform, pull or moment" >&2 && exit 2 ;;
    esac >scene.fem
}

step() {
    femstep --integrator backward-euler --gravity "$gravity" --frames 1 --threads 1 --stats "$@" \
        scene.fem -o take.fem 2>stats || { cat stats >&2 && exit 4; }
}

# Sets the node nearest to the surface's point that has moved most in take.fem, and its move.
find_node() {
    femexport --format obj --frame 0 take.fem >rest.obj 2>/dev/null
    node=near:$(femexport --format obj --frame last take.fem 2>/dev/null | paste - rest.obj | awk '
        $1 == "v" { d = ($2 - $6) ^ 2 + ($3 - $7) ^ 2 + ($4 - $8) ^ 2 }
        $1 == "v" && d > most { most = d; at = $6 "," $7 "," $8 } END { print at }')
    exact=$(femprobe --region "$node" --columns ux,uy,uz take.fem | tail -n 1)
}

# try OPTION...: sets the error.
try() {
    step "$@"
    error=$(femprobe --region "$node" --columns ux,uy,uz take.fem | tail -n 1 | awk -v exact="$exact" '
        { split(exact, e); for (i = 1; i <= 3; i++) { off += ($i - e[i]) ^ 2; size += e[i] ^ 2 } }
        END { print sqrt(off / size) }')
}

row() {
    printf '%s\t%s\t%s\t%s\t%s\t%.2g\t%.3g\t%s\n' "$1" "$body" "$nodes" "$case" \
        "$(femprobe --columns iterations take.fem | tail -n 1)" "$error" "$2" "$3" >>table.tsv
}

report() {
    row "$1" "$(value operations_per_frame <stats)" "$(value ms_per_frame <stats)"
}

# Each count is a guess from how fast the error has been falling, and at most doubles.
by_iterations() {
    count=1 before=0 earlier=1
    while try --solver "$1" --tolerance 1e-9 --iterations "$count" &&
        [ "$(calc "$error > $goal && $count < $most_iterations")" = 1 ]; do
        [ "$(calc "$count < 256 || $error < 0.9 * $earlier")" = 1 ] || break # it has stalled
        more=$count
        if [ "$(calc "$error < $earlier")" = 1 ]; then
            more=$(calc "int(1.05 * ($count - $before) * log($error / $goal) / log($earlier / $error)) + 1")
        fi
        before=$count earlier=$error
        count=$(calc "$more < $count ? $count + $more : 2 * $count")
    done
    report "$1"
}

by_tolerance() {
    for tolerance in 1 0.5 0.25 0.12 0.06 0.03 0.015 0.008 0.004 0.002; do
        try --solver "$1" --tolerance $tolerance
        [ "$(calc "$error > $goal")" = 1 ] || break
    done
    report "$1+"
}

# A Cholesky factor of n unknowns takes n^3 / 3 operations, and its two solves 2 n^2.
dense() {
    n=$((3 * nodes)) factorings=$(value factorings_per_frame <stats)
    row newton-dense "$(calc "$factorings * ($n ^ 3 / 3 + 2 * $n ^ 2)")" nan
}

printf '# solver\tbody\tnodes\tload\titerations\terror\toperations\tms\n' >table.tsv
for body in $bodies; do
    make_body "$body"
    [ "$body" = cube ] || body=bunny
    for case in ${LOADS:-uniform pull moment}; do
        load "$case"
        step --solver newton --tolerance 1e-4
        find_node
        for solver in lbfgs local local-symmetric xpbd newton; do by_iterations $solver; done
        dense
        for solver in local local-symmetric xpbd; do by_tolerance $solver; done
    done
done

printf '# nodes\tthreads\tms\n' >threads.tsv
for threads in 1 "$(getconf _NPROCESSORS_ONLN)"; do
    step --solver local --iterations 20 --threads "$threads"
    printf '%s\t%s\t%s\n' "$nodes" "$threads" "$(value ms_per_frame <stats)" >>threads.tsv
done

make_body "${bodies%% *}"
printf '# solver\tload\tlargest\troughness\n' >response.tsv
printf '# solver\ttime\tunder_gravity\tunder_a_moment\n' >motion.tsv
for solver in newton local local-symmetric xpbd lbfgs; do
    effort=--iterations=10
    [ $solver != newton ] || effort=--tolerance=1e-3
    for case in uniform moment; do
        load $case
        step --solver newton
        find_node
        step --solver $solver $effort --frames 60
        femprobe --region "$node" --columns time,ux,uy,uz take.fem | awk -v run="$solver\t$case" '
            NR > 1 { size = sqrt($2 ^ 2 + $3 ^ 2 + $4 ^ 2); sum += size ^ 2; print $1 "\t" size }
            NR > 1 && size > largest { largest = size }
            NR > 3 { for (i = 2; i <= 4; i++) bend += (($i - 2 * a[i] + b[i]) * 3600) ^ 2 }
            { for (i = 2; i <= 4; i++) { b[i] = a[i]; a[i] = $i } }
            END { printf "%s\t%.4g\t%.4g\n", run, largest, sqrt(bend / sum) >>"response.tsv" }' >$case.tsv
    done
    cut -f 2 moment.tsv | paste uniform.tsv - | awk -v name=$solver '{ print name "\t" $0 }' >>motion.tsv
done
rm -f mesh.fem body.fem scene.fem take.fem rest.obj stats uniform.tsv moment.tsv

charted=$(awk 'NR == 2 { print $4 }' table.tsv)
awk -v body="$body" -v load="$charted" 'NR == 1 || ($2 == body && $4 == load && $6 <= 0.01)' table.tsv |
    femplot --group solver --x nodes --columns operations --log xy \
        --title "Operations to reach 1% in one step, load: $charted" -o operations.png
femplot --group solver --x time \
    --title 'Displacement [m] at ten iterations a step, and by converged Newton' motion.tsv -o response.png
cat table.tsv threads.tsv response.tsv
