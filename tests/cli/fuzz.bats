# The corpus of each fuzz target holds its seeds, and the inputs that once broke it.
load common

@test "every fuzz target gets through its corpus" {
    cd "$ROOT"
    for source in tests/fuzz/*/*.c; do
        [[ $source != */common/* ]] || continue
        target=${source%.c}
        TMPDIR=$BATS_TEST_TMPDIR timeout 60 "${FEM_BIN:-build/bin}/../${target#tests/}" "$target"/* >/dev/null
    done
}
