#!/usr/bin/env python3
"""Judge each call site that the compiler resolved, inside the tree or out. docs/accuracy.md gives the method.

    eval "$(dependencies.sh mdbook)"
    outside.py mdbook --show 20                 with a sample of the misses
    outside.py mdbook --no-dependencies

Set CALLSCOPE to score a binary other than the one on PATH.
"""

import argparse
import random
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import corpus
import score

Rows = dict[str, list[list[str]]]
Record = dict[str, Any]

# Best first: a site with several edges gets the best of their verdicts.
VERDICTS = ("tree", "named", "tree-wrong", "misnamed", "bare", "unresolved", "absent")
HOMES = ("in tree", "standard", "dependency")
CONSTRUCTORS = ("__init__", "__new__", "constructor")
WORD = re.compile(r"[\w$#]+")


class Site(NamedTuple):
    file: str
    line: int
    name: str
    home: str
    target: str  # `file:line` in the tree, or else a qualified name
    packages: tuple[str, ...] = ()


def sites_of(rows: Rows) -> Iterator[Site]:
    for file, line, name, target_file, target_line in rows["call"]:
        yield Site(file, int(line), name, "in tree", f"{target_file}:{target_line}")
    for file, line, name, cell, qualified in rows["outside"]:
        home = "standard" if cell.startswith("std:") else "dependency"
        yield Site(file, int(line), name, home, qualified, tuple(cell.removeprefix("std:").split(",")))


@cache
def lines_of(path: Path) -> list[bytes]:
    return path.read_bytes().split(b"\n")


def written_name(call: Record, tree: Path) -> str:
    text = lines_of(tree / call["file"])[call["line"] - 1][call.get("column", 1) - 1 :]
    return match[0] if (match := WORD.match(text.decode(errors="replace"))) else ""


def bare_name(function: Record) -> str:
    """A constructor goes by the name of its class."""
    words = WORD.findall(function["qualified"])
    return str(words[-2] if function["name"] in CONSTRUCTORS and len(words) > 1 else function["name"])


class Judge:
    def __init__(self, rows: Rows, graph: Record, tree: Path) -> None:
        self.files = {file for file, _ in rows["file"]}
        skipped = {(file, n) for file, first, last in rows["skip"] for n in range(int(first), int(last) + 1)}
        self.sites = [site for site in sites_of(rows) if site[:2] not in skipped]
        self.bound = {(site.file, site.line, site.target) for site in self.sites}
        known = sorted({package for site in self.sites for package in site.packages}, key=len, reverse=True)
        self.known = re.compile(rf"(?:node:|.*node_modules/(?:@types/)?)?({'|'.join(map(re.escape, known))})(?![\w-])")
        functions = {function["id"]: function for function in graph["functions"]}
        self.calls: dict[tuple[str, int], list[Record]] = defaultdict(list)
        for call in graph["calls"]:
            if call["kind"] == "call" and call["file"] in self.files:
                found = {"callee": functions[call["callee"]], "written": written_name(call, tree)}
                self.calls[call["file"], call["line"]].append(call | found)

    def verdict(self, site: Site, call: Record) -> str | None:
        """None if `call` is some other call on the site's line."""
        callee = call["callee"]
        place = f"{callee.get('file')}:{callee.get('line')}"
        if place == site.target:
            return "tree"
        if site.name not in (call["written"], callee["name"]) or (site.file, site.line, place) in self.bound:
            return None
        if "unresolved" in callee["tags"]:
            return "unresolved"
        if callee.get("file") in self.files:
            return "tree-wrong"
        if site.home == "in tree":
            return "misnamed"
        if callee["qualified"] == callee["name"] and call["confidence"] != "exact":
            return "bare"
        # Built-in names such as `dict.get` start with no package, and a default import has no name of its own.
        package = self.known.match(callee["qualified"])
        same_package = package[1] in site.packages if package else site.home == "standard"
        names = (site.name, WORD.findall(site.target)[-1], "default")
        same_name = callee["name"] in names or bare_name(callee) in names or callee["qualified"] in site.packages
        return "named" if same_package and same_name else "misnamed"

    def outcome(self, site: Site) -> tuple[str, str]:
        """The site's verdict, and the callee that earned it."""
        found = [(self.verdict(site, call), call["callee"]["qualified"]) for call in self.calls[site.file, site.line]]
        judged = [(verdict, name) for verdict, name in found if verdict]
        return min(judged, key=lambda each: VERDICTS.index(each[0]), default=("absent", ""))


def report(rows: Rows, graph: Record, tree: Path, most: int) -> None:
    judge = Judge(rows, graph, tree)
    outcomes = {site: judge.outcome(site) for site in judge.sites}
    for verdict in VERDICTS[2:] if most else ():
        sites = sorted(site for site, (found, _) in outcomes.items() if found == verdict)
        print(f"{verdict}: {len(sites)}")
        for site in random.Random(0).sample(sites, min(most, len(sites))):
            text = lines_of(tree / site.file)[site.line - 1].decode(errors="replace").strip()
            print(f"  {site.file}:{site.line} -> {site.target}, reported as {outcomes[site][1] or 'nothing'}")
            print(f"      {text[:140]}")
    print(f"{'% of sites':<11}{'sites':>6}" + "".join(f"{verdict:>11}" for verdict in VERDICTS))
    for home in (*HOMES, "all"):
        counts = Counter(found for site, (found, _) in outcomes.items() if home in (site.home, "all"))
        shares = (100 * counts[verdict] / max(counts.total(), 1) for verdict in VERDICTS)
        print(f"{home:<11}{counts.total():>6}" + "".join(f"{share:>11.1f}" for share in shares))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("corpus")
    parser.add_argument("--show", type=int, default=0, metavar="N")
    parser.add_argument("--no-dependencies", action="store_true")
    args = parser.parse_args()

    tree, truth = score.load(args.corpus)
    graph = score.export(tree, *["--no-dependencies"] * args.no_dependencies)
    report(score.read_rows(corpus.HERE / "truth" / f"{args.corpus}.tsv.xz"), graph, tree, args.show)
    scored = score.score(truth, score.judged_edges(truth, score.claims_in(graph, truth)))
    print(f"within the tree: precision {scored.precision:.1f} recall {scored.recall:.1f}")


if __name__ == "__main__":
    main()
