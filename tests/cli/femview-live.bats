# femview --live with the real femstep, and real mouse and key events.
load common
load window

setup_file() {
    cd "$BATS_FILE_TMPDIR" || return
    meshgen box --size 0.4,0.2,0.2 | mesh2tet --res 4 | femassemble --material jelly >bar.fem
    export BAR=$PWD/bar.fem
    start_display
}

frame_now() {
    title | sed -E 's/.*frame ([0-9]+) of.*/\1/'
}

has_reached() {
    titled frame && (($(frame_now) >= $1))
}

# run_on N: until that many more frames have been shown.
run_on() {
    await has_reached $(($(frame_now) + $1))
}

@test "a body is pulled and hit, and the saved run replays to the same bytes" {
    open_window --live --floor -0.1 --camera front "$BAR"
    await has_reached 2
    xdotool mousemove 200 150 mousedown 1
    await titled holding
    xdotool mousemove 200 40
    await shows 200 40 'b > r + 80' # the end of the line
    run_on 20
    xdotool mouseup 1
    await titled 'playing - '
    xdotool key t
    run_on 6
    xdotool key s
    await has_said 'saved take.fem and take.txt'
    xdotool key s
    await has_said 'saved take-2.fem'
    xdotool key q
    ends_with 0

    [ "$(grep -v -e ^step -e '^#' take.txt | cut -d' ' -f1 | uniq | xargs)" = \
        'grab drag release throw quit' ]
    read -r _ body _ x y z < <(grep ^grab take.txt)
    [ "$body" = 0 ]
    holds "($x) ^ 2 + ($y) ^ 2 < 0.03 ^ 2"
    within "$z" 0.1 0.02
    holds "$(most y take.fem) > 0.03"
    for take in take take-2; do
        femstep --floor -0.1 --control "$take.txt" <"$BAR" | cmp - "$take.fem"
    done
}

@test "the camera keeps its distance through many throws, and keeps the body in view" {
    open_window --live --floor -0.1 "$BAR"
    await has_reached 2
    xdotool mousemove 200 150
    for _ in 1 2 3 4 5; do
        xdotool key t
        run_on 30
    done
    xdotool key space s
    await has_said 'saved take.fem'
    await shows 200 150 'r > g + 30'
    xdotool key q
    ends_with 0
    # A throw's speed goes with the square root of the camera's distance.
    awk '$1 == "throw" { print sqrt($5 ^ 2 + $7 ^ 2) }' take.txt >speeds
    [ "$(wc -l <speeds)" = 5 ]
    within "$(tail -n 1 speeds)" "$(head -n 1 speeds)" 0.05
}

@test "a paused run makes single steps, and R starts it again" {
    open_window --live -o mine.fem "$BAR"
    await has_reached 3
    xdotool key space r
    await titled 'frame 0 of 0, paused'
    for frame in 1 2; do
        xdotool key Right
        await titled "frame $frame of $frame, paused"
    done
    xdotool key Home s
    await has_said 'saved mine.fem and mine.txt'
    [ "$(tail -n +2 mine.txt | xargs)" = 'step step quit' ]
    femstep --control mine.txt <"$BAR" | cmp - mine.fem
}

@test "the window answers while femstep does not, and asks for two frames at most" {
    cp "$(command -v femview)" .
    mkfifo silence
    # This femstep hears nothing; what was meant for it is kept.
    printf '#!/bin/sh\necho $$ >pid\ncat <&3 >asked &\nexec "%s" --control silence\n' \
        "$(command -v femstep)" >femstep
    chmod +x femstep
    exec 8<>silence
    FEMVIEW=./femview open_window --live "$BAR"
    await titled 'frame 0 of 0, playing'
    await test -s asked
    xdotool mousemove 20 200 mousedown 1 mousemove 50 215 mouseup 1
    [ "$(view --camera)" = 8,30 ]
    await has_asked 'step step'
    xdotool key q
    ends_with 0
    has_asked 'step step'
    has_exited "$(cat pid)"
}

has_asked() {
    [ "$(xargs <asked)" = "$1" ]
}

@test "a save that fails leaves no file, and the run goes on" {
    mkdir take.txt
    open_window --live -o take.fem "$BAR"
    await has_reached 1
    xdotool key s
    await has_said 'cannot write take.txt'
    run_on 2
    xdotool key q
    ends_with 3
    [ "$(echo take.*)" = take.txt ]
}

@test "a scene with a rope and a clip runs live, and is saved with both" {
    {
        femplace --rope 0.2,0.1,0,0.5,1,0 "$BAR"
        meshgen figure --rigged | mesh2rigid --animation run | femplace --translate 1,0,0
    } >scene.fem
    open_window --live scene.fem
    await has_reached 5
    xdotool key t
    run_on 3
    xdotool key s
    await has_said 'saved take.fem'
    xdotool key q
    ends_with 0
    femstep --control take.txt <scene.fem | cmp - take.fem
    [ "$(femexport take.fem --body rope --frame last --format obj | grep -c ^v)" -gt 0 ]
}
