# femstep --checkpoint and --resume.
load common

setup_file() {
    cd "$BATS_FILE_TMPDIR" || return
    # Within 40 frames the clay dents, the slab breaks, a grip lets go, a ball appears, and the
    # steel falls asleep.
    {
        block 4 4 4 0.05 --name clay | femassemble --material clay --creep 0.1 |
            femplace --rotate 1,2,3,30 --translate 0,0.3,0
        block 8 2 4 0.05 --name slab | femassemble --material rubber --young 2e7 --yield 3e5 |
            crackmark --voronoi 5 --strength 2e4 |
            femplace --rotate 1,1,1,30 --translate 1,0.5,0 --velocity 0,-4,0
        block 6 2 2 0.05 --name hung | femassemble --material jelly |
            femplace --translate 2,0.2,0 --move 0,0.1,0,0,0.2,0.3@box:-1,-1,-1,0.01,1,1
        block 2 2 2 0.05 --name steel | femassemble --material steel | femplace --translate 3,0.1,0
        mesh2rigid --box 0.3,0.1,0.3 --fixed | femplace --translate 3,0.05,0
        mesh2rigid --sphere 0.05 | femplace --translate 0.1,0.8,0.1 --start 0.3
    } >scene.fem 2>/dev/null
    femstep --floor 0 --friction 0.3 --frames 60 --threads 1 scene.fem >whole.fem
    block 2 2 2 0.1 | femassemble --material jelly >small.fem
    export SCENE=$PWD/scene.fem WHOLE=$PWD/whole.fem SMALL=$PWD/small.fem
}

# chunks FILE: the tag and size of each chunk.
chunks() {
    od -An -v -tu1 -w1 "$1" | awk 'NR > 16 && skip-- <= 0 {
        head[n++] = $1
        if (n < 32) next
        skip = head[8] + 256 * (head[9] + 256 * (head[10] + 256 * head[11]))
        printf "%c%c%c%c %d\n", head[0], head[1], head[2], head[3], skip
        n = 0
    }'
}

# ends_as WHOLE PART: PART has the same bytes as the end of WHOLE, after a frame 0 that is stored whole.
ends_as() {
    local size
    size=$(chunks "$2" | awk 'begun { sum += 32 + $2 } $1 == "FRAM" { begun = 1 } END { print sum }')
    ((size > 100)) && cmp <(tail -c "$size" "$1") <(tail -c "$size" "$2")
}

@test "after denting and breaking, at any frame and thread count, it goes on bit for bit" {
    holds "$(last plastic_max --body clay <"$WHOLE") > 0.1 && $(last pieces --body slab <"$WHOLE") > 2"
    femstep --floor 0 --friction 0.3 --frames 0 --checkpoint c <"$SCENE" >part.fem
    done=0
    for frames in 3 2 9 3 2 21 20; do
        femstep --resume c --checkpoint c --frames "$frames" --threads $((frames % 4 + 1)) </dev/null >part.fem
        done=$((done + frames))
        diff <(femprobe --columns all "$WHOLE" | sed -n "$((done - frames + 2)),$((done + 2))p") \
            <(femprobe --columns all part.fem | tail -n +2)
    done
    ends_as "$WHOLE" part.fem
    feminfo --check part.fem
}

@test "the scene and the options may be given again, but no others" {
    options=(--floor -0.01 --fps 30 --substeps 2 --tolerance 0.003 --integrator backward-euler)
    femstep "${options[@]}" --frames 10 "$SMALL" >whole.fem
    femstep "${options[@]}" --frames 5 --checkpoint c <"$SMALL" >a.fem
    femstep --resume c --frames 5 <"$SMALL" >b.fem
    ends_as whole.fem b.fem
    { sleep 0.2 && cat "$SMALL"; } | femstep --resume c --frames 5 | cmp - b.fem
    femstep --resume c --frames 5 "$SMALL" | cmp - b.fem
    femstep --resume - --frames 5 <c | cmp - b.fem
    : | femstep --resume c --frames 5 | cmp - b.fem
    femstep --resume c --frames 5 "${options[@]}" </dev/null >again.fem
    ends_as whole.fem again.fem
    femstep --resume c --frames 5 --substeps 3 </dev/null >finer.fem
    [ "$(last y <finer.fem)" != "$(last y <b.fem)" ]

    refuses 1 'another scene' femstep --resume c <"$SCENE"
    for option in --fps=60 --floor=0 --gravity=0,0,0 --friction=1; do
        refuses 2 'is not that of the checkpoint' femstep --resume c "$option" </dev/null
    done
}

@test "a checkpoint changes nothing in the recording, and is a recording of one frame" {
    femstep --frames 9 "$SMALL" >plain.fem
    femstep --frames 9 --checkpoint c --checkpoint-every 2 "$SMALL" | cmp - plain.fem
    feminfo --check c
    diff <(femprobe c | tail -n +2) <(femprobe plain.fem | tail -n 1)
}

@test "a grab and the thrown balls are saved too" {
    first=$'grab 0 0 0 0 0\ndrag 0 0.5 0\nthrow 1 0.2 0.1 -5 0 0\nstep 8\n'
    second=$'step 4\ndrag 0.3 0.3 0\nthrow 0 1 0 0 -5 0\nstep 8\n'
    femstep --floor 0 --control - "$SMALL" <<<"$first$second" >whole.fem
    femstep --floor 0 --control - --checkpoint c "$SMALL" <<<"$first" >a.fem
    femstep --resume c --control - <<<"$second" >b.fem
    ends_as whole.fem b.fem

    femstep --floor 0 --frames 3 --checkpoint plain "$SMALL" >a.fem
    femstep --resume plain --control - <<<"$second" >b.fem
    holds "$(last mass --body thrown-1 <b.fem) > 0"
}

# stop_with SIGNAL [OPTION...]: runs on until a.fem.part has some frames.
stop_with() {
    env --default-signal=INT femstep --floor 0 --no-sleep --frames 1000000 --checkpoint c -o a.fem \
        "${@:2}" "$SMALL" 3>&- &
    for _ in {1..400}; do
        [ ! -e a.fem.part ] || [ "$(wc -c <a.fem.part)" -lt 100000 ] || break
        sleep 0.05
    done
    kill -"$1" $!
    ending=0
    wait $! || ending=$?
}

# resumes_exactly: c goes on as one run would have.
resumes_exactly() {
    local frame
    frame=$(last time <c | awk '{ printf "%.0f", 60 * $1 }')
    femstep --floor 0 --no-sleep --frames $((frame + 3)) "$SMALL" >whole.fem
    femstep --resume c --frames 3 </dev/null >b.fem
    ends_as whole.fem b.fem
}

@test "SIGINT leaves a well-ended FILE.part, and a checkpoint of its last frame" {
    stop_with INT
    [ "$ending" = 130 ]
    [ ! -e a.fem ]
    feminfo --check a.fem.part
    [ "$(last time <a.fem.part)" = "$(last time <c)" ]
    resumes_exactly
}

@test "after SIGKILL the last checkpoint resumes" {
    stop_with KILL --checkpoint-every 7
    resumes_exactly
}

@test "resuming never replaces the frames that led to the checkpoint" {
    femstep --frames 5 --checkpoint c -o a.fem "$SMALL"
    cp a.fem before
    refuses 2 'a.fem has frames from before' femstep --resume c -o a.fem </dev/null
    mv a.fem a.fem.part
    refuses 2 'a.fem.part has frames from before' femstep --resume c -o a.fem </dev/null
    cmp a.fem.part before
    femstep --resume c --frames 1 -o b.fem </dev/null
    femstep --resume c --frames 2 -o b.fem </dev/null
    [ "$(info frames b.fem)" = 3 ]
}

@test "the checkpoint is not the recording under another name" {
    ln -s . here
    for name in a.fem ./a.fem "$PWD/a.fem" here/a.fem; do
        refuses 2 'apart from the recording' femstep --checkpoint "$name" -o a.fem "$SMALL"
    done
}

@test "a checkpoint that cannot be written is reported, and spares the last one" {
    refuses 3 'cannot write nowhere/c' femstep --checkpoint nowhere/c -o a.fem "$SMALL"
    [ ! -e a.fem.part ]
    femstep --frames 1 --checkpoint c "$SMALL" >a.fem
    cp c before
    (ulimit -f 2 && refuses 3 'cannot write c' femstep --frames 2 --checkpoint c -o /dev/null "$SMALL")
    cmp c before
    [ "$(echo c*)" = c ]
    refuses 2 'apart from the recording' femstep --checkpoint a.fem -o a.fem "$SMALL"
    refuses 2 'needs --checkpoint' femstep --checkpoint-every 5 "$SMALL"
    refuses 2 --static femstep --static --checkpoint c "$SMALL"
}

@test "a damaged or foreign file is refused before any frame is written" {
    femstep --frames 2 --checkpoint c "$SMALL" >a.fem
    refuses 1 'a recording, not a checkpoint' femstep --resume a.fem </dev/null
    refuses 1 'a scene, not a checkpoint' femstep --resume "$SMALL" </dev/null
    refuses 1 'cannot resume from nowhere' femstep --resume nowhere </dev/null
    echo 'not a stream at all' >text
    cat c c >twice
    size=$(wc -c <c)
    head -c $((size - 32)) c >unended
    head -c $((size - 500)) c >short
    { head -c $((size - 500)) c && printf 'garbage!' && tail -c 492 c; } >flipped
    { head -c $((size - 64 - $(chunks c | awk '$1 == "PIEC" { print $2 }'))) c && tail -c 32 c; } >pieceless
    for file in text twice unended short flipped pieceless; do
        refuses 1 "cannot resume from $file" femstep --resume "$file" </dev/null
        [ "$(chunks refused.out | cut -c 1-4)" = FAIL ]
    done
}

@test "every field of a checkpoint is on its page" {
    grep -rhoE 'FEM_(VALUE|ARRAY|TEXT)\(\w+, "\w+"' "$ROOT/tools/femstep/checkpoint" | cut -d '"' -f 2 >fields
    [ -s fields ]
    while read -r field; do
        grep -q "^| \`$field\` |" "$ROOT/formats/checkpoint.md"
    done <fields
}

@test "a run resumes while a cloth is held" {
    meshgen sheet --res 6 | mesh2shell | femassemble --material cotton >scene.fem
    printf 'grab 0 20 0 0 0\nstep 5\n' | femstep --control - scene.fem --checkpoint state.fem >/dev/null
    printf 'grab 0 20 0 0 0\nstep 9\n' | femstep --control - scene.fem >whole.fem
    [ "$(femstep --resume state.fem --frames 4 </dev/null | last energy)" = "$(last energy <whole.fem)" ]
}

@test "a heap of rigid bodies, which keeps its contact points, goes on bit for bit" {
    for i in 0 1 2 3 4 5; do
        mesh2rigid --box 0.2,0.1,0.2 | femplace --rotate "0,1,0,${i}7" --translate "0.0$i,0.${i}6,0"
    done >heap.fem
    femstep --floor 0 --no-sleep --frames 60 heap.fem >whole.fem
    femstep --floor 0 --no-sleep --frames 40 --checkpoint c heap.fem >/dev/null
    femstep --resume c --frames 20 </dev/null >rest.fem
    ends_as whole.fem rest.fem
}

@test "the stress that a body has held is still told after resuming" {
    block 4 4 4 0.05 | femassemble --material concrete 2>/dev/null | crackmark --voronoi 4 |
        femplace --translate 0,0.1,0 | femstep --floor 0 --frames 40 --checkpoint c >/dev/null 2>first.txt
    femstep --resume c --frames 1 </dev/null >/dev/null 2>second.txt
    grep 'held: peak stress' first.txt | cmp - second.txt
}
