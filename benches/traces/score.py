#!/usr/bin/env python3
"""Score a call graph against the calls that a program really made. docs/accuracy.md gives the method.

score.py jinja2               run `callscope export` on the corpus and score it
score.py jinja2 --show 20     also list a sample of missed pairs and of false alarms
score.py path/NAME.toml       any other corpus, with its truth in path/../truth
"""

import argparse
import json
import lzma
import os
import random
import subprocess
import sys
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

HERE = Path(__file__).resolve().parent
CLOSURE = "<closure>"


class End(NamedTuple):
    file: str
    line: int
    name: str


class Row(NamedTuple):
    caller: End
    callee: End


# A caller's id, and its callee's. A callee that the graph lacks stands for itself.
Pair = tuple[int, int | End]


class Graph:
    def __init__(self, export: dict[str, Any]) -> None:
        parents = {f["id"]: f["parent"] for f in export["functions"] if "closure" in f.get("tags", ())}
        self.functions = {f["id"]: f for f in export["functions"] if f.get("file") and f["id"] not in parents}
        self.in_file: dict[str, list[dict[str, Any]]] = defaultdict(list)
        for function in sorted(self.functions.values(), key=lambda f: f["end_line"] - f["line"]):
            if not self.has(function["id"], "top-level"):
                self.in_file[function["file"]].append(function)

        self.edges: dict[str, dict[int, set[int]]] = defaultdict(lambda: defaultdict(set))
        unresolved = {f["id"] for f in export["functions"] if "unresolved" in f.get("tags", ())}
        for call in export["calls"]:
            if call["confidence"] != "unresolved" and call["callee"] not in unresolved:
                caller = call["caller"]
                while caller in parents:
                    caller = parents[caller]
                self.edges[call["kind"]][caller].add(call["callee"])

    def has(self, function: int, tag: str) -> bool:
        return function in self.functions and tag in self.functions[function].get("tags", ())

    def is_concrete(self, function: int) -> bool:
        return function in self.functions and not any(self.has(function, t) for t in ("abstract", "macro", "top-level"))

    def holder(self, end: End) -> int | None:
        """The innermost function that holds the line, preferring one of the same name, and never a local macro."""
        around = [
            f
            for f in self.in_file[end.file]
            if f["line"] <= end.line <= f["end_line"] and not self.has(f["id"], "macro")
        ]
        named = [f for f in around if f["name"] == end.name]
        return (named or around)[0]["id"] if around else None

    def written(self, caller: int, *kinds: str) -> set[int]:
        """Where the caller's own edges lead, and those of the macros that it uses."""
        found: set[int] = set()
        waiting = [caller]
        while waiting:
            source = waiting.pop()
            new = set().union(*(self.edges[kind][source] for kind in kinds)) - found
            found |= new
            waiting += (function for function in new if self.has(function, "macro"))
        return found

    def step(self, caller: int) -> set[int]:
        """What one call or reference reaches, followed by any number of dispatch edges."""
        found = self.written(caller, "call", "reference")
        waiting = list(found)
        while waiting:
            new = self.edges["dispatch"][waiting.pop()] - found
            found |= new
            waiting += new
        return found


@dataclass
class Truth:
    pairs: dict[Pair, Row] = field(default_factory=dict)
    executed: set[int] = field(default_factory=set)
    closures: set[tuple[int, End]] = field(default_factory=set)
    outside: set[tuple[End, End]] = field(default_factory=set)


def read_rows(path: Path) -> Iterator[Row]:
    with lzma.open(path, "rt") as lines:
        for line in lines:
            cells = line.rstrip("\n").split("\t")
            yield Row(End(cells[0], int(cells[1]), cells[2]), End(cells[3], int(cells[4]), cells[5]))


def place(rows: Iterator[Row], graph: Graph) -> Truth:
    truth = Truth()
    for row in rows:
        caller, callee = graph.holder(row.caller), graph.holder(row.callee)
        if caller is None:
            truth.outside.add(row)
        elif graph.has(caller, "test"):
            continue
        elif row.callee.name == CLOSURE:
            if callee != caller:
                truth.closures.add((caller, row.callee))
        elif callee is None:
            truth.pairs.setdefault((caller, row.callee), row)
        # A pair inside one function is a recursion only if it enters that function.
        elif callee != caller or graph.functions[callee]["line"] == row.callee.line:
            truth.pairs.setdefault((caller, callee), row)
            truth.executed |= {caller, callee}
    return truth


def callscope(*arguments: object) -> dict[str, Any]:
    command = [os.environ.get("CALLSCOPE", "callscope"), *map(str, arguments), "--format", "json", "--no-dependencies"]
    answer: dict[str, Any] = json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout)
    return answer


def locate(name: str) -> tuple[Path, Path]:
    """The tree and the truth of a corpus, which may be described here, in ../accuracy, or at a path."""
    description = Path(name).resolve() if name.endswith(".toml") else HERE / "corpora" / f"{name}.toml"
    corpus = str(description) if description.exists() else name
    fetch = [sys.executable, str(HERE.parent / "accuracy/corpus.py"), corpus]
    tree = subprocess.run(fetch, stdout=subprocess.PIPE, text=True, check=True).stdout.strip()
    return Path(tree).resolve(), description.parent.parent / "truth" / f"{description.stem}.tsv.xz"


def sample(items: list[Any], most: int) -> list[Any]:
    return sorted(random.Random(0).sample(sorted(items), min(most, len(items))))


def show(missed: list[Row], alarms: list[tuple[str, int, str]], most: int, tree: Path) -> None:
    print(f"missed: {len(missed)}")
    for caller, callee in sample(missed, most):
        text = (tree / caller.file).read_text(errors="replace").split("\n")[caller.line - 1].strip()
        print(f"  {caller.file}:{caller.line} -> {callee.name} {callee.file}:{callee.line}\n      {text[:140]}")
    print("callers with the most misses:")
    for caller, count in Counter(row.caller for row in missed).most_common(min(most, 10)):
        print(f"  {count} {caller.name} {caller.file}:{caller.line}")
    print(f"ran, but listed as unused: {len(alarms)}")
    for file, line, name in sample(alarms, most):
        print(f"  {name} {file}:{line}")


def percent(part: int, whole: int) -> float:
    return 100 * part / whole if whole else 100.0


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("corpus")
    parser.add_argument("--show", type=int, default=0, metavar="N")
    parser.add_argument("--need", type=float, default=0, metavar="RECALL", help="fail below this percentage")
    parser.add_argument("--most-fan", type=float, default=float("inf"), metavar="X", help="fail above this ratio")
    args = parser.parse_args()

    tree, truth_file = locate(args.corpus)
    graph = Graph(callscope("export", tree))
    truth = place(read_rows(truth_file), graph)
    if not truth.pairs:
        sys.exit(f"no row of {truth_file.name} lies in a function of {tree}")

    callers = {caller for caller, _ in truth.pairs}
    reached = {caller: graph.step(caller) for caller in callers}
    called = {caller: graph.written(caller, "call") for caller in callers}
    missed = {(caller, callee): row for (caller, callee), row in truth.pairs.items() if callee not in reached[caller]}
    whole = callers - {caller for caller, _ in missed}
    indirect = sum(callee not in called[caller] for caller, callee in truth.pairs)
    reach = sum(graph.is_concrete(function) for functions in reached.values() for function in functions)
    unused = callscope("unused", tree)["functions"]
    alarms = [(f["file"], f["line"], f["name"]) for f in unused if f["id"] in truth.executed]

    if args.show:
        show(list(missed.values()), alarms, args.show, tree)
    pairs, executed = len(truth.pairs), len(truth.executed)
    recall, fan = percent(pairs - len(missed), pairs), reach / pairs
    print(f"left out: {len(truth.closures)} calls of another function's closure, {len(truth.outside)} from no function")
    print(f"all pairs: {recall:.1f}% of {pairs}")
    print(f"pairs with no direct call edge: {percent(indirect - len(missed), indirect):.1f}% of {indirect}")
    print(f"callers with no miss: {percent(len(whole), len(callers)):.1f}% of {len(callers)}")
    print(f"a caller reaches {reach / len(callers):.2f} functions in a step, and ran {pairs / len(callers):.2f}")
    print(f"wrongly unused: {percent(len(alarms), executed):.2f}%, {len(alarms)} of {executed} functions that ran")
    print(f"{truth_file.name.removesuffix('.tsv.xz')} recall {recall:.1f} fan {fan:.2f}")
    sys.exit(recall < args.need or fan > args.most_fan)


if __name__ == "__main__":
    main()
