# femstep --control: the protocol of formats/control.md.
load common

# bar MATERIAL: 0.4 x 0.2 x 0.2 m, with node 0 at the origin.
bar() {
    block 4 2 2 0.1 --name bar | femassemble --material "$1"
}

# steer SCENE [OPTION...]: the commands are on stdin.
steer() {
    femstep --control - "$@"
}

has_frames() {
    [ "$(femprobe --columns time "$2" 2>/dev/null | grep -vc '^#')" = "$1" ]
}

@test "it steps only when told, and past the usual number of frames" {
    mesh2rigid --sphere 0.1 >ball.fem
    steer ball.fem </dev/null >none.fem
    has_frames 1 none.fem
    printf '\xef\xbb\xbf# a take\r\nstep\r\n\r\nstep 0\nstep 149 # more\nquit\nnot read' |
        steer ball.fem >long.fem
    has_frames 151 long.fem
    within "$(last y --body sphere <long.fem)" '-9.81 * 2.5 ^ 2 / 2' 1e-6
    printf 'step 100' | steer ball.fem --frames 7 >short.fem
    has_frames 8 short.fem
}

@test "the same lines give the same bytes, however they arrive" {
    bar jelly >bar.fem
    printf '%s\n' 'grab 0 0 0 0 0' 'drag 0 0.3 0' 'step 5' 'throw 1 0.2 0.1 -9 0 0' 'step 9' >take.txt
    femstep --floor 0 --control take.txt --threads 1 <bar.fem >file.fem
    steer bar.fem --floor 0 --threads 3 <take.txt | cmp - file.fem
    femstep --floor 0 --control <(dd bs=3 status=none <take.txt) <bar.fem | cmp - file.fem
}

@test "stepping alone moves a body as a plain run does" {
    bar rubber | femplace --translate 0,0.1,0 --spin 0,0,3 >bar.fem
    diff <(femstep --floor 0 --frames 20 bar.fem | femprobe) \
        <(echo step 20 | steer bar.fem --floor 0 | femprobe)
}

@test "each frame can be read before the next line is written" {
    bar jelly >bar.fem
    mkfifo lines
    femstep --control lines <bar.fem >take.fem 3>&- &
    await has_frames 1 take.fem
    exec 8>lines
    echo step 2 >&8
    await has_frames 3 take.fem
    exec 8>&-
    wait $!
    feminfo --check take.fem
}

@test "a held point reaches its goal, from jelly to steel, and falls when released" {
    for material in jelly foam rubber clay steel; do
        bar "$material" >bar.fem
        printf '%s\n' 'grab 0 12 0.2 0.2 0' 'drag 0.4 0.7 0' 'step 60' release 'step 60' |
            steer bar.fem --floor 0 |
            femprobe --body bar --region near:0.2,0.2,0 --columns x,y,z >path
        read -r x y z < <(sed -n 62p path)
        holds "($x - 0.4) ^ 2 + ($y - 0.7) ^ 2 + ($z) ^ 2 < 0.01 ^ 2"
        holds "$(tail -n 1 path | cut -f 2) < 0.45"
    done
}

@test "a body that is let go on the move is tossed" {
    mesh2rigid --sphere 0.1 >ball.fem
    { echo 'grab 0 99 0 0 0' && seq -f 'drag %ge-2 0 0 @step' 5 5 150 | tr @ '\n' &&
        printf 'release\nstep 5\n'; } | steer ball.fem --gravity 0,0,0 >take.fem
    within "$(last vx --body sphere <take.fem)" 3 1%
}

@test "a goal out of reach neither tears a body from its pins nor blows up" {
    for material in jelly steel; do
        bar "$material" | femplace --pin box:0.39,-1,-1,1,1,1 >bar.fem
        printf '%s\n' 'grab 0 0 0 0 0' 'drag -1e6 1e6 0' 'step 20' 'drag 1e6 0 0' 'step 20' |
            steer bar.fem >take.fem 2>notes
        [ ! -s notes ]
        # It may fold over its pinned end, and then lies beyond that.
        within "$(last x --body bar <take.fem)" 0.4 0.25
        within "$(last ux --body bar --region box:0.39,-1,-1,1,1,1 <take.fem)" 0 1e-6
        within "$(last volume --body bar <take.fem)" 0.016 20%
    done
}

@test "a second grab replaces the first, and needless commands are harmless" {
    { mesh2rigid --sphere 0.1 --name a && mesh2rigid --sphere 0.1 --name b | femplace --translate 1,0,0 &&
        mesh2rigid --sphere 0.1 --fixed | femplace --translate 2,0,0; } >balls.fem
    printf '%s\n' release 'drag 1 1 1' 'grab 2 0 2 0 0' 'grab 3 0 0 0 0' 'grab 0 0 0 0 0' \
        'grab 1 0 1 0 0' 'step 30' release release | steer balls.fem >take.fem
    within "$(last y --body a <take.fem)" '-9.81 / 8' 1e-6
    within "$(last y --body b <take.fem)" 0 1e-3
}

@test "a grab wakes a sleeping body" {
    bar steel >bar.fem
    printf '%s\n' 'step 60' 'grab 0 12 0.2 0.2 0' 'drag 0.2 0.7 0' 'step 30' |
        steer bar.fem --floor 0 >take.fem
    holds "$(last ymin --body bar <take.fem) > 0.2"
}

@test "a thrown ball appears, hits, and is reused last" {
    bar rubber >bar.fem
    printf '%s\n' step 'throw 1 0.1 0.1 -6 0 0' 'step 15' | steer bar.fem --gravity 0,0,0 >take.fem
    within "$(femprobe --columns mass take.fem | sed -n 3p)" 17.6 1e-4%
    within "$(last mass --body thrown-1 <take.fem)" '0.15 * 17.6' 1e-4%
    within "$(last px <take.fem)" '-6 * 0.15 * 17.6' 0.01%
    holds "$(last vx --body bar <take.fem) < -0.6"

    { seq -f 'throw %g 5 0 0 0 0' 9 && echo step; } | steer bar.fem --gravity 0,0,0 >take.fem
    within "$(last x --body thrown-1 <take.fem)" 9 0
    within "$(last x --body thrown-2 <take.fem)" 2 0
}

@test "a bad line is an error with its number, after the frames before it" {
    bar jelly >bar.fem
    for line in jump 'step -1' 'step 1.5' 'step 1 2' 'drag 1 2' 'drag 1 2 nan' 'drag 1e99 0 0' \
        'release now' 'grab 9 0 0 0 0' 'grab 0 45 0 0 0' 'throw 0 0 0 1e9 0 0' ':'; do
        printf '# first\nstep\n%s\n' "$line" | refuses 1 'stdin, line 3: ' steer bar.fem
        has_frames 2 refused.out
    done
    head -c 70000 /dev/zero >endless
    refuses 1 'line 1: longer than' steer bar.fem <endless
    refuses 1 'cannot open nowhere' femstep --control nowhere bar.fem
    refuses 2 "name the scene's file" femstep --control - <bar.fem
    refuses 2 --static steer bar.fem --static
}

@test "the example in the protocol's page runs" {
    awk '/^```/ { code = !code; next } code' "$ROOT/formats/control.md" >example.sh
    sh -e example.sh
    has_frames 151 take.fem
}

# A bar, a paddle beside it, and a spare bar that waits to be added.
stage() {
    bar rubber
    mesh2rigid --box 0.1,0.4,0.4 --fixed --name paddle | femplace --translate -0.1,0.1,0.1
    block 2 2 2 0.1 --name spare | femassemble --material jelly | femplace --start 1e6
}

@test "an obstacle moves and stays, an impulse gives its momentum, and a body is added" {
    stage >scene.fem
    printf '%s\n' 'move 1 0.2 0.1 0.1' 'step 10' 'step 5' | steer scene.fem --gravity 0,0,0 >take.fem
    within "$(femprobe --columns x --body paddle take.fem | grep -v '^#' | sed -n 6p)" 0.05 1e-6
    within "$(last x --body paddle <take.fem)" 0.2 1e-6
    holds "$(last x --body bar <take.fem) > 0.45"
    printf '%s\n' 'move 1 -1 0 0 0 0 90' 'step 2' | steer scene.fem >take.fem
    within "$(last ymin --body paddle <take.fem)" -0.05 1e-6

    printf '%s\n' 'impulse 0 0.2 0.1 0.1 0 3 0' 'step 3' 'add 2 5 0 0 6 0 0' 'step 10' |
        steer scene.fem --gravity 0,0,0 >take.fem
    within "$(last vy --body bar <take.fem)" "3 / $(last mass --body bar <take.fem)" 0.1%
    within "$(last x --body spare <take.fem)" 6.1 1e-5

    for line in 'move 0 0 0 0' 'move 1 0 0 0 1' 'move 5 0 0 0' 'add 0 0 0 0' 'add 4 0 0 0' \
        'impulse 99 0 0 0 0 0 0'; do
        refuses 1 'line 1' steer scene.fem <<<"$line"
    done
}

@test "a checkpoint keeps what was moved and added" {
    stage >scene.fem
    before=('move 1 0 0.1 0.1 0 10 0' 'add 2 0.1 0.3 0 0 -1 0' 'step 6')
    printf '%s\n' "${before[@]}" 'step 9' | steer scene.fem --floor 0 | femprobe | tail -n 1 >whole
    printf '%s\n' "${before[@]}" | steer scene.fem --floor 0 --checkpoint saved.fem >/dev/null
    echo 'step 9' | steer --resume saved.fem | femprobe | tail -n 1 | cmp - whole
}
