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
        said '^backend: cuda$' && ! said '^on the CPU' >/dev/null &&
        [ "$(launches)" -gt 0 ] && cmp cpu.out cuda.out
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

# With files of direct frames, whose checksums are all that is left to do.
agree_directly() {
    agree_in_every_form "$@" && ! said '^direct: 0 ' >/dev/null
}

unchecked_frames_agree() {
    set -- -w abcdefghi --no-check --format=zstd
    agree "$@" --level=3 && permgen "$@" --backend=cpu >cpu.out &&
        says '^launches: 0$' "$@" --backend=cuda -v && cmp cpu.out "$out"
}

small_chunks_share_trips() {
    set -- -w abcdefgh --chunk-size=1K -T1 "$@"
    agree "$@" && [ $(($(launches) * 2)) -lt "$(sed -n 's/^chunks: //p' "$err")" ]
}

check_uneven_lines() {
    random_words 40 3 8 >pool.txt
    random_words 3000 1 9 >large.txt
    printf 'red Red RED\nfox f0x\nup\nto 2\nnow\nsky\nelm\n' >spelled.txt
    check 'units of unequal width agree' agree_directly --pool pool.txt -k 3 --join=' '
    check 'so do repeated ones' agree_in_every_form -w aéébb語語語c -k 2-6
    check 'and lines too long to be gathered in a block' \
        agree_in_every_form --pool pool.txt -k 2 --join="$(repeat 200 -)" --prefix=Rex
    check 'spellings agree' agree_in_every_form --pool --tokens spelled.txt -k 4-5
    check 'so do their shapes, under every rule' agree_directly --pool --tokens spelled.txt -k 6-7 \
        --max-length=23 --require=sky --place=-2:fox --prefix=é --suffix=1 --suffix=2 --chunk-size=200K
    check 'and those with too many labels for a byte' \
        agree_directly --pool --tokens spelled.txt -k 5 --prefix="$(repeat 250 p)"
    awk 'BEGIN { for (i = 0; i < 14; i++) printf "%0" (1 + i) "d %0" (30 - i) "d\n", i, i }' >lengths.txt
    check 'or too many states for a batch' agree_in_every_form --pool --tokens lengths.txt -k 9 --max-length=47 -l "${scale}e4"
    printf 'A B C D E F G H\na b c d e f g h i j k l\na b c é\nx\n0 1 2 3 4 5 6 7 8 9\n0 1 2 3 4 5 6 7 8 9\n' >mask.txt
    check 'a mask agrees' agree_directly --pool --tokens mask.txt --in-order --join= --join=-
    check 'combinations agree' agree_directly -w abcdefghijklmnopqrstuv -k 6-7 --in-order
    check 'with replacement too' agree_directly -w abcdefghijklmné -k 6 --in-order --repeat
    check 'and under every rule' agree_in_every_form --pool --tokens mask.txt spelled.txt --in-order -k 5 \
        --anywhere=x --require=sky --max-length=9
    check 'a list for each place agrees' agree_in_every_form --in-order --one-of=pool.txt --one-of=large.txt
    check 'swaps agree' agree_in_every_form --pool --tokens spelled.txt --max-swaps=3
    check 'limits on length agree' agree_directly --pool pool.txt -k 3 --min-length=14 --max-length=19
    check '--require agrees' agree_in_every_form -w abcdefghijé -k 5 --require=é --place=2:b
    check 'a pool that is too large for a piece agrees' \
        agree_in_every_form --pool large.txt -k 2 --max-length=12 -l "${scale}e5"
    check 'small chunks share their trips' small_chunks_share_trips
    check 'so they do for libzstd' small_chunks_share_trips --format=zstd --level=3
}

drawn_lines_agree() {
    agree "$@" --shuffle --seed=5 -l "${scale}e4" && agree "$@" --sample="${scale}e3" --seed=5 &&
        agree "$@" --shuffle --seed=6 -s 700 -l "${scale}e3" --chunk-size=5K --format=zstd
}

stays_on_cpu() {
    cause=$1
    shift
    permgen "$@" --backend=cpu >cpu.out && says "^on the CPU: .*$cause" "$@" --backend=cuda -v &&
        cmp cpu.out "$out"
}

check_drawn_lines() {
    random_words 300 2 10 >mixed.txt
    check 'a shuffle and a sample of 20 letters agree' drawn_lines_agree -w abcdefghijklmnopqrst
    check 'of nearly 2^64 lines' drawn_lines_agree -w abcdefghijklmno --repeat -k 16 --suffix=1 --suffix=22
    check 'of as many, with repeated letters' drawn_lines_agree -w aabcdefghijklmnopqrss
    check 'of 64 units, and of 65' drawn_lines_agree -k 9 --tokens -w "$(seq -s ' ' 64)" -w "$(seq -s ' ' 65)"
    check 'of as many, mostly alike' drawn_lines_agree -w "abcd$(repeat 60 e)" -w "$(repeat 61 a)bccd"
    check 'of 128 units, and of 129' drawn_lines_agree -k 8 --tokens -w "$(seq -s ' ' 128)" -w "$(seq -s ' ' 129)"
    check 'of a list' drawn_lines_agree mixed.txt
    check 'of some letters of each word' drawn_lines_agree mixed.txt -k 2-6
    check 'a few lines of that stay on the CPU' stays_on_cpu 'too few' mixed.txt -k 2-6 --sample=20 --seed=1
    check 'of given places' drawn_lines_agree mixed.txt --place=-2:e --join=-
    check 'of a long word' drawn_lines_agree -w "$(repeat 1000 a)bcé"
    check 'of a large pool' drawn_lines_agree --pool large.txt -k 1-5 --join=' '
    check 'of that, with limits on length' drawn_lines_agree --pool large.txt -k 4 --min-length=9 --max-length=14
    check 'of a pool with a required word' \
        drawn_lines_agree --pool pool.txt -k 1-8 --max-length=32 --require="$(head -n 1 pool.txt)"
    check 'of spellings' drawn_lines_agree --pool --tokens spelled.txt -k 3-7 --place=-1:fox
    check 'of a mask' drawn_lines_agree --pool --tokens mask.txt --in-order --join= --join=-
    seq 40 >long.txt
    check 'of one with many places' drawn_lines_agree --pool --tokens long.txt mask.txt --in-order
    check 'of combinations' drawn_lines_agree --pool pool.txt -k 5 --in-order --anywhere="$(head -n 1 pool.txt)"
    check 'of combinations of a large pool' drawn_lines_agree --pool large.txt --cases -k 2-4 --in-order
    check 'of a thousand places' drawn_lines_agree -w abc --repeat -k 1024 --in-order --max-length=2000
    check 'of swaps' drawn_lines_agree --pool --tokens spelled.txt --max-swaps=3
    check 'of two sevens' drawn_lines_agree -w 0123456789 --repeat -k 6 --require=7 --require=7
    check 'of lines that start alike' drawn_lines_agree --tokens -w "$(head -n 300 large.txt | xargs)" -k 4 \
        --max-length=20 --starts-with="$(head -n 1 large.txt)"
    printf 'cat horse\nbird fish\nb ddddddd\nee ffffff\nggg hhhhh\n' >alike.txt
    check 'of spellings whose widths differ, and add up alike' drawn_lines_agree --pool --tokens alike.txt
    check 'words whose tables would be too large stay on the CPU' stays_on_cpu 'too large' --shuffle --seed=1 -l 1e3 \
        -w "$(repeat 60 a)bcé" -w "$(repeat 40 z)a" -k 40 --join=- --suffix=! --place=-1:a
    awk '{ print $0, toupper($0) NR, $0 "!" }' pool.txt >varied.txt
    check 'so does such a pool' stays_on_cpu 'too large' --sample=1e3 --seed=1 \
        --pool --tokens varied.txt -k 8 --max-length=40 --prefix=Rex
}

# wide_lines_agree ARGUMENT...: also far into the shuffle, and at the job's start.
wide_lines_agree() {
    total=$(permgen "$@" --count) &&
        agree "$@" --shuffle --seed=5 -l "${scale}e3" && agree "$@" --sample="${scale}e3" --seed=5 &&
        agree "$@" --shuffle --seed=6 -s "${total%?}" -l 700 --chunk-size=5K --format=zstd &&
        agree "$@" -l 301 --sample=300 --seed=1
}

check_wide_positions() {
    letters=abcdefghijklmnopqrstuvwxyz
    for units in 21 34 35 57 58 98; do
        check "a shuffle and a sample of $units units agree" wide_lines_agree --tokens -w "$(seq -s ' ' $units)"
    done
    for places in 64 127 128 129 256 511; do
        check "of 2^$places lines" wide_lines_agree -w 01 --repeat -k $places
    done
    check 'of a long word with repeated letters' wide_lines_agree -w "$letters$letters"é
    check 'of a longer one' wide_lines_agree -w "$letters$letters$letters$(repeat 20 e)"
    sort -u large.txt >different.txt
    check 'of twelve words of a large pool, one of them given' wide_lines_agree --pool different.txt -k 11-12 \
        --join=' ' --place=3:"$(head -n 1 large.txt)"
    check 'of a long mask' wide_lines_agree --pool --tokens mask.txt mask.txt mask.txt mask.txt mask.txt --in-order
    check 'of words of many sizes' wide_lines_agree -w abc -w $letters -w "${letters}A" -w "${letters%?}" -w de
    check 'of many words that take counting' wide_lines_agree -k 14 -w "a$letters" -w "b$letters" -w "c$letters" \
        --suffix=1 --suffix=2 --suffix=3 --suffix=4 --suffix=5 --suffix=6 --suffix=7 --suffix=8
    check 'a word with more such lines stays on the CPU, and says so' \
        stays_on_cpu '2^64' -w "a$letters" -k 20 --shuffle --seed=1 -l 100
    check 'so does a job of 2^512 lines' stays_on_cpu '2^512' -w 01 --repeat -k 512 --sample=100 --seed=1
}

# check_backends SCALE: the jobs grow with SCALE, from 1 for the host to 10 for a card.
check_backends() {
    scale=$1
    random_words $((300 * scale)) 1 6 >short.txt
    check 'random shapes match the reference, as text and as checksums' gpu_chunks "$scale"
    check 'random jobs with random options agree' properties 35 cuda
    check "so do a cursor's random reads of them into the device" cursor device 100
    check 'those reads keep their contract' gpu_cursor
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
    check '--no-check agrees, and its direct frames need no kernel' unchecked_frames_agree
    check_uneven_lines
    check_drawn_lines
    check_wide_positions
}
