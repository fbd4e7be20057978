# The pages in formats/ keep up with the code. tests/unit/feminfo checks the fields' types.
load common

in_code() {
    grep -rhoE --include='*.[ch]' "$1" "$ROOT/lib" | cut -d '"' -f 2 | sort -u
}

@test "every chunk of the library has a heading" {
    in_code 'FEM_LAYOUT\("[^"]{4}"' >tags
    [ "$(wc -l <tags)" -ge 14 ]
    while IFS= read -r tag; do
        echo "$tag"
        grep -q "^##* $tag:" "$ROOT"/formats/*.md
        grep -q "\`$tag\`" "$ROOT/formats/README.md"
    done <tags
}

@test "every field of the library has a row" {
    in_code 'FEM_(VALUE|ARRAY|OPTIONAL|TEXT)\(\w+, "\w+"' >fields
    [ "$(wc -l <fields)" -ge 80 ]
    while read -r field; do
        echo "$field"
        grep -q "^| \`$field\` |" "$ROOT"/formats/*.md
    done <fields
}

@test "feminfo --check knows every part" {
    grep -rhoE 'extern const fem_chunk_type \w+' "$ROOT/lib" | cut -d ' ' -f 4 >parts
    [ -s parts ]
    while read -r part; do
        echo "$part"
        grep -qw "$part" "$ROOT/tools/feminfo/chunks.c"
    done <parts
}
