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
        [[ $current != -* ]] || words='--word --bytes --tokens --separator --encoding --verbatim
            --min-word-length --max-word-length --skip-anagrams --skip-bad-lines --comment --take
            --join --pool --repeat --keep-order --prefix --suffix --require --place --min-length
            --max-length --shuffle --limit-bytes --split-lines --split-bytes --decompress --mount
            --keep-duplicates --starts-with --skip --limit --shard --sample --seed --output --format
            --level --no-check --single-frame --resume --force --no-space-check --count --keyspace
            --dry-run --rank --verify --quick --merge --json --backend --threads --memory --chunk-size
            --max-blocks --progress --no-progress --quiet --verbose --help --version'
        ;;
    esac
    mapfile -t COMPREPLY < <(compgen -W "$words" -- "$current")
}

complete -o default -F _permgen permgen
