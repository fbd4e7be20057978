# femview's window, with real mouse and key events.
load common
load window

setup_file() {
    cd "$BATS_FILE_TMPDIR" || return
    meshgen box --size 0.4,0.2,0.2 | mesh2tet --res 6 | femassemble --material jelly |
        femplace --pin box:-1,-1,-1,-0.19,1,1 >bar.fem
    femstep --frames 30 bar.fem >sag.fem
    export BAR=$PWD/bar.fem SAG=$PWD/sag.fem
    start_display
}

RED='r > g + 40 && r > b + 40'
GREY='r < b + 15 && b < r + 25 && r > 100'
PANEL='r < 80 && g < 80 && b < 80'

@test "keys and the timeline step, scrub, play and pause" {
    open_window --frame 3 "$SAG"
    await titled 'frame 3 of 30, paused'
    for step in Right:4 Next:14 Left:13 End:30 Right:30 Home:0; do
        xdotool key "${step%:*}"
        await titled "frame ${step#*:} of 30, paused"
    done
    xdotool mousemove 100 282 mousedown 1 mousemove 190 200
    await titled 'frame 15 of'
    xdotool mousemove 399 282 mouseup 1
    await titled 'frame 30 of'
    xdotool key l Home
    await titled 'frame 0 of'
    xdotool mousemove 20 282 click 1
    await titled 'frame 30 of 30, paused' # it played through, and did not loop
    xdotool key l space
    await titled playing
    xdotool key space
    await titled paused
    xdotool key q
    ends_with 0
}

@test "the mouse orbits, zooms and pans, and F undoes it" {
    open_window "$BAR"
    await titled 'at rest'
    await shows 200 150 "$RED"
    xdotool mousemove 200 150 mousedown 1 mousemove 230 165 mouseup 1
    [ "$(view --camera)" = 8,30 ]
    xdotool key f click 4 click 4
    await zoomed 1.3225
    xdotool mousemove 20 150 mousedown 3 mousemove 390 150 mouseup 3
    await shows 150 150 "$GREY"
    xdotool key f
    await shows 150 150 "$RED"
    xdotool key Escape
    ends_with 0
}

zoomed() {
    [ "$(view --zoom)" = "$1" ]
}

@test "keys change the colours, cut a section, and show the guide" {
    open_window --frame 0 --camera front "$SAG"
    await shows 200 110 "$RED"
    await shows 385 60 "$GREY"
    xdotool key c
    await shows 200 110 'b > r + 40'
    await shows 385 60 "$PANEL" # the legend
    xdotool key c c c c c x
    await shows 260 110 "$GREY"
    await shows 150 110 "$RED"
    xdotool key d
    await shows 300 30 "$PANEL"
    xdotool key d h
    await shows 300 30 "$GREY"
    await shows 385 150 "$PANEL"
    xdotool key Escape
    await shows 385 150 "$GREY"
    xdotool windowsize "$WINDOW" 300 200
    await sized 300x200
    xdotool key q
    ends_with 0
}

sized() {
    [ "$(view --size)" = "$1" ]
}

@test "keys work on Russian and French layouts, and follow the labels on Dvorak" {
    # Key codes 11, 24, 32, 38, 39 and 53 are at the places of 2, Q, O, A, S and X on a US keyboard.
    for layout in ru:24 fr:38 'us -variant dvorak:53'; do
        # shellcheck disable=SC2086 # a layout and its options
        setxkbmap ${layout%:*}
        open_window --frame 0 "$SAG"
        await titled 'frame 0'
        [[ $layout == ru* ]] || xdotool key 24 # not Q here
        xdotool key 11
        if [[ $layout == us* ]]; then xdotool key 39; else xdotool key 32; fi # O
        await has_said '--camera 90,0'
        xdotool key "${layout#*:}"
        ends_with 0
    done
    setxkbmap us
}

@test "the panels follow a change of the monitor's scale" {
    # X11 has no such change, so GLFW's answer is replaced.
    cat >scale.c <<'END'
#include <unistd.h>
void glfwGetWindowContentScale(void *window, float *x, float *y)
{
    *x = access("larger", F_OK) == 0 ? 1 : 0.5;
}
END
    cc -shared -fPIC scale.c -o scale.so
    LD_PRELOAD=$PWD/scale.so ASAN_OPTIONS=verify_asan_link_order=0 \
        open_window --size 800x600 --frame 0 "$SAG"
    await shows 30 9 "$PANEL"
    touch larger
    await shows 30 9 "$GREY"
}

@test "the window shows a body through glass, at any size" {
    { cat "$BAR" && meshgen box --size 0.4,0.2,0.02 | mesh2tet --res 4 |
        femassemble --material glass | femplace --translate 0,0,0.15; } >glass.fem
    open_window --camera front glass.fem
    await shows 200 150 'r > g + 30'
    xdotool windowsize "$WINDOW" 200 150
    await sized 200x150
    await shows 100 75 'r > g + 30'
    xdotool key q
    ends_with 0
}

@test "a pipe plays as it arrives, and can be left before it ends" {
    mkfifo pipe
    exec 8<>pipe
    open_window pipe
    await titled waiting
    half=$((($(wc -c <"$BAR") + $(wc -c <"$SAG")) / 2))
    head -c "$half" "$SAG" >&8
    await titled 'frame (1[0-9]|2[0-9]) of [12][0-9], playing'
    xdotool key Home
    await titled 'frame 0 of'
    tail -c +$((half + 1)) "$SAG" >&8
    await titled 'frame 0 of 30'
    xdotool key End
    await titled 'frame 30 of 30'
    xdotool key q
    ends_with 0
}

@test "a cut recording plays and then exits with 1, or stays for whoever is looking" {
    head -c -100 "$SAG" >cut.fem
    run -1 timeout 90 femview --size 400x300 cut.fem
    [[ $output == *"cut short"* ]]
    open_window --frame last cut.fem
    await titled 'frame 29 of 29, paused'
    xdotool key Left
    await titled 'frame 28 of 29'
    xdotool key q
    ends_with 1
    has_said 'cut short'
}

@test "--live says so when femstep is missing or fails" {
    cp "$(command -v femview)" .
    run -3 env PATH=/nowhere ./femview --live "$BAR"
    [[ $output == *"cannot run femstep"* ]]
    printf '#!/bin/sh\necho "$@" >options\ncat >scene.fem\nexit 4\n' >femstep
    chmod +x femstep
    run -4 timeout 90 ./femview --live --size 400x300 --floor -1e0 --gravity 0,-1,0 --fps 30 \
        --friction 0.2 "$BAR"
    [ "$(cat options)" = '--gravity 0,-1,0 --floor -1e0 --friction 0.2 --fps 30 --control /dev/fd/3' ]
    cmp scene.fem "$BAR"
}
