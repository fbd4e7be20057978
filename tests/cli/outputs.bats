# What writing a file may and may not do to the files that are there, and what a killed run leaves.
load common

setup_file() {
    cd "$BATS_FILE_TMPDIR" || return
    block 1 1 1 0.1 | femassemble | femplace --spin 1,2,3 >a.fem
    femstep --frames 5 a.fem >r.fem
    box_obj 0 0 0 1 1 1 >m.obj
}

setup() {
    set -o pipefail
    cd "$BATS_TEST_TMPDIR" || return
    cp "$BATS_FILE_TMPDIR"/{a.fem,r.fem,m.obj} .
}

# spares FILE WORDS COMMAND...: the command is refused with those words, and the file is unchanged.
spares() {
    cp "$1" spared
    refuses 2 "${@:2}"
    cmp "$1" spared
}

# start_recording FILE: a femstep that has written two frames, and waits for more on descriptor 4.
start_recording() {
    mkfifo commands
    exec 4<>commands
    femstep --control commands --checkpoint c --checkpoint-every 1 -o "$1" a.fem 3>&- 4>&- &
    echo step >&4
    await test -e c
}

@test "the name of a descriptor writes to that descriptor" {
    ln -s /dev/stdout link
    for name in /dev/stdout /dev/fd/1 /proc/self/fd/1 /dev/../dev/fd//1 link; do
        { femplace a.fem && femplace a.fem -o "$name" && femplace a.fem; } >scene.fem
        [ "$(info bodies scene.fem)" = 3 ]
    done
    echo old >log
    # shellcheck disable=SC2129 # each is another descriptor
    feminfo a.fem -o /dev/fd/5 5>>log
    feminfo a.fem -o /dev/stderr 2>>log
    { feminfo a.fem -o "/proc/$BASHPID/fd/1" && echo new; } >>log
    cmp log <(echo old && feminfo a.fem && feminfo a.fem && feminfo a.fem && echo new)
    femstep --frames 5 a.fem -o link | cmp - r.fem
    femexport r.fem -o link | cmp - <(femexport r.fem)
    refuses 3 'Bad file descriptor' feminfo a.fem -o /dev/fd/99
    refuses 3 'Bad file descriptor' feminfo a.fem -o /dev/fd/5 5<log
}

@test "an early failure reaches whoever reads the descriptor" {
    refuses 1 'cannot open' femstep missing.fem -o /dev/stdout
    mv refused.out failed.fem
    refuses 1 'an earlier stage failed' feminfo failed.fem
}

@test "an interrupted recording stays in FILE.part, and the earlier one in FILE" {
    cp r.fem take.fem
    start_recording take.fem
    kill -TERM $!
    wait $! || [ $? = 143 ]
    cmp take.fem r.fem
    feminfo --check take.fem.part
    [ "$(info frames take.fem.part)" = 2 ]
    femstep --frames 1 a.fem -o take.fem
    [ ! -e take.fem.part ]
}

@test "a second run leaves the first one's unfinished recording alone" {
    start_recording take.fem
    refuses 3 'another run is writing take.fem' femstep --frames 9 a.fem -o take.fem
    ln -s take.fem link
    refuses 3 'another run is writing link' femstep --frames 9 a.fem -o link
    echo quit >&4
    wait $!
    [ "$(info frames take.fem)" = 2 ]
}

@test "FILE.part replaces only an earlier recording" {
    echo mine >take.fem.part
    spares take.fem.part 'would replace' femstep --frames 1 a.fem -o take.fem
    cp a.fem take.fem.part
    spares take.fem.part 'would replace' femstep --frames 1 take.fem.part -o take.fem
    refuses 2 'apart from the recording' femstep --checkpoint b.fem.part -o b.fem a.fem
    [ -z "$(find . -name '*.tmp')" ]
}

@test "output of another kind never replaces an input, by any name" {
    ln -s r.fem soft
    ln r.fem hard
    for name in r.fem ./r.fem soft hard; do
        spares r.fem 'is an input' femprobe r.fem -o "$name"
    done
    # shellcheck disable=SC2094 # that is the mistake
    spares r.fem 'is an input' feminfo -o r.fem <r.fem
    spares r.fem 'is an input' sh -c 'femprobe r.fem >>r.fem'
    spares r.fem 'is an input' femexport r.fem --format glb -o r.fem
    spares m.obj 'is an input' mesh2tet --res 2 m.obj -o m.obj
    spares m.obj 'is an input' femwarp --twist y,9 m.obj -o m.obj
    spares m.obj 'is an input' skinbind m.obj a.fem -o m.obj
    femprobe r.fem >table.txt
    spares table.txt 'is an input' femplot table.txt -o table.txt
}

@test "output never replaces an input that an option or another input names" {
    printf '%s\n' '0 0.05 0' '0.1 0.05 0' '0.1 0.05 0.1' >points
    spares points 'is an input' crackmark --points points a.fem -o points
    echo step >steps
    spares steps 'is an input' femstep --control steps a.fem -o steps
    femexport a.fem -o t.node
    spares t.ele 'is an input' mesh2tet t.node -o t.ele
    spares a.fem 'is an input' femstep --frames 1 --checkpoint a.fem a.fem
    femstep --frames 1 --checkpoint c a.fem >/dev/null
    spares c 'would replace the checkpoint' femstep --resume c -o c
    femwarp --new-lattice box m.obj -o lattice
    spares lattice 'is an input' femwarp --lattice lattice m.obj -o lattice
    spares m.obj 'is an input' femwarp --lattice lattice m.obj --save-lattice m.obj
    refuses 2 'apart from the output' femwarp --lattice lattice m.obj --save-lattice x -o x
}

@test "a stream, a checkpoint or a lattice is updated in place" {
    femplace --name b a.fem -o a.fem
    feminfo --body b a.fem
    femstep --frames 1 --checkpoint c a.fem -o a.fem
    [ "$(info frames a.fem)" = 2 ]
    femstep --frames 1 --resume c --checkpoint c >/dev/null
    femwarp --new-lattice box m.obj -o lattice
    femwarp --lattice lattice --save-lattice lattice m.obj >/dev/null
    meshgen box -o box
    meshgen box -o box
}

@test "a side file never replaces a user's file, and then nothing is written" {
    for pair in vat:_mesh.glb node:.ele mtx:_mass.mtx obj:.mtl pc2:.obj ply:_0003.ply pvd:_0000.vtu; do
        mkdir out
        echo mine >"out/v${pair#*:}"
        spares "out/v${pair#*:}" "would replace out/v${pair#*:}" femexport r.fem -o "out/v.${pair%:*}"
        [ "$(ls -A out)" = "v${pair#*:}" ]
        rm -r out
    done
    mkfifo v.ele
    refuses 2 'would replace v.ele' femexport r.fem -o v.node
}

@test "an export replaces its own side files, until the user changes one" {
    for format in vat node mtx obj pc2 mdd ply pvd vtu usda; do
        femexport r.fem -o "v.$format"
        femexport r.fem --origin 1,2,3 -o "v.$format"
    done
    rm .v.femexport
    femexport r.fem --origin 1,2,3 -o v.obj
    echo '# mine' >>v.mtl
    spares v.mtl 'would replace v.mtl' femexport r.fem -o v.obj
}

@test "a shorter sequence removes the old one's other frames, and no more" {
    femexport r.fem -o v.obj
    femexport r.fem -o v.ply
    echo mine | tee v_0009.obj >>v_0004.obj
    femexport r.fem --frame 1 -o v.obj
    [ -e v_0005.obj ]
    femexport r.fem --frames 0,2 --every 2 -o v.obj
    [ "$(echo v_*.obj)" = 'v_0000.obj v_0002.obj v_0004.obj v_0009.obj' ]
    [ -e v_0005.ply ]
}

@test "a PC2 states how many frames lie between its samples" {
    femexport r.fem --every 2 -o v.pc2
    within "$(od -An -tf4 -j24 -N4 v.pc2)" 2 0
}

@test "a read-only file is not replaced" {
    echo mine >kept
    chmod a-w kept
    refuses 3 'read-only' feminfo a.fem -o kept
    refuses 3 'read-only' femstep --frames 1 a.fem -o kept
    [ "$(cat kept*)" = mine ]
}

@test "a dangling link is written through, and a loop of links is refused" {
    mkdir near far
    ln -s ../far/take.fem near/link
    femstep --frames 5 a.fem -o near/link
    [ -L near/link ]
    cmp far/take.fem r.fem
    ln -s loop loop
    refuses 3 'symbolic links' feminfo a.fem -o loop
}

@test "a replaced file keeps its mode and its hard links" {
    seq 100000 >one
    chmod 640 one
    ln one two
    femstep --frames 5 a.fem -o one
    cmp two r.fem
    feminfo a.fem -o two
    feminfo a.fem | cmp - one
    [ "$(stat -c '%a %h' one) $(echo one* two*)" = '640 2 one two' ]
}

@test "a replaced file keeps its owner and group, as far as this user can give it others" {
    echo old >theirs
    chown 12345:54321 theirs 2>/dev/null || chgrp "$(id -G | awk '{ print $NF }')" theirs
    before=$(stat -c %u:%g theirs)
    feminfo a.fem -o theirs
    [ "$(stat -c %u:%g theirs)" = "$before" ]
}

@test "a name of the greatest length can be written" {
    feminfo a.fem -o "$(printf '%0255d' 0)"
}

# has_ended PID: it is gone, or only waits to be reaped.
has_ended() {
    ! grep -qv ') Z ' "/proc/$1/stat" 2>/dev/null
}

@test "TetGen and its folder end with mesh2tet, however that is killed" {
    mkdir bin scratch
    printf '#!/bin/sh\necho $$ >pid.new && mv pid.new pid && exec sleep 600\n' >bin/tetgen
    chmod +x bin/tetgen
    for target in TERM: KILL: KILL:-; do
        rm -f pid
        TMPDIR=scratch PATH=$PWD/bin:$PATH setsid mesh2tet --method tetgen --res 2 m.obj >out 3>&- &
        await test -e pid
        kill -"${target%:*}" -- "${target#*:}$!"
        wait $! || true
        await has_ended "$(<pid)"
        await rmdir scratch
        mkdir scratch
    done
}
