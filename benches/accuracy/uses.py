#!/usr/bin/env python3
"""Score the uses of fields, globals, constants and enum members against what a compiler resolved.

    uses.py go-std                     run `callscope export --format uses` on the corpus and score it
    uses.py go-std --show 20           also list a sample of missed and wrong uses
    uses.py go-std --table uses.csv    score a saved export
    uses.py go-std --sample 20         also check `callscope uses` against the table, for 20 symbols

Set CALLSCOPE to score a binary other than the one on PATH.

A use is a distinct file, line, role, name and declaration, so a wrong role is both a wrong claim
and a miss. It is a write if the name itself is assigned to, incremented or decremented, or is the
key of a struct's literal or the last field of a designator. Any other use is a read.

The rows of truth/uses/NAME.tsv.xz:

    file    PATH BYTES                      the compiler read this file; no other is judged
    symbol  PATH LINE NAME                  a declaration; claims of any other are not judged
    use     PATH LINE ROLE NAME PATH LINE   this name reads or writes that symbol
    open    PATH LINE NAME                  other claims of this name on this line are not judged
    skip    PATH LINE END_LINE              these lines are not judged
"""

import argparse
import csv
import io
import json
import os
import subprocess
import sys
import tempfile
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import corpus
import score

# The truth ignores no file, and is of the tree alone.
FLAGS = ("--no-ignore", "--no-dependencies")
COLUMNS = ("role", "file", "line", "name", "kind", "symbol_file", "symbol_line")


class Symbol(NamedTuple):
    file: str
    line: int
    name: str


class Use(NamedTuple):
    file: str
    line: int
    role: str
    symbol: Symbol

    @property
    def word(self) -> tuple[str, int, str]:
        return self.file, self.line, self.symbol.name

    @property
    def meaning(self) -> str:
        return f"{self.role} {self.symbol.name} {self.symbol.file}:{self.symbol.line}"


@dataclass
class Truth:
    files: set[str]
    symbols: set[Symbol]
    uses: set[Use]
    open_words: set[tuple[str, int, str]]
    skipped: set[tuple[str, int]]

    def judges(self, claim: Use) -> bool:
        seen = claim.file in self.files and (claim.file, claim.line) not in self.skipped
        return claim in self.uses or (seen and claim.symbol in self.symbols and claim.word not in self.open_words)


class Table(NamedTuple):
    uses: set[Use]
    types: set[Symbol]


def load(name: str) -> tuple[Path, Truth]:
    path = score.truth_path(name, "truth/uses")
    if not path.is_file():
        sys.exit(f"{name} has no truth of uses")
    tree = corpus.fetch(name)
    rows = score.read_rows_of(tree, path)
    return tree, Truth(
        files={file for file, _ in rows["file"]},
        symbols={Symbol(file, int(line), word) for file, line, word in rows["symbol"]},
        uses={Use(f, int(n), role, Symbol(home, int(at), word)) for f, n, role, word, home, at in rows["use"]},
        open_words={(file, int(line), word) for file, line, word in rows["open"]},
        skipped=score.skipped_lines(rows),
    )


def export(tree: Path) -> str:
    command = score.callscope_command(tree, "export", "--format", "uses", "--no-cache", *FLAGS)
    return subprocess.run(command, stdout=subprocess.PIPE, encoding="utf-8", check=True).stdout


def read_table(text: str) -> Table:
    rows = csv.DictReader(io.StringIO(text))
    if missing := [column for column in COLUMNS if column not in (rows.fieldnames or ())]:
        sys.exit(f"the table has no column called {missing[0]}")
    table = Table(set(), set())
    for row in rows:
        symbol = Symbol(row["symbol_file"], int(row["symbol_line"] or 0), row["name"])
        if row["kind"] == "type":
            table.types.add(symbol)
        else:
            table.uses.add(Use(row["file"], int(row["line"]), row["role"], symbol))
    return table


def precision_and_recall(true: set[Use], found: set[Use]) -> tuple[float, float]:
    right = len(true & found)
    return 100 * right / max(len(found), 1), 100 * right / max(len(true), 1)


def writes(uses: Iterable[Use]) -> set[Use]:
    return {use for use in uses if use.role == "write"}


def show(title: str, uses: set[Use], most: int, tree: Path, truth: Truth | None = None) -> None:
    """With a truth, also tells what that has for the same name on the same line."""
    print(f"{title}: {len(uses)}")
    sample = score.seeded_sample(uses, most)
    meanings: dict[tuple[str, int, str], list[str]] = {use.word: [] for use in sample}
    for use in truth.uses if truth else ():
        if use.word in meanings:
            meanings[use.word].append(use.meaning)
    for use in sample:
        print(f"  {use.file}:{use.line} {use.meaning}\n      {score.source_line(tree, use.file, use.line)}")
        if truth:
            print(f"      truth: {', '.join(sorted(meanings[use.word])) or 'no use of a symbol'}")


def count_disagreements(tree: Path, truth: Truth, table: Table, most: int) -> int:
    """Asks `callscope uses` about a sample of symbols, and prints where it differs from the table."""
    listed: dict[Symbol, set[tuple[str, str, int]]] = defaultdict(set)
    for use in table.uses:
        listed[use.symbol].add((use.role, use.file, use.line))
    # FILE:LINE names one symbol only if no other is declared on that line.
    on_line = Counter((symbol.file, symbol.line) for symbol in {*truth.symbols, *listed, *table.types})
    sample = score.seeded_sample([s for s in listed if s in truth.symbols and on_line[s.file, s.line] == 1], most)
    if not sample:
        sys.exit("the table has no symbol to ask about")

    disagreements = 0
    with tempfile.TemporaryDirectory() as cache:
        environment = {**os.environ, "CALLSCOPE_CACHE_DIR": cache}
        for symbol in sample:
            place = f"{symbol.file}:{symbol.line}"
            command = score.callscope_command(tree, "uses", place, "--format", "json", *FLAGS)
            done = subprocess.run(command, env=environment, capture_output=True, encoding="utf-8", check=False)
            if done.returncode:
                faults = [f"exit status {done.returncode}: {done.stderr.strip()}"]
            else:
                answer = {(use["role"], use["file"], use["line"]) for use in json.loads(done.stdout)["uses"]}
                faults = [
                    f"only the {side} has {len(extra)}, such as {role} {file}:{line}"
                    for side, extra in (("command", answer - listed[symbol]), ("table", listed[symbol] - answer))
                    for role, file, line in sorted(extra)[:1]
                ]
            if faults:
                disagreements += 1
                print(f"  {symbol.name} {place}", *faults, sep="\n      ")
    print(f"`callscope uses` agrees with the table on {len(sample) - disagreements} of {len(sample)} symbols")
    return disagreements


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("corpus")
    parser.add_argument("--table", type=Path, metavar="FILE", help="CSV from `callscope export --format uses`")
    parser.add_argument("--show", type=int, default=0, metavar="N")
    parser.add_argument("--sample", type=int, default=0, metavar="N", help="fail if `callscope uses` differs")
    parser.add_argument("--need", nargs=2, type=float, default=(0, 0), metavar=("PRECISION", "RECALL"))
    args = parser.parse_args()

    tree, truth = load(args.corpus)
    table = read_table(args.table.read_text(encoding="utf-8") if args.table else export(tree))
    found = set(filter(truth.judges, table.uses))

    if args.show:
        show("missed", truth.uses - found, args.show, tree)
        show("wrong", found - truth.uses, args.show, tree, truth)
    disagreements = count_disagreements(tree, truth, table, args.sample) if args.sample else 0
    print(f"no verdict: {len(table.uses) - len(found)} of {len(table.uses)} claims")
    true_writes = writes(truth.uses)
    precision, recall = precision_and_recall(true_writes, writes(found))
    print(f"writes: precision {precision:.2f} recall {recall:.2f} of {len(true_writes)} writes")
    precision, recall = precision_and_recall(truth.uses, found)
    print(f"{args.corpus}: precision {precision:.2f} recall {recall:.2f} of {len(truth.uses)} uses")
    sys.exit(precision < args.need[0] or recall < args.need[1] or disagreements > 0)


if __name__ == "__main__":
    main()
