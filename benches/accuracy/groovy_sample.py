#!/usr/bin/env python3
"""Draw calls at random from a tree's Groovy source, and print what each was bound to.

    callscope export TREE --no-dependencies --format json > graph.json
    groovy_sample.py graph.json SEED COUNT

Calls are found in the text, so one that callscope has missed is drawn as well. Only those are kept
whose name some Java function of the tree has. Which of them do run Java code is for a reader to label.
"""

import json
import random
import re
import sys
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

NOT_CODE = re.compile(r"""//.*|/\*[\s\S]*?\*/|'''[\s\S]*?'''|\"\"\"[\s\S]*?\"\"\"|'(\\.|[^'\\\n])*'|"(\\.|[^"\\\n])*\"""")
# A name before brackets, a closure or the first argument of a call without brackets.
CALL = re.compile(r"(?<![\w@])([A-Za-z_]\w*)(?=\(| *\{| +(?!(?:as|in|instanceof)\b)[\w'])")
DECLARATION = re.compile(r"\b(def|void|class|interface|trait|enum|extends|implements|import|package) +[\w.]*$")


def written_calls(text: str) -> Iterator[tuple[int, str]]:
    """Each line's number with each name that it seems to call."""
    code = NOT_CODE.sub(lambda found: ("" if found[0][0] == "/" else "''") + "\n" * found[0].count("\n"), text)
    for number, line in enumerate(code.split("\n"), 1):
        for found in CALL.finditer(line):
            is_type = found[1][0].isupper() and line[found.end()] != "("
            if not is_type and not DECLARATION.search(line[: found.start()]):
                yield number, found[1]


def main() -> None:
    graph, seed, count = json.loads(Path(sys.argv[1]).read_text()), int(sys.argv[2]), int(sys.argv[3])
    functions = {function["id"]: function for function in graph["functions"]}
    in_java = {it["name"] for it in functions.values() if it.get("file") and it["language"] == "java"}
    bound = defaultdict(list)
    for call in graph["calls"]:
        callee = functions[call["callee"]]
        title = f"{callee['qualified']}{callee.get('parameters', '')} in {callee.get('language')}"
        bound[call.get("file"), call.get("line"), callee["name"]].append(f"{call['confidence']} {call['kind']} {title}")
    calls = []
    for path in sorted(file["path"] for file in graph["files"] if file["language"] == "groovy"):
        text = Path(graph["root"], path).read_text(errors="replace")
        lines = text.split("\n")
        calls += [(path, number, name, lines[number - 1]) for number, name in written_calls(text) if name in in_java]
    random.Random(seed).shuffle(calls)
    for path, number, name, line in calls[:count]:
        print(f"{path}:{number} {name}\n    {line.strip()}\n    {'; '.join(bound[path, number, name]) or 'nothing'}")


if __name__ == "__main__":
    main()
