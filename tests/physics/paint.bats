# Strength that varies with the place, by paint, and with the direction, by grain.
load common

# pull: stretches the body on stdin along x, by 10% in a second. Prints the time and x of its first break.
pull() {
    femplace --pin box:-1,-1,-1,-0.45,1,1 --move 0.09,0,0,0,1@box:0.45,-1,-1,1,1,1 |
        femstep --gravity 0,0,0 --fps 200 --frames 200 | femprobe --events |
        awk '$2 == "break" && !found++ { print $1, $3 }'
}

soft() {
    femassemble --young 1e7 --poisson 0 --density 100
}

@test "a bar breaks where its vertex colours are dark, at that share of its strength" {
    meshgen box --size 1,0.1,0.1 --res 20 >plain.obj
    for dark in -0.2 0.25; do
        awk -v at=$dark '$1 == "v" { c = ($2 - at) ^ 2 > 0.06 ^ 2; $0 = $0 " " c " " c " " c } 1' plain.obj >painted.obj
        read -r time x < <(mesh2tet painted.obj --res 30 | soft |
            crackmark --anywhere --strength 5e5 --strength-map colours --weakest 0.4 | pull)
        within "$x" $dark 0.1 # the dark band, and half a cell
        within "$time" "0.4 * 0.5" 10%
    done
}

@test "a sheet tears where an image is dark" {
    needs_ffmpeg
    meshgen sheet --size 1,0,0.3 --res 20 | mesh2shell --thickness 0.01 | soft >sheet.fem
    for dark in 2 6; do
        perl -e 'print "P5 10 1 255\n", map { chr($_ == $ARGV[0] ? 0 : 255) } 0 .. 9' $dark >map.pgm
        ffmpeg -v error -y -i map.pgm map.png
        read -r time x < <(crackmark --anywhere --strength 5e5 --strength-map map.png --weakest 0.4 sheet.fem | pull)
        within "$x" "$dark / 10 - 0.45" 0.07
        within "$time" 0.2 20%
    done
}

@test "across its grain a bar has the strength over the ratio, and along it all of it" {
    meshgen box --size 1,0.1,0.1 | mesh2tet --res 20 | soft >bar.fem
    time_of() { crackmark --plane 0,0,0,1,0,0 --strength 5e5 "$@" bar.fem | pull | cut -d ' ' -f 1; }
    within "$(time_of --grain 1,0,0,4)" "$(time_of)" 0.011
    within "$(time_of --grain 0,1,0,4)" "$(time_of) / 4" 0.011
}

@test "a map that cannot be used is refused, with the cause" {
    needs_ffmpeg
    box_obj 0 0 0 1 1 1 | mesh2tet --res 3 >box.fem
    ffmpeg -v error -f lavfi -i color=s=2x2 -frames 1 map.png
    echo text >text.png
    refuses 1 'no vertex colours' crackmark --anywhere --strength-map colours box.fem
    refuses 1 'no UVs' crackmark --anywhere --strength-map map.png box.fem
    refuses 1 'not an image' crackmark --anywhere --strength-map text.png box.fem
    refuses 2 'give that too' crackmark --anywhere --weakest 0.5 box.fem
}
