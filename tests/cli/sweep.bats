# pipelines/sweep.sh. tests/install/slurm.sh runs it under a real Slurm.
# shellcheck disable=SC2016 # the scripts expand these
load common

sweep() {
    PARALLEL_HOME=$BATS_TEST_TMPDIR "$ROOT/pipelines/sweep.sh" "$@"
}

setup() {
    set -o pipefail
    cd "$BATS_TEST_TMPDIR" || return
    block 2 2 2 0.1 | femassemble --material jelly >cube.fem
    echo 'femplace --translate "0,$HEIGHT,0" cube.fem' >drop.sh
    printf '%s\n' HEIGHT 0.1 0.2 >heights
}

# alone HEIGHT FRAMES: the rows of one job, without the sweep.
alone() {
    femplace --translate "0,$1,0" cube.fem | femstep --floor 0 --frames "$2" |
        femprobe --columns time,y,kinetic,elastic | tail -n +2
}

@test "each row is a job, and only new rows run again" {
    sweep heights drop.sh "-it's \$(out) {}" -- --floor 0 --frames 20
    find . -name 'from-*' -exec touch -d 2000-01-01 {} +
    echo 0.3 >>heights
    sweep heights drop.sh "-it's \$(out) {}" -- --floor 0 --frames 20
    [ "$(find . -name 'from-*' -mtime -1 | wc -l)" = 1 ]
    mv "./-it's \$(out) {}" out
    [ "$(head -n 1 out/table.tsv)" = $'# job\tHEIGHT\ttime\ty\tkinetic\telastic' ]
    grep -q PNG out/chart.png
    { alone 0.1 20 && alone 0.2 20 && alone 0.3 20; } | cmp - <(tail -n +2 out/table.tsv | cut -f 3-)
}

@test "a job that fails is named, and goes on from its checkpoint" {
    mkdir small-disk
    printf '#!/bin/sh\nulimit -f 120\nexec "%s" "$@"\n' "$(command -v femstep)" >small-disk/femstep
    chmod +x small-disk/femstep
    options=(heights drop.sh out -- --floor 0 --frames 120 --checkpoint-every 7)
    PATH=$PWD/small-disk:$PATH refuses 1 '0.2 is not finished: femstep: cannot write' sweep "${options[@]}"
    PATH=$PWD/small-disk:$PATH refuses 1 'not finished' sweep "${options[@]}"
    sweep "${options[@]}"
    [ "$(find out -name 'from-*' | wc -l)" = 6 ]
    { alone 0.1 120 && alone 0.2 120; } | cmp - <(tail -n +2 out/table.tsv | cut -f 3-)
}

@test "a spreadsheet's table can give femstep its options, and cells stay text" {
    printf '\357\273\277--frames,HEIGHT,--gravity,NOTE\r\n6,1,"0,-2,0",$(touch ran) \r\n,,,\r\n12,1,"0,-4,0",b\r\n' >table.csv
    sweep --last --columns time,vy table.csv drop.sh out
    [ ! -e ran ]
    [ "$(cut -f 2,4-6 out/table.tsv | xargs -d '\n')" = \
        $'frames\tgravity\tNOTE\ttime 6\t0,-2,0\t$(touch ran)\t0.1 12\t0,-4,0\tb\t0.2' ]
    within "$(tail -n 1 out/table.tsv | cut -f 7)" -0.8 0.01%
    printf 'HEIGHT;NOTE\n0,5;\n' >commas.csv
    sweep --last commas.csv drop.sh out -- --frames 0
    within "$(tail -n 1 out/table.tsv | cut -f 5)" 0.6 1e-9
}

@test "under Slurm the jobs are one array" {
    mkdir slurm
    cat >slurm/sbatch <<'END'
#!/bin/bash
echo "$*" >called
for task in 1 2; do (cd / && SLURM_ARRAY_TASK_ID=$task sh -c "${*: -1}"); done
END
    chmod +x slurm/sbatch
    PATH=$PWD/slurm:$PATH sweep --slurm --jobs 5 heights drop.sh "it's out" -- --floor 0 --frames 3
    grep -q -- '--array 1-2%5' called
    { alone 0.1 3 && alone 0.2 3; } | cmp - <(tail -n +2 "it's out/table.tsv" | cut -f 3-)
}

@test "another host needs no more than the shared folders" {
    mkdir network
    cat >network/ssh <<END
#!/bin/bash
until [[ \$1 == far ]]; do shift; done
[[ \$2 != -- ]] || shift
echo "\$*" >>"$PWD/called"
cd / && exec env -i PATH=/usr/bin:/bin SHELL=/bin/sh sh -c "\${*:2}"
END
    chmod +x network/ssh
    PATH=$PWD/network:$PATH sweep --hosts 2/far heights drop.sh "it's {#}" -- --floor 0 --frames 3
    mv "it's {#}" "it's out"
    [ "$(wc -l <called)" -ge 2 ]
    { alone 0.1 3 && alone 0.2 3; } | cmp - <(tail -n +2 "it's out/table.tsv" | cut -f 3-)
}

@test "mistakes are refused before any job runs" {
    refuses 2 'go after --' sweep --floor 0 heights drop.sh out
    refuses 2 'unknown option --flor' sweep heights drop.sh out -- --flor 0
    refuses 2 'sag' sweep --columns sag heights drop.sh out
    refuses 1 'absent.sh' sweep heights absent.sh out
    printf 'A B\n1\n' >short
    refuses 1 'line 2: 1 value, but the header names 2' sweep short drop.sh out
    printf '0.1\n0.2\n' >nameless
    refuses 1 "'0.1' needs a name" sweep nameless drop.sh out
    for names in 'A y' 'job A' 'A A'; do
        printf '%s\n' "$names" '1 2' >clash
        refuses 1 'two columns' sweep clash drop.sh out
    done
    printf 'A\tB\n100,000\t1\n' >grouped
    refuses 1 "'100,000' may be thousands" sweep grouped drop.sh out
    printf 'A,B\n#DIV/0!,1\n2,1\n' >broken
    refuses 1 "line 2: column 'A': '#DIV/0!'" sweep broken drop.sh out
    [ ! -e out ]
}

@test "a column may have any name that the script itself uses" {
    printf '%s\n' 'HEIGHT static frames scene setting' '0.1 a b c d' >names
    echo 'echo "$static$frames$scene$setting" >seen' >>drop.sh
    sweep names drop.sh out -- --floor 0 --frames 3
    [ "$(cat seen)" = abcd ]
    alone 0.1 3 | cmp - <(tail -n +2 out/table.tsv | cut -f 7-)
}

@test "a change to any file that a job reads makes it run again" {
    echo 'sh inner.sh' >outer.sh
    cp drop.sh inner.sh
    echo 'step 2' >commands
    options=(heights outer.sh out -- --floor 0 --control commands)
    sweep "${options[@]}"
    block 2 2 2 0.2 | femassemble --material jelly >cube.fem
    sweep "${options[@]}"
    { alone 0.1 2 && alone 0.2 2; } | cmp - <(tail -n +2 out/table.tsv | cut -f 3-)
    echo 'step 3' >commands
    sweep "${options[@]}"
    { alone 0.1 3 && alone 0.2 3; } | cmp - <(tail -n +2 out/table.tsv | cut -f 3-)
    rm cube.fem
    refuses 1 'not finished: femplace: cannot open cube.fem' sweep "${options[@]}"
    [ "$(wc -l <out/table.tsv)" = 1 ]
}

@test "the jobs' warnings are shown, also when their results are reused" {
    mkdir noisy
    printf '#!/bin/sh\necho "femstep: beware" >&2\nexec "%s" "$@"\n' "$(command -v femstep)" >noisy/femstep
    chmod +x noisy/femstep
    echo 'echo "only at $HEIGHT" >&2' >>drop.sh
    for path in "$PWD/noisy:$PATH" "$PATH"; do
        PATH=$path sweep heights drop.sh out -- --frames 1 2>notes
        grep -Fx 'sweep.sh: 0.1 and 1 more: femstep: beware' notes
        grep -Fx 'sweep.sh: 0.2: only at 0.2' notes
    done
}

@test "no path is a pattern to GNU parallel" {
    odd='{#} {%} {1} {.} {job} {= die =} ::: naïve'
    mkdir "$odd"
    cp "$ROOT/pipelines/sweep.sh" "$odd"
    PARALLEL_HOME=$PWD "$odd/sweep.sh" heights drop.sh "$odd/$odd" -- --floor 0 --frames 1
    { alone 0.1 1 && alone 0.2 1; } | cmp - <(tail -n +2 "$odd/$odd/table.tsv" | cut -f 3-)
}
