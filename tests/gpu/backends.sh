# shellcheck shell=sh disable=SC2154 # tap.sh sets $err
# Compares the CUDA back end with the CPU's, on whatever driver is loaded.

launches() {
    sed -n 's/^launches: //p' "$err"
}

# agree ARGUMENT...: the same bytes from both, and kernels made them.
agree() {
    rm -f cpu.out* cuda.out*
    exits 0 permgen --backend=cpu -o cpu.out "$@" &&
        exits 0 permgen --backend=cuda -v -o cuda.out "$@" &&
        said '^backend: cuda$' && [ "$(launches)" -gt 0 ] && cmp cpu.out cuda.out
}

agree_in_every_form() {
    agree "$@" && agree --format=zstd --level=3 "$@" && agree --format=zstd "$@"
}

launches_follow_max_blocks() {
    agree_in_every_form short.txt --max-blocks="$1" &&
        agree short.txt --max-blocks="$1" && [ "$(launches)" -ge $(($(wc -l <short.txt) / $1)) ]
}

long_words_agree() {
    for units in 33 64 1024; do
        set -- "$@" -w "$(repeat $((units - 1)) a)é" -w "$(repeat $((units / 2)) ab)"
        agree "$@" -l $((400 * scale)) && agree "$@" -l $((400 * scale)) --format=zstd || return
        set --
    done
}

# check_backends SCALE: the jobs grow with SCALE, from 1 for the host to 10 for a card.
check_backends() {
    scale=$1
    random_words $((300 * scale)) 1 6 >short.txt
    check 'random shapes match the reference, as text and as checksums' gpu_chunks "$scale"
    check 'random jobs with random options agree' properties cuda
    for blocks in 1 7 65535; do
        check "a list agrees with --max-blocks=$blocks" launches_follow_max_blocks $blocks
    done
    random_words 60000 1 3 >many.txt
    check 'a chunk of 60,000 short words, which takes many batches, agrees' agree many.txt
    check 'words of 33, 64 and 1,024 units agree' long_words_agree
    check 'repeated and multi-byte letters agree' agree_in_every_form -w mississippi -w перемога
    check 'tokens agree' agree_in_every_form --tokens -w 'one two three four five six seven one'
    check '--take agrees' agree_in_every_form -k 4 -w abcdefghijklmnopqrstuvwxyzaaee -l $((5 * scale * scale))e3
    check '--keep-duplicates agrees' agree_in_every_form --keep-duplicates --join=- -w bookkeep
    check 'affixes and given places agree' \
        agree_in_every_form -w abcdefghi --prefix=Rex --suffix=2019 --suffix= --place=1:c --place=-1:a --join=-
    check '--repeat agrees' agree_in_every_form -w abcdefghij --repeat -k 5 -l "${scale}e4"
    check 'a pool agrees' agree_in_every_form --pool --keep-order -w up -w red -w fox -w a -w to -w be -w or
    check 'a slice agrees' agree_in_every_form -w abcdefghijklmnopqrstuvwxyz -s 1e20 -l "${scale}e5"
}
