#!/bin/sh
# Every integrator on one undamped oscillator of 1 Hz: a tetrahedron of which only the apex moves.
#   pipelines/compare-integrators.sh FOLDER
# Prints FOLDER/table.tsv, and draws energy.png and error.png there. The columns are:
#   order        from the errors at two steps; for `adaptive`, at two tolerances
#   stable_up_to the largest w h at which the swing does not grow; `adaptive` chooses its own h
#   energy       after 5 periods of 40 steps at --tolerance 1e-3, over that at the start
#   operations   in the forces and solves of one such step, or the adaptive steps in its place
set -eu
export LC_ALL=C
[ $# = 1 ] || { echo 'usage: compare-integrators.sh FOLDER' >&2 && exit 2; }
mkdir -p -- "$1"
cd -- "$1"
names='sdirk2 backward-euler baraff-witkin euler symplectic verlet adaptive'

printf '4 3 0 0\n0 0 0 0\n1 1 0 0\n2 0 1 0\n3 0 0 1\n' >one.node
printf '1 4 0\n0 0 1 2 3\n' >one.ele
mesh2tet one.node | # w^2 = 4 E / density
    femassemble --model linear --young 9869.6044010894 --poisson 0 --density 1000 --damping 0 |
    femplace --pin box:-1,-1,-1,2,0,2 >one.fem
rm one.node one.ele
stretch=1.1

# swing INTEGRATOR OPTION...: rows of time, displacement and energy, as far as it gets.
swing() {
    femplace --stretch "1,$stretch,1" one.fem |
        { femstep --gravity 0,0,0 --threads 1 --stats --integrator "$@" 2>stats || true; } |
        { femprobe --region near:0,1,0 --columns time,uy,vy 2>/dev/null || true; } | awk '
        NR == 2 { start = $2 }
        NR > 1 { print $1 "\t" $2 / start "\t" ($2 ^ 2 + ($3 / 6.283185307) ^ 2) / start ^ 2 }'
}

count() {
    awk -v key="$1_per_frame" '$1 == key { print $2 }' stats
}

# errors INTEGRATOR: a row for each step, with the largest error in one period.
errors() {
    case $1 in
    adaptive) settings='--tolerance=0.016 --tolerance=0.008 --tolerance=0.004 --tolerance=0.002' ;;
    sdirk2 | verlet) settings='--substeps=1 --substeps=2 --substeps=4' ;;
    *) settings='--substeps=4 --substeps=8 --substeps=16 --substeps=32 --substeps=64' ;;
    esac
    for setting in $settings; do
        error=$(swing "$1" --fps 10 --frames 10 --tolerance 1e-4 "$setting" | awk '
            { e = ($2 - cos(6.283185307 * $1)) ^ 2; if (e > worst) worst = e }
            END { print sqrt(worst) }')
        count steps | awk -v name="$1" -v error="$error" '{ print name "\t" 0.1 / $1 "\t" error }'
    done
}

# stable INTEGRATOR WH
stable() {
    swing "$1" --substeps 1 --frames 400 --fps "$(awk -v x="$2" 'BEGIN { print 6.283185307 / x }')" |
        awk 'NR <= 200 && $3 > early { early = $3 } NR > 200 && $3 > late { late = $3 }
            END { exit !(NR == 401 && late < 1.1 * early) }'
}

limit() {
    low=0.05 high=100 stretch=1.001 # so that a wide swing near the limit is not a blow-up
    if [ "$1" = adaptive ]; then echo - && return; fi
    if ! stable "$1" $low; then echo none && return; fi
    if stable "$1" $high; then echo any && return; fi
    for _ in 1 2 3 4 5 6 7 8 9 10 11 12; do
        middle=$(awk -v a="$low" -v b="$high" 'BEGIN { print sqrt(a * b) }')
        if stable "$1" "$middle"; then low=$middle; else high=$middle; fi
    done
    printf '%.2f\n' "$low"
}

printf '# integrator\torder\tstable_up_to\tenergy\toperations\n' >table.tsv
printf '# integrator\ttime\trelative_energy\n' >energy.tsv
printf '# integrator\tstep\terror\n' >error.tsv
for name in $names; do
    errors "$name" >>error.tsv
    order=$(tail -n 2 error.tsv | awk 'NR == 2 { printf "%.2f", log(e / $3) / log(h / $2) } { h = $2; e = $3 }')
    bound=$(limit "$name")
    swing "$name" --fps 40 --frames 200 --substeps 1 --tolerance 1e-3 | awk -v name="$name" '
        { print name "\t" $1 "\t" $3 }' >>energy.tsv
    printf '%s\t%s\t%s\t%.4g\t%.0f\n' "$name" "$order" "$bound" "$(tail -n 1 energy.tsv | cut -f 3)" \
        "$(count operations)" >>table.tsv
done
rm stats one.fem
femplot --group integrator --x time --log y --title 'Energy, at 40 steps a period' \
    --ylabel 'energy over that at the start' energy.tsv -o energy.png
femplot --group integrator --x step --log xy --title 'The largest error in one period' \
    --xlabel 'mean step [s]' --ylabel 'error over the amplitude' error.tsv -o error.png
cat table.tsv
