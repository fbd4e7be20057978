#!/usr/bin/env bats
# Streams of format version 1 must read as they did when they were written.
load common

# Chunks that have been added since are in added/.
OLD=$ROOT/tests/fixtures/v1

@test "the fixtures hold every chunk" {
    grep -rhoE '(FEM_LAYOUT\(|_TAG )"[^"]{4}"' "$ROOT/lib" "$ROOT/tools" | cut -d '"' -f 2 >tags
    printf '%s\n' HIST FAIL 'END ' >>tags
    [ "$(sort -u tags | wc -l)" -ge 21 ]
    while IFS= read -r tag; do
        echo "$tag"
        grep -qaP "$tag\\x01\\x00\\x00\\x00" "$OLD"/*.fem "$OLD"/../added/*.fem
    done <tags
}

@test "each reads, draws and measures as it did" {
    for summary in "$OLD"/*.info "$OLD"/../added/*.info; do
        echo "$summary"
        feminfo --check "${summary%.info}.fem" >now
        run ! grep -vxFf now "$summary"
        femexport --format obj --frame last "${summary%.info}.fem" | grep -c '^f '
    done
    femprobe --columns "$(sed -n '1s/^# //p' "$OLD/recording.tsv" | tr '\t' ,)" "$OLD/recording.fem" |
        paste - "$OLD/recording.tsv" | awk 'NR > 1 {
            for (i = 1; i <= NF / 2; i++) if (($i - $(i + NF / 2)) ^ 2 > 1e-14) wrong = 1
        } END { exit wrong || NR != 5 }'
    refuses 1 'an earlier stage failed: femplace' feminfo "$OLD/failure.fem"
}

@test "an old scene runs, and old checkpoints resume" {
    [ "$(femstep --floor 0 --frames 3 "$OLD/scene.fem" | last pieces)" = 3 ]
    for checkpoint in "$OLD"/*checkpoint.fem; do
        femstep --resume "$checkpoint" --frames 1 </dev/null >more.fem
        within "$(last time <more.fem)" "$(last time <"$checkpoint") + 1 / 60" 1e-8
        [ "$(last pieces <more.fem)" = "$(last pieces <"$checkpoint")" ]
    done
}
