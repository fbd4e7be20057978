# What is equal is stored once, and what has not moved is not stored again.
load common

size() {
    wc -c <"$1"
}

setup_file() {
    cd "$BATS_FILE_TMPDIR" || return
    meshgen sphere --size 0.2 | mesh2tet --res 5 | femassemble --material rubber --order 1 | skinbind |
        femplace --on-floor >ball.fem
    export BALL=$PWD/ball.fem
}

@test "copies cost little, whether they are joined or instanced, and read as the joined ones do" {
    for x in {1..20}; do femplace --translate "$x,0,0" "$BALL"; done >joined.fem
    femplace joined.fem >packed.fem
    { echo 'x y z' && seq -f '%g 0 0' 20; } >places
    femplace --instances places "$BALL" >instanced.fem
    femstep --frames 0 joined.fem >run.fem
    for file in packed.fem instanced.fem; do
        holds "$(size $file) < $(size "$BALL") + 20 * 2000"
        cmp <(femexport --format obj joined.fem) <(femexport --format obj $file)
        diff <(feminfo --list joined.fem) <(feminfo --check --list $file)
    done
    holds "$(size run.fem) < $(size "$BALL") + 20 * (2500 + 24 * $(info nodes "$BALL"))"
    cat packed.fem "$BALL" instanced.fem | feminfo --check | grep -x 'bodies 41'
}

@test "changing one copy leaves the others as they were" {
    { femplace --name a "$BALL" && femplace --name b --translate 1,0,0 "$BALL"; } | femplace >pair.fem
    femwarp --body a --twist y,40 pair.fem >changed.fem
    run ! cmp -s <(femexport --body a --format obj pair.fem) <(femexport --body a --format obj changed.fem)
    cmp <(femexport --body b --format obj pair.fem) <(femexport --body b --format obj changed.fem)
}

@test "copies of different colours share the rest of their surface" {
    for red in 0 0.2 0.4 0.6 0.8 1; do femplace --colour $red,0,0 "$BALL"; done | femplace >colours.fem
    holds "$(size colours.fem) < $(size "$BALL") + 6 * 8000"
    [ "$(femexport colours.fem -o colours.obj && grep '^Kd' colours.mtl | sort -u | wc -l)" -ge 6 ]
}

@test "a sleeping body adds next to nothing to a frame, beside one that moves" {
    { mesh2rigid --sphere 0.1 | femplace --name roller --translate 1,0.1,0 --velocity 1,0,0 &&
        block 4 4 4 0.05 --name cube | femassemble --material rubber; } >scene.fem
    femstep --floor 0 --frames 100 scene.fem >short.fem
    femstep --floor 0 --frames 200 scene.fem >long.fem
    holds "$(size long.fem) - $(size short.fem) < 100 * 450"
    holds "$(last x --body roller <long.fem) > $(last x --body roller <short.fem) + 0.5"
    [ "$(last x,y,elastic,floor_y --body cube <long.fem)" = "$(last x,y,elastic,floor_y --body cube <short.fem)" ]
    holds "$(last elastic --body cube <long.fem) > 0"

    # So it does after a resume, and after the tools that rewrite a recording.
    femstep --floor 0 --frames 100 --checkpoint c scene.fem >/dev/null
    femstep --resume c --frames 100 </dev/null >rest.fem
    bytes=$(($(size long.fem) - $(size short.fem)))
    cmp <(tail -c $bytes long.fem) <(tail -c $bytes rest.fem)
    for file in short long; do skinbind $file.fem | femwarp --body cube --twist y,10 >$file.warped; done
    holds "$(size long.warped) - $(size short.warped) < 100 * 1000"
}

@test "a frame that another thread fails to write ends the run, and no checkpoint is ahead of it" {
    limited() {
        ulimit -f $(($(size "$BALL") / 1024 + 100))
        timeout 60 femstep --threads 2 "$@" "$BALL"
    }
    run -3 limited --frames 100000 --checkpoint c --checkpoint-every 1 -o run.fem
    [[ $output == *'cannot write run.fem'* ]]
    [ "$(last time <c)" = "$(last time <run.fem.part 2>/dev/null)" ]

    # A client that waits for its frames sends no further command.
    frames=$(info frames run.fem.part 2>/dev/null) || true
    mkfifo commands
    exec 4<>commands
    echo "step $((frames + 1))" >&4
    run -3 limited --control commands --frames 100000 -o live.fem

    run -141 bash -o pipefail -c "femstep --threads 2 --frames 100000 '$BALL' | head -c 2000000 >/dev/null"
}
