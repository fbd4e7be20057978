# Streams of every format version must read as they did when they were written.
load common

# Beside a folder for each version, added/ has the chunks that make.sh does not write.
OLD=$ROOT/tests/fixtures

@test "the fixtures hold every chunk" {
    grep -rhoE '(FEM_LAYOUT\(|_TAG )"[^"]{4}"' "$ROOT/lib" "$ROOT/tools" | cut -d '"' -f 2 >tags
    printf '%s\n' HIST FAIL 'END ' >>tags
    [ "$(sort -u tags | wc -l)" -ge 21 ]
    while IFS= read -r tag; do
        echo "$tag"
        grep -qaP "$tag\\x01\\x00\\x00\\x00" "$OLD"/*/*.fem
    done <tags
}

@test "each reads, draws and measures as it did" {
    for summary in "$OLD"/*/*.info; do
        echo "$summary"
        feminfo --check "${summary%.info}.fem" >now
        run ! grep -vxFf now "$summary"
        femexport --format obj --frame last "${summary%.info}.fem" | grep -c '^f '
    done
    for version in "$OLD"/v*; do
        femprobe --columns "$(sed -n '1s/^# //p' "$version/recording.tsv" | tr '\t' ,)" "$version/recording.fem" |
            paste - "$version/recording.tsv" | awk 'NR > 1 {
                for (i = 1; i <= NF / 2; i++) if (($i - $(i + NF / 2)) ^ 2 > 1e-14) wrong = 1
            } END { exit wrong || NR != 5 }'
        refuses 1 'an earlier stage failed: femplace' feminfo "$version/failure.fem"
    done
}

@test "the stiffness of each version exports as the same matrix" {
    femexport "$OLD/v1/solid.fem" -o old.mtx
    femassemble --material jelly --order 1 "$OLD/v1/solid.fem" | femexport -o new.mtx
    cmp old_mass.mtx new_mass.mtx
    paste old.mtx new.mtx | awk 'NR > 3 && ($1 != $4 || $2 != $5 || ($3 - $6) ^ 2 > 1e-14) { exit 1 }'
    [ "$(wc -l <old.mtx)" -gt 100 ]
}

@test "streams of different versions join" {
    cat "$OLD"/v*/scene.fem | femstep --floor 0 --frames 0 | feminfo --check | grep -x 'bodies 4'
}

@test "an old scene runs, and old checkpoints resume" {
    [ "$(femstep --floor 0 --frames 3 "$OLD/v1/scene.fem" | last pieces)" = 3 ]
    holds "$(femstep --floor 0 --frames 3 "$OLD/v2/scene.fem" | last y --body box) > 0.049"
    for checkpoint in "$OLD"/v*/*checkpoint.fem; do
        femstep --resume "$checkpoint" --frames 1 </dev/null >more.fem
        within "$(last time <more.fem)" "$(last time <"$checkpoint") + 1 / 60" 1e-8
        [ "$(last pieces <more.fem)" = "$(last pieces <"$checkpoint")" ]
    done
}
