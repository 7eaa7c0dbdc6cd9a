# shellcheck shell=bash
# One function for each tracer. Each leaves its rows in $work/rows. record.sh shows how they are used.
set -euo pipefail
export LC_ALL=C.UTF-8 PYTHONDONTWRITEBYTECODE=1

tracers=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)
work=${WORK:-$(mktemp -d)}
mkdir -p "$work"

# fetch NAME_OR_TOML: prints the tree's folder.
fetch() { realpath "$(python3 "$tracers/../../accuracy/corpus.py" "$1")"; }

# keep FILE: stores the rows as a truth.
keep() { sort -u "$work/rows" | xz -9 >"$1"; }

# go_instrument < FILES: sets up $work/overlay.json, and the flags for `go run` and `go test`.
go_instrument() {
    go build -gcflags=all=-l -o "$work/instrument" "$tracers/go/instrument/instrument.go"
    "$work/instrument" "$work" "$tracers/go/calltrace/calltrace.go" "$(go env GOROOT)"
    rm -f "$work/raw"
}
go_traced() { CALLTRACE=$work/raw go "$1" -overlay "$work/overlay.json" -gcflags=all=-l "${@:2}"; }
go_rows() { "$work/instrument" -rows "$1" "$work/overlay.json" <"$work/raw" >"$work/rows"; }

build_mcount() { gcc -O1 -fno-omit-frame-pointer -mgeneral-regs-only -c -o "$work/mcount.o" "$tracers/mcount.c"; }

# native COMPILER ARGUMENT...: builds $work/program, which writes $work/program.pairs as it runs.
native() {
    build_mcount
    "$1" -g -O0 -w -p -fno-pie -c "${@:2}"
    "$1" -no-pie -o program ./*.o -lm -ldl -lpthread
}

# The same for Rust. The compiler accepts these flags only with RUSTC_BOOTSTRAP=1.
rust_flags() {
    build_mcount
    echo "-Zinstrument-mcount -Cforce-frame-pointers=yes -Crelocation-model=static -Clink-arg=$work/mcount.o"
}
rust_traced() { RUSTC_BOOTSTRAP=1 RUSTFLAGS=$(rust_flags) cargo "$@" --target x86_64-unknown-linux-gnu; }

# java_instrument TREE: makes each method in $work/classes report its caller. Needs JDK 17.
java_instrument() {
    local asm=--add-exports=java.base/jdk.internal.org.objectweb.asm
    javac -nowarn "$asm=ALL-UNNAMED" "$asm.tree=ALL-UNNAMED" -d tracer "$tracers/Calls.java"
    java "$asm=ALL-UNNAMED" "$asm.tree=ALL-UNNAMED" -cp tracer Calls\$Instrument classes "$1" methods
}
# java_traced CLASS_PATH CLASS [ARGUMENT...]
java_traced() { java -XX:TieredStopAtLevel=1 -Dmethods=methods -Drows=rows -cp "classes:tracer:$1" "${@:2}"; }
