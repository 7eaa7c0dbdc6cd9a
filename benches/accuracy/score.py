#!/usr/bin/env python3
"""Score a call graph against what a compiler resolved. docs/accuracy.md gives the method.

    score.py go-std                     run `callscope export` on the corpus and score it
    score.py go-std --show 20           also list a sample of missed and wrong edges
    score.py go-std --edges peer.tsv    score another tool's edges

Set CALLSCOPE to score a binary other than the one on PATH.
"""

import argparse
import json
import lzma
import os
import random
import subprocess
import sys
from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

import corpus


class Function(NamedTuple):
    file: str
    line: int
    end: int
    name: str


class Claim(NamedTuple):
    """One call as a tool reports it."""

    file: str
    line: int
    target_file: str
    target_line: int
    confidence: str = "-"


Edge = tuple[Function, Function]
Item = TypeVar("Item", bound=tuple[Any, ...])


@dataclass
class Truth:
    owner: dict[tuple[str, int], Function] = field(default_factory=dict)
    edges: dict[Edge, int] = field(default_factory=dict)
    open_names: set[tuple[Function, str]] = field(default_factory=set)
    skipped: set[tuple[str, int]] = field(default_factory=set)


def read_rows(path: Path) -> dict[str, list[list[str]]]:
    rows: dict[str, list[list[str]]] = defaultdict(list)
    with lzma.open(path, "rt") as lines:
        for line in lines:
            kind, *cells = line.rstrip("\n").split("\t")
            rows[kind].append(cells)
    return rows


def read_rows_of(tree: Path, path: Path) -> dict[str, list[list[str]]]:
    """Stops if the tree is not the one that the oracle read."""
    rows = read_rows(path)
    for file, size in rows["file"]:
        if not (tree / file).is_file() or (tree / file).stat().st_size != int(size):
            sys.exit(f"{file} is not the file that {path.name} describes; run the oracle again")
    return rows


def skipped_lines(rows: dict[str, list[list[str]]]) -> set[tuple[str, int]]:
    return {(file, n) for file, first, last in rows["skip"] for n in range(int(first), int(last) + 1)}


def read_truth(path: Path, tree: Path) -> Truth:
    rows = read_rows_of(tree, path)
    truth = Truth(skipped=skipped_lines(rows))
    functions = [Function(f, int(a), int(b), name) for f, a, b, name in rows["def"]]
    # Widest first, so that the innermost function ends up owning each line.
    for function in sorted(functions, key=lambda f: f.line - f.end):
        for number in range(function.line, function.end + 1):
            truth.owner[function.file, number] = function
    for file, line, _, target_file, target_line in rows["call"]:
        caller = truth.owner.get((file, int(line)))
        callee = truth.owner.get((target_file, int(target_line)))
        if caller and callee and (file, int(line)) not in truth.skipped:
            truth.edges.setdefault((caller, callee), int(line))
    for file, line, name in rows["open"]:
        if caller := truth.owner.get((file, int(line))):
            truth.open_names.add((caller, name))
    return truth


def callscope_command(tree: Path, *words: str) -> list[str]:
    # The truth is that of one platform.
    return [os.environ.get("CALLSCOPE", "callscope"), *words, "--target", "linux/amd64", str(tree)]


def export(tree: Path, *flags: str) -> dict[str, Any]:
    command = callscope_command(tree, "export", "--format", "json", "--no-cache", *flags)
    graph: dict[str, Any] = json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout)
    return graph


def claims_of_callscope(tree: Path, truth: Truth, with_dependencies: bool) -> Iterator[Claim]:
    """The truth ignores no file."""
    return claims_in(export(tree, "--no-ignore", *["--no-dependencies"] * (not with_dependencies)), truth)


def claims_in(graph: dict[str, Any], truth: Truth) -> Iterator[Claim]:
    functions = {f["id"]: f for f in graph["functions"]}
    for call in graph["calls"]:
        callee = functions[call["callee"]]
        known = truth.owner.get((callee.get("file"), callee.get("line")))
        # A macro or local closure declared inside a function is not that function.
        if call["kind"] == "call" and known and known.line == callee["line"] and "closure" not in callee["tags"]:
            yield Claim(call["file"], call["line"], callee["file"], callee["line"], call["confidence"])


def claims_of_table(path: Path) -> Iterator[Claim]:
    for row in path.read_text().splitlines():
        file, line, target_file, target_line = row.split("\t")[:4]
        yield Claim(file, int(line), target_file, int(target_line))


def judged_edges(truth: Truth, claims: Iterator[Claim]) -> dict[Edge, Claim]:
    """The claims that the compiler has a verdict on, as one claim per caller and callee."""
    edges: dict[Edge, Claim] = {}
    for claim in claims:
        caller = truth.owner.get((claim.file, claim.line))
        callee = truth.owner.get((claim.target_file, claim.target_line))
        if not caller or not callee:
            continue
        unseen = (claim.file, claim.line) in truth.skipped or (caller, callee.name) in truth.open_names
        if unseen and (caller, callee) not in truth.edges:
            continue
        if (caller, callee) not in edges or claim.confidence == "exact":
            edges[caller, callee] = claim
    return edges


def truth_path(name: str, folder: str = "truth") -> Path:
    description = corpus.describe(name)
    return description.parent.parent / folder / f"{description.stem}.tsv.xz"


def load(name: str) -> tuple[Path, Truth]:
    tree = corpus.fetch(name)
    return tree, read_truth(truth_path(name), tree)


class Score(NamedTuple):
    """Percentages."""

    precision: float
    recall: float
    exact_precision: float


def score(truth: Truth, found: dict[Edge, Claim]) -> Score:
    right = len(found.keys() & truth.edges.keys())
    exact = [edge in truth.edges for edge, claim in found.items() if claim.confidence == "exact"]
    return Score(
        100 * right / max(len(found), 1), 100 * right / len(truth.edges), 100 * sum(exact) / max(len(exact), 1)
    )


def seeded_sample(items: Collection[Item], most: int) -> list[Item]:
    return random.Random(0).sample(sorted(items), min(most, len(items)))


def source_line(tree: Path, file: str, line: int) -> str:
    return (tree / file).read_text(errors="replace").split("\n")[line - 1].strip()[:140]


def show(title: str, sites: dict[Edge, int], most: int, tree: Path) -> None:
    print(f"{title}: {len(sites)}")
    for edge in seeded_sample(sites, most):
        (caller, callee), line = edge, sites[edge]
        text = source_line(tree, caller.file, line)
        print(f"  {caller.file}:{line} -> {callee.name} {callee.file}:{callee.line}\n      {text}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("corpus")
    parser.add_argument("--edges", type=Path, help="TSV: call file, call line, target file, target line")
    parser.add_argument("--with-dependencies", action="store_true", help="use what this machine has installed")
    parser.add_argument("--show", type=int, default=0, metavar="N")
    parser.add_argument("--need", nargs=2, type=float, default=(0, 0), metavar=("PRECISION", "RECALL"))
    args = parser.parse_args()

    tree, truth = load(args.corpus)
    claims = claims_of_table(args.edges) if args.edges else claims_of_callscope(tree, truth, args.with_dependencies)
    found = judged_edges(truth, claims)
    right = found.keys() & truth.edges.keys()

    if args.show:
        show("missed", {e: n for e, n in truth.edges.items() if e not in right}, args.show, tree)
        show("wrong", {e: c.line for e, c in found.items() if e not in right}, args.show, tree)
    for level in sorted({claim.confidence for claim in found.values()} - {"-"}):
        edges = [edge for edge, claim in found.items() if claim.confidence == level]
        print(f"{level}: {len(edges)} edges, {100 * sum(e in right for e in edges) / len(edges):.1f}% right")
    precision, recall, _ = score(truth, found)
    print(f"{args.corpus}: precision {precision:.1f} recall {recall:.1f} of {len(truth.edges)} edges")
    sys.exit(precision < args.need[0] or recall < args.need[1])


if __name__ == "__main__":
    main()
