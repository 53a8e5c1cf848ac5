# Completion for permgen(1).
# shellcheck shell=bash

_permgen() {
    local current=${COMP_WORDS[COMP_CWORD]} option=${COMP_WORDS[COMP_CWORD - 1]} words=
    # Bash splits --option=value at the equals sign.
    if [[ $current == = ]]; then
        current=
    elif [[ $option == = ]]; then
        option=${COMP_WORDS[COMP_CWORD - 2]}
    fi

    case $option in
    --backend) words='auto cpu cuda' ;;
    --format) words='text zstd' ;;
    --encoding) words=$(iconv -l | tr -d /) ;;
    *)
        [[ $current != -* ]] ||
            words=$("${COMP_WORDS[0]}" --help | sed -En 's/^  (-., )?(--[a-z-]+).*/\2/p')
        ;;
    esac
    mapfile -t COMPREPLY < <(compgen -W "$words" -- "$current")
}

complete -o default -F _permgen permgen
