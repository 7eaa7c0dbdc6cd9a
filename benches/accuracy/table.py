#!/usr/bin/env python3
"""Print callscope's accuracy on every corpus, and fail if one falls below its floor.

    table.py                       all corpora, with a release build of this checkout
    table.py --one-per-language    only the smallest of each language
    table.py go-std tokio          only these

Set CALLSCOPE to score another binary.
"""

import argparse
import os
import subprocess
import sys
import tomllib

import corpus
import score

CHECKOUT = corpus.HERE.parent.parent
LEAST_EXACT_PRECISION = 99
ONE_PER_LANGUAGE = ("go-std", "regex-automata", "libgit2", "leveldb", "guava", "kotlin-ir", "dnlib", "fastapi", "rxjs")


def main() -> None:
    floors: dict[str, dict[str, float]] = tomllib.loads((corpus.HERE / "floors.toml").read_text())
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    choice = parser.add_mutually_exclusive_group()
    choice.add_argument("corpora", nargs="*", default=list(floors))
    choice.add_argument("--one-per-language", action="store_true")
    parser.add_argument("--with-dependencies", action="store_true", help="use what this machine has installed")
    args = parser.parse_args()
    if unknown := set(args.corpora) - set(floors):
        parser.error(f"no corpus is called {min(unknown)}; try one of {', '.join(floors)}")
    if "CALLSCOPE" not in os.environ:
        subprocess.run(["cargo", "build", "--release"], cwd=CHECKOUT, check=True)
        os.environ["CALLSCOPE"] = str(CHECKOUT / "target/release/callscope")

    print("| Corpus | Edges | Precision | Recall | Precision of `exact` |\n| --- | ---: | ---: | ---: | ---: |")
    fallen = []
    for name in ONE_PER_LANGUAGE if args.one_per_language else args.corpora:
        tree, truth = score.load(name)
        claims = score.claims_of_callscope(tree, truth, args.with_dependencies)
        scored = score.score(truth, score.judged_edges(truth, claims))
        print(f"| {name} | {len(truth.edges):,} | {' | '.join(f'{share:.2f}' for share in scored)} |", flush=True)
        floor = score.Score(floors[name]["precision"], floors[name]["recall"], LEAST_EXACT_PRECISION)
        if any(share < least for share, least in zip(scored, floor, strict=True)):
            fallen.append(name)
    if fallen:
        sys.exit(f"below the floor: {', '.join(fallen)}")


if __name__ == "__main__":
    main()
