# Bash completion for fempipe's programs. Options come from a program's --help, and the choices for
# a value from what it says when it is given none of them, so there is no list to keep up here.

# _fempipe_choices PROGRAM WORD...
_fempipe_choices() {
    "$@" 2>&1 >/dev/null </dev/null | sed -n 's/.* is not one of \([^:;]*\).*/\1/p' | tr -d ,
}

_fempipe() {
    local program=${1/#\~/$HOME} word=$2 option=$3 words='' help value
    # Bash takes the = of --name=value for a word of its own.
    [[ $option != = ]] || option=${COMP_WORDS[COMP_CWORD - 2]}
    [[ $word != = ]] || word=''
    # Options that share a line get one each.
    help=$("$program" --help 2>/dev/null | sed '/^  --/s/ \{0,1\}, --/  \n  --/g')
    value=$(option=$option awk '{ sub(/^  -., /, "  ") }
        /^  --/ && $1 == ENVIRON["option"] && substr($0, length($1) + 4, 1) != " " { print $2 }' <<<"$help")
    if [[ $value == *FILE* || $option == -o ]]; then
        :
    elif [[ $value == REGION ]]; then
        words='all top bottom rim box: sphere: near: mesh: material: node: group:'
        compopt -o nospace 2>/dev/null
    elif [[ $value ]]; then
        words=$(_fempipe_choices "$program" "$option" '?' --help)
        [[ $words || $value != *'|'* ]] || words=${value//|/ }
        compopt +o default 2>/dev/null
    elif [[ $word == -* ]]; then
        words=$(sed -n 's/^  \(-., \)\{0,1\}\(--[a-z0-9-]*\).*/\2/p' <<<"$help")
    elif [[ ${program##*/} == meshgen ]]; then
        words=$(_fempipe_choices "$program" '?')
    fi
    mapfile -t COMPREPLY < <(compgen -W "$words" -- "$word")
}

complete -o default -F _fempipe meshgen mesh2tet mesh2shell mesh2rigid femassemble crackmark \
    skinbind femplace femstep femmodes femwarp feminfo femprobe femplot femtable femexport femview
