# Drives femview's real window on a private X server. Nothing waits for a fixed time: the window's
# title names what it has drawn, and the server keeps the screen in a file.

start_display() {
    Xvfb -displayfd 4 -screen 0 400x300x24 -fbdir "$BATS_FILE_TMPDIR" -nolisten tcp -noreset \
        4>"$BATS_FILE_TMPDIR/display" >/dev/null 2>&1 3>&- &
    export XVFB=$! SCREEN=$BATS_FILE_TMPDIR/Xvfb_screen0
    await test -s "$BATS_FILE_TMPDIR/display"
    DISPLAY=:$(cat "$BATS_FILE_TMPDIR/display")
    export DISPLAY
    unset WAYLAND_DISPLAY
    # Mesa leaks a few bytes when it is unloaded, which would fail a sanitized build.
    export LSAN_OPTIONS=detect_leaks=0
}

teardown_file() {
    kill "$XVFB"
}

teardown() {
    [[ ${VIEWER:-} ]] || return 0
    title || true
    kill "$VIEWER" 2>/dev/null || true
    wait "$VIEWER" || true
    cat said
}

find_window() {
    WINDOW=$(xdotool search --onlyvisible --name ' - femview$' 2>/dev/null)
}

# open_window OPTION...: one that fills the screen. Its messages go to the file `said`.
open_window() {
    "${FEMVIEW:-femview}" --size 400x300 --quality 1 "$@" 2>said 3>&- 8>&- &
    VIEWER=$!
    await find_window
    xdotool windowfocus --sync "$WINDOW" mousemove 5 150
}

# ends_with STATUS: waits for the viewer to exit.
ends_with() {
    local status=0
    await has_exited "$VIEWER"
    wait "$VIEWER" || status=$?
    VIEWER=
    ((status == $1)) || { echo "status $status: $(cat said)" >&2 && return 1; }
}

has_exited() {
    ! kill -0 "$1" 2>/dev/null
}

title() {
    xdotool getwindowname "$WINDOW"
}

# titled PATTERN: an extended regular expression.
titled() {
    [[ $(title) =~ $1 ]]
}

# shows X Y CONDITION: an awk condition on the r, g and b of a pixel of the screen.
shows() {
    od -An -tu1 -N3 -j $(($(wc -c <"$SCREEN") - 4 * (400 * (300 - $2) - $1))) "$SCREEN" |
        awk "{ b = \$1; g = \$2; r = \$3; exit !($3) }"
}

has_said() {
    (($(grep -c -e "$1" said) >= ${2:-1}))
}

# view OPTION: its value, from the O key.
view() {
    local before
    before=$(grep -c -e --camera said) || true
    xdotool key o
    await has_said --camera $((before + 1))
    tail -n 1 said | sed -E "s/.*$1 ([^ ]+).*/\1/"
}
