# femview with no display.
load common
load picture

setup_file() {
    cd "$BATS_FILE_TMPDIR" || return
    meshgen box --size 0.4,0.2,0.2 >bar.obj
    mesh2tet --res 6 bar.obj | femassemble --material jelly >bar.fem
    femplace --pin box:-1,-1,-1,-0.19,1,1 bar.fem | femstep --frames 8 >sag.fem
    export BAR=$PWD/bar.fem SAG=$PWD/sag.fem MODEL=$PWD/bar.obj
    unset DISPLAY WAYLAND_DISPLAY
}

png_size() {
    od -An -tu1 -j16 -N8 "$1" | awk '{ print 256 * $3 + $4 "x" 256 * $7 + $8 }'
}

@test "a PNG has the size asked for, and the same bytes from a file, from stdin and from a pipe" {
    draw file.png --frame 8 "$SAG"
    draw stdin.png --frame last <"$SAG"
    draw pipe.png --frame last < <(cat "$SAG")
    [ "$(png_size file.png)" = 96x64 ]
    cmp file.png stdin.png
    cmp file.png pipe.png
}

@test "a body is in colour, whole, in the middle, and throws a shadow" {
    draw a.y4m "$BAR"
    holds "$(count a.y4m "$COLOURED") > 250"
    [ "$(count a.y4m "$COLOURED && (x < 4 || x > 90 || y < 2 || y > 60)")" = 0 ]
    holds "$(count a.y4m "!($COLOURED) && luma < 165") > 10"
}

@test "a fragment that is born rigid has no stress to show, and is grey" {
    mesh2tet --res 6 "$MODEL" | femassemble --material concrete | crackmark --voronoi 8 --strength 1e5 |
        femplace --translate 0,0.3,0 --velocity 0,-4,0 | femstep --floor 0 --frames 5 >cut.fem
    draw whole.y4m --colour stress --frame 1 cut.fem
    draw cut.y4m --colour stress --frame last cut.fem
    holds "$(count cut.y4m "$COLOURED") < $(count whole.y4m "$COLOURED") - 200"
}

@test "a later frame shows the bar lower" {
    draw first.y4m --camera front --frame 0 "$SAG"
    draw last.y4m --camera front --frame last "$SAG"
    holds "$(count last.y4m "$COLOURED && y > 48") > $(count first.y4m "$COLOURED && y > 48") + 10"
}

@test "the picture is the same kilometres from the origin, and a thousand times smaller" {
    draw near.y4m "$BAR"
    femplace --translate 40000,3000,-9e5 "$BAR" | draw far.y4m
    mesh2tet --res 6 --scale 0.001 "$MODEL" | femassemble --material jelly | draw tiny.y4m
    holds "$(difference near.y4m far.y4m) < 0.2"
    holds "$(difference near.y4m tiny.y4m) < 0.2"
}

@test "a stray ball does not shrink the bodies, and a long fall is followed" {
    { cat "$BAR" && mesh2rigid --sphere 0.03 | femplace --translate 0.6,0,0 --velocity 90,0,0; } |
        femstep --gravity 0,0,0 --frames 5 | draw stray.y4m --frame last
    holds "$(count stray.y4m "$COLOURED") > 250"
    femstep --frames 10 --fps 5 "$BAR" | draw fall.y4m --frame 7
    holds "$(count fall.y4m "$COLOURED") > 150"
}

@test "a bouncing ball is large and whole in every frame, and a short path has a fixed camera" {
    mesh2rigid --sphere 0.05 | femplace --translate 0,0.45,0 --velocity 0.3,0,0 >ball.fem
    femstep --floor 0 --frames 18 ball.fem >short.fem
    femplace --translate 0,3,0 --restitution 0.8 ball.fem | femstep --floor 0 --frames 70 >long.fem
    for take in short:0 short:9 short:18 long:24 long:47 long:50; do
        draw a.y4m --frame "${take#*:}" "${take%:*}.fem"
        holds "$(count a.y4m "$COLOURED") > 60"
        [ "$(count a.y4m "$COLOURED && (y < 2 || y > 60)")" = 0 ]
    done
    draw auto.y4m "$SAG"
    draw fixed.y4m --fit action "$SAG"
    cmp auto.y4m fixed.y4m
}

@test "500 rigid bodies are all drawn" {
    mesh2rigid --box 0.5,0.5,0.5 >block.fem
    femplace block.fem >row.fem
    for x in {1..24}; do femplace --translate "$x,0,0" block.fem; done >>row.fem
    for y in {0..19}; do femplace --translate "0,$y,0" row.fem; done >wall.fem
    [ "$(info bodies wall.fem)" = 500 ]
    femview --size 200x200 --quality 1 --camera front --render wall.y4m wall.fem
    # The separate runs of colour along the rows of the chroma planes: at most 25, and in 20 bands.
    run awk '{ v[NR - 1] = $1 - 128 } END {
        for (y = 0; y < 100; y++) {
            runs = was = 0
            for (i = 100 * y; i < 100 * y + 100; i++) {
                now = v[i] ^ 2 + v[i + 10000] ^ 2 > 60
                runs += now && !was; was = now
            }
            most = runs > most ? runs : most
            bands += runs > 12 && !wide; wide = runs > 12
        }
        print most, bands }' < <(tail -c 20000 wall.y4m | od -An -v -tu1 -w1)
    [ "$output" = "25 20" ]
}

@test "a texture is drawn the right way up" {
    # Red above blue, as a PNG of 1 x 2 pixels.
    base64 -d >two.png <<<'iVBORw0KGgoAAAANSUhEUgAAAAEAAAACCAIAAAAW4yFwAAAADUlEQVR42mP4zwAC/wEIAAH/Bs6pJQAAAABJRU5ErkJggg=='
    printf 'newmtl m\nKd 1 1 1\nmap_Kd two.png\n' >card.mtl
    printf '%s\n' 'mtllib card.mtl' 'usemtl m' 'v 0 0 0' 'v 1 0 0' 'v 1 1 0' 'v 0 1 0' \
        'vt 0 0.25' 'vt 1 0.25' 'vt 1 0.75' 'vt 0 0.75' 'f 1/1 2/2 3/3 4/4' >card.obj
    mesh2rigid --fixed card.obj | draw a.y4m --camera front
    holds "$(count a.y4m 'red > 30 && blue < 0 && y < 24') > 50"
    holds "$(count a.y4m 'blue > 30 && red < 0 && y > 40') > 50"
}

@test "a range of colours puts low values in blue and high ones in yellow" {
    femstep --frames 1 --gravity 0,-7200,0 "$BAR" >metre.fem # g t^2 / 2 is 1 m
    draw low.y4m --frame 1 --fit frame --colour displacement:1.1,2 metre.fem
    draw high.y4m --frame 1 --fit frame --colour displacement:0,1.2 metre.fem
    # The legend is on the right.
    holds "$(count low.y4m 'x < 56 && blue > 15') > 150 && $(count low.y4m 'x < 56 && blue < -15') == 0"
    holds "$(count high.y4m 'x < 56 && blue < -25') > 150"
}

@test "a section is filled, in a solid and in a rigid body" {
    meshgen sphere --radius 0.1 >ball.obj
    mesh2tet --res 5 ball.obj >solid.fem
    mesh2rigid ball.obj >rigid.fem
    for body in solid rigid; do
        draw a.y4m --camera front --section z "$body.fem"
        # A flat face is one shade, where the ball or its hollow would be many.
        spread=$(pixels a.y4m | awk '($1 - 48) ^ 2 + ($2 - 32) ^ 2 < 200 { print $3 }' | sort -n |
            sed -n '1p; $p' | paste -sd-)
        holds "$spread > -8"
        holds "$(count a.y4m "$COLOURED") > 250"
    done
    draw gone.y4m --section 0,0,-1,0,0,1 solid.fem
    [ "$(count gone.y4m "$COLOURED")" = 0 ]
}

@test "pins are drawn where they are, and the cage and the readout show" {
    draw plain.y4m --camera front "$SAG" --frame 0
    draw pins.y4m --camera front "$SAG" --frame 0 --show pins
    holds "$(count pins.y4m 'blue > 15 && x < 30') > 3 && $(count pins.y4m 'blue > 15 && x > 30') == 0"
    for overlay in cage readout; do
        draw a.y4m --camera front "$SAG" --frame 0 --show "$overlay"
        holds "$(difference plain.y4m a.y4m) > 2"
    done
}

@test "marked cracks are previewed apart, and do not show when they are not" {
    crackmark --plane 0,0,0,1,0,0 --threshold 1 "$BAR" >marked.fem
    draw apart.y4m --camera front --explode 1.5 marked.fem
    [ "$(count apart.y4m "$COLOURED && x > 44 && x < 50")" = 0 ]
    draw whole.y4m "$BAR"
    draw usual.y4m marked.fem
    draw shut.y4m --explode 0 marked.fem
    draw lined.y4m --explode 0 --show cracks marked.fem
    holds "$(difference whole.y4m usual.y4m) > 2 && $(difference whole.y4m shut.y4m) < 0.1"
    holds "$(difference shut.y4m lined.y4m) > 0.1"
}

@test "a video has a picture for each frame, or as many as its speed and rate ask" {
    draw - "$SAG" >all.y4m
    [[ $(head -n 1 all.y4m) == "YUV4MPEG2 W96 H64 F60:1 "* ]]
    [ "$(tail -n +2 all.y4m | wc -c)" = $((9 * (6 + 9216))) ]
    draw last.y4m --frame last "$SAG"
    cmp <(tail -c 9216 all.y4m) <(tail -c 9216 last.y4m)
    draw slow.y4m --frame 2,4 --speed 0.1 --fps 30 "$SAG"
    [ "$(tail -n +2 slow.y4m | wc -c)" = $((11 * (6 + 9216))) ]
}

@test "a contact sheet has the size asked for" {
    femview --sheet 6 --size 300x160 --quality 1 --colour stress -o sheet.png "$SAG"
    [ "$(png_size sheet.png)" = 300x160 ]
}

@test "ffmpeg makes an MP4 and a GIF, whatever their names and sizes" {
    # shellcheck disable=SC2016 # no shell may expand it
    femview --size 65x49 --quality 1 --output '-a:b $(c) %d.mp4' "$SAG"
    femview --size 65x49 --quality 1 -o a.gif "$SAG"
    mv -- -a*.mp4 a.mp4
    for file in a.mp4:66,50,9 a.gif:65,49,5; do
        [ "$(ffprobe -v error -count_frames -show_entries stream=width,height,nb_read_frames \
            -of csv=p=0 "${file%:*}")" = "${file#*:}" ]
    done
}

@test "a GIF has no delay that browsers would lengthen, and lasts as long as the recording" {
    for fps in 24 60 200; do
        femview --size 32x32 --quality 1 --speed 0.25 --fps "$fps" -o a.gif "$SAG"
        ffprobe -v error -min_delay 0 -show_entries packet=duration -of csv=p=0 a.gif >delays
        holds "$(sort -n delays | head -n 1) >= 2"
        within "$(awk '{ sum += $1 } END { print sum }' delays)" 55 2 # 53.3, and the last picture
    done
}

@test "a picture never replaces the input, and a video can follow other bytes on a descriptor" {
    cp "$SAG" a.png
    refuses 2 'is an input' femview --size 32x32 a.png -o a.png
    cmp a.png "$SAG"
    ln -s /dev/stdout link.gif
    { printf old && femview --size 32x32 --quality 1 -o link.gif "$SAG"; } >both
    [ "$(head -c 6 both)" = oldGIF ]
    femview --size 32x32 --quality 1 -o /dev/stdout "$SAG" >a.y4m
    [ "$(head -c 9 a.y4m)" = YUV4MPEG2 ]
}

@test "a cut recording gives its whole frames, and status 1" {
    head -c -100 "$SAG" >cut.fem
    run -1 draw cut.y4m cut.fem
    [[ $output == *"cut short"* ]]
    [ "$(tail -n +2 cut.y4m | wc -c)" = $((8 * (6 + 9216))) ]
    run -1 draw none.png --frame 8 cut.fem
    [[ $output == *"cut short"* ]]
    [ ! -e none.png ]
}

@test "without ffmpeg, OpenGL, a display or room, there is a message and no file" {
    mkdir out
    echo old >out/a.png
    run -3 env PATH=/nowhere "$(command -v femview)" --size 32x32 -o out/a.mp4 "$SAG"
    [[ $output == *"cannot run ffmpeg"*.y4m* ]]
    run -3 env __EGL_VENDOR_LIBRARY_FILENAMES=/nowhere femview -o out/a.png "$SAG"
    [[ $output == *"no OpenGL"*"install Mesa"* ]]
    run -3 femview "$SAG"
    [[ $output == *"cannot open a display"*--render* ]]
    for kind in png y4m mp4 gif; do
        run -3 bash -c 'ulimit -f 1 && "$@"' - env MESA_SHADER_CACHE_DISABLE=true \
            femview --size 64x64 --quality 1 --frame 1 -o "out/a.$kind" "$SAG"
        [[ $output == *"cannot write out/a.$kind"* ]]
    done
    TMPDIR=/nowhere run -3 draw out/a.png < <(cat "$SAG")
    [[ $output == *"set TMPDIR"* ]]
    [ "$(ls -A out)" = a.png ]
    [ "$(cat out/a.png)" = old ]
}

@test "bad input and bad options are refused, with the cause" {
    run -1 draw a.png --frame 9 "$SAG"
    [[ $output == *"no frame 9"*"0 to 8"* ]]
    run -1 draw a.png --frame 1 "$BAR"
    [[ $output == *"through femstep"* ]]
    run -1 femview "$MODEL"
    [[ $output == *"not a .fem stream"* ]]
    run -1 femview --live "$SAG"
    [[ $output == *"is a recording"* ]]
    for words in '--size 5x5' '--size 100' '--frame -1' '--frame 5,2' '--frame 1,2' '--zoom 0' \
        '--camera 0,91' '--camera up' '--colour heat' '--colour stress:2,1' '--colour piece:0,1' \
        '--show cage,' '--section w' '--section 0,0,0,0,0,0' '--floor 0' '--live' '-o b.png' \
        '--render a.jpg' '--sheet 2 --render a.gif'; do
        # shellcheck disable=SC2086 # each holds an option and its value
        run -2 draw a.png $words "$SAG"
        [[ $output == "femview: "* ]]
    done
    [ ! -e a.png ]
}

@test "the man page's example runs" {
    examples femview "$ROOT/viewer/femview.1.scd"
    [ "$(png_size beam.png)" = 640x360 ]
}
