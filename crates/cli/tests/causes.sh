# What the commands in a cause's .snap file can use. They run in an empty folder, which has a link
# to each folder of fixtures.
ln -s "$FIXTURES"/* .

whymiss() {
    "$WHYMISS" "$@" --json > .report
    "$WHYMISS" "$@" --all
}

# copy FIXTURE NAME
copy() { cp -RL "$1" "$2"; }

# edit FILE SED-SCRIPT
edit() { LC_ALL=C sed -E "$2" "$1" > .edited && mv .edited "$1"; }

# lines FILE LINE...
lines() { printf '%s\n' "${@:2}" >> "$1"; }

KEY=$(printf 'a%.0s' {1..64})
OTHER_KEY=$(printf 'b%.0s' {1..64})

# record FILE HOUR JSON [PAYLOAD]: adds to a torch.compile trace, for its compile 0/0.
record() {
    lines "$1" "V0101 $2:00:00.000000 7 torch/_dynamo/utils.py:1] {$3, \"frame_id\": 0, \"frame_compile_id\": 0}" ${4:+"	$4"}
}
