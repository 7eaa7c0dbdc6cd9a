#!/usr/bin/env python3
"""Scores callscope's routes and requests against what a framework itself says of an application.

Run it with the application's own Python, in its folder. It imports the application, so use it only
on code that you trust.

    applications.py fastapi PACKAGE.MODULE:APP    the routes, against the app's own list
    applications.py django SETTINGS.MODULE        the same, and the requests against a run of the tests
"""

import argparse
import importlib
import inspect
import json
import os
import subprocess
import sys
import unittest
from collections import defaultdict
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

# A function by its file and its name.
Place = tuple[str, str]
# A method, a whole path and a handler.
Route = tuple[str, str, Place]


class Graph:
    def __init__(self) -> None:
        command = [os.environ.get("CALLSCOPE", "callscope"), "export", "--format=json"]
        graph = json.loads(subprocess.run(command, check=True, capture_output=True).stdout)
        self.functions = {function["id"]: function for function in graph["functions"]}
        self.calls = defaultdict(list)
        for call in graph["calls"]:
            self.calls[call["caller"]].append(call)

    def place(self, function: int) -> Place:
        return self.functions[function].get("file") or "", self.functions[function]["name"]

    def routes(self) -> Iterator[Route]:
        for number, function in self.functions.items():
            for alias in function["alias"].split(", ") if "route" in function["tags"] else []:
                method, path = alias.split(" ", 1)
                yield method, path, self.place(number)

    def requested_by(self, test: Place) -> set[Place]:
        """The handlers that the test requests, itself or through its helpers."""
        seen = {number for number in self.functions if self.place(number) == test}
        stack, handlers = list(seen), set()
        while stack:
            for call in self.calls[stack.pop()]:
                callee = call["callee"]
                if call["reason"] == "requests":
                    handlers.add(self.place(callee))
                elif "test" in self.functions[callee]["tags"] and callee not in seen:
                    seen.add(callee)
                    stack.append(callee)
        return handlers


def place_of(function: Callable[..., Any]) -> Place | None:
    """None for a function outside the tree."""
    function = inspect.unwrap(function)
    path = Path(inspect.getsourcefile(function) or "/").resolve()
    is_inside = path.is_relative_to(Path.cwd()) and "site-packages" not in path.parts
    return (path.relative_to(Path.cwd()).as_posix(), function.__name__) if is_inside else None


def fastapi_routes(router: Any, prefix: str = "") -> Iterator[Route]:
    for route in router.routes:
        if getattr(route, "routes", None):
            yield from fastapi_routes(route, prefix + route.path)
        elif hasattr(route, "endpoint") and (place := place_of(route.endpoint)):
            for method in getattr(route, "methods", ["WEBSOCKET"]):
                yield method, prefix + route.path, place


def django_routes(resolver: Any, prefix: str = "/") -> Iterator[Route]:
    for entry in resolver.url_patterns:
        path = prefix + str(entry.pattern).lstrip("^").rstrip("$")
        if hasattr(entry, "url_patterns"):
            yield from django_routes(entry, path)
        elif place := place_of(entry.callback):
            yield "ANY", path, place


def django_requests() -> dict[Place, set[Place]]:
    """Runs the tests, and notes which of the tree's views each one's own code requests."""
    handler = importlib.import_module("django.core.handlers.base").BaseHandler
    resolve, served = handler.resolve_request, defaultdict(set)

    def noting(self: Any, request: Any) -> Any:
        match = resolve(self, request)
        frames = [frame for frame, _ in importlib.import_module("traceback").walk_stack(None)]
        # `follow=True` and `assertRedirects` make requests that no test has written.
        is_redirect = any(
            "redirect" in frame.f_code.co_name.lower() and "django" in frame.f_code.co_filename for frame in frames
        )
        cases = (frame.f_locals.get("self") for frame in frames)
        case = next((it for it in cases if isinstance(it, unittest.TestCase)), None)
        if case and not is_redirect:
            test, view = place_of(getattr(type(case), case.id().rsplit(".")[-1])), place_of(match.func)
            if test and view:
                served[test].add(view)
        return match

    handler.resolve_request = noting
    runner = importlib.import_module("django.test.utils").get_runner(importlib.import_module("django.conf").settings)
    runner(verbosity=0, parallel=1).run_tests([])
    return served


def report_routes(graph: Graph, truth: set[Route]) -> None:
    found = set(graph.routes())
    print(f"routes: {len(truth & found)} of {len(truth)} found, and {len(found - truth)} that are not listed")
    for mark, routes in (("missed", truth - found), ("extra", found - truth)):
        for method, path, (file, name) in sorted(routes):
            print(f"  {mark}: {method} {path} {file}:{name}")


def report_requests(graph: Graph, served: dict[Place, set[Place]]) -> None:
    tied = {test: graph.requested_by(test) for test in served}
    whole = sum(views <= tied[test] for test, views in served.items())
    extra = sum(bool(tied[test] - views) for test, views in served.items())
    print(f"tests: {whole} of {len(served)} are tied to every handler that ran, and {extra} also to another")
    for test, views in sorted(served.items()):
        if tied[test] != views:
            print(f"  {':'.join(test)}: missed {sorted(views - tied[test])}, extra {sorted(tied[test] - views)}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("framework", choices=["django", "fastapi"])
    parser.add_argument("module")
    arguments = parser.parse_args()
    graph = Graph()
    sys.path.insert(0, os.getcwd())
    if arguments.framework == "fastapi":
        module, app = arguments.module.split(":")
        report_routes(graph, set(fastapi_routes(getattr(importlib.import_module(module), app))))
        return
    os.environ["DJANGO_SETTINGS_MODULE"] = arguments.module
    importlib.import_module("django").setup()
    report_routes(graph, set(django_routes(importlib.import_module("django.urls").get_resolver())))
    report_requests(graph, django_requests())


if __name__ == "__main__":
    main()
