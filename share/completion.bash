# Completes hpcprof and hpcreport. The words come from the command's own --help.
# shellcheck disable=SC2207

_hpcprof_complete() {
    local command=$1 word=$2 previous=$3 help choices
    help=$("$command" --help 2>/dev/null)
    [[ $previous != = ]] || previous=${COMP_WORDS[COMP_CWORD - 2]}
    [[ $word != = ]] || word=
    choices=$(awk -v option="$previous" '$1 == option && $2 ~ /^[a-z]/ && /^  -/ { print $2 }' <<<"$help")
    if [[ $choices ]]; then
        COMPREPLY=($(compgen -W "${choices//|/ }" -- "$word"))
    elif [[ $word == -* ]]; then
        COMPREPLY=($(compgen -W "$(grep '^  -' <<<"$help" | grep -o -- '--[a-z-]*')" -- "$word"))
    elif ((COMP_CWORD == 1)); then
        COMPREPLY=($(compgen -W "$(awk '/^  [a-z]/ { print $1 }' <<<"$help")" -- "$word"))
    fi
}

# It is installed under each command's name.
complete -o default -F _hpcprof_complete "${BASH_SOURCE[0]##*/}"
