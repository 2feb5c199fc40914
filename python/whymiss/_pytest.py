"""The pytest plugin: the `whymiss` marker, and `pytest --whymiss`. Unused, it loads nothing."""

from __future__ import annotations

import contextlib
import json
import os
import tempfile
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import pytest

_FOLDER = "whymiss_folder"
_MAX_FUNCTIONS = 5


def pytest_addoption(parser: pytest.Parser) -> None:
    about = "end with the suite's costliest compiles, and the causes of its recompiles"
    parser.getgroup("whymiss").addoption("--whymiss", action="store_true", help=about)


def pytest_configure(config: pytest.Config) -> None:
    about = "fail if the test compiles more, starting from empty in-memory caches"
    config.addinivalue_line("markers", f"whymiss(max_compiles=1, expect_hits=False): {about}")
    if config.getoption("whymiss"):
        config.pluginmanager.register(_Suite(config))


def pytest_runtest_setup(item: pytest.Item) -> None:
    if (marker := item.get_closest_marker("whymiss")) is None:
        return
    from ._watch import empty_caches, watch

    run = type(item).runtest
    has_conditions = marker.args or marker.kwargs

    def run_watched() -> None:
        __tracebackhide__ = True
        empty_caches()
        with watch(*marker.args, **marker.kwargs) if has_conditions else watch(max_compiles=1):
            run(item)

    # Unlike a fixture or a wrapper of the hook, this fails the test itself in every pytest.
    item.runtest = run_watched  # type: ignore[method-assign]


class _Suite:
    """Each process records to one folder, as one run. Under xdist, the controller answers."""

    def __init__(self, config: pytest.Config) -> None:
        from ._watch import blocks

        given = getattr(config, "workerinput", {}).get(_FOLDER)
        self._cleanup, self._recording = contextlib.ExitStack(), contextlib.ExitStack()
        self._folder = given or self._cleanup.enter_context(
            tempfile.TemporaryDirectory(prefix="whymiss-")
        )
        path = os.path.join(
            self._folder, f"suite.worker{os.getpid()}.zip" if given else "suite.zip"
        )
        self._recording.enter_context(blocks().record(path, run=os.path.basename(self._folder)))
        config.add_cleanup(self._cleanup.close)
        config.add_cleanup(self._recording.close)
        if config.pluginmanager.hasplugin("xdist"):
            config.pluginmanager.register(_Workers(self._folder))

    def pytest_sessionfinish(self) -> None:
        self._recording.close()

    def pytest_terminal_summary(self, terminalreporter: Any, config: pytest.Config) -> None:
        from ._command import ask

        if hasattr(config, "workerinput"):
            return
        terminalreporter.section("whymiss")
        terminalreporter.line(ask("inspect", self._folder, "--short")[1].rstrip())
        functions = json.loads(ask("inspect", self._folder, "--json")[1])["functions"]
        own = [it for it in functions if not it["is_operation"]][:_MAX_FUNCTIONS]
        if own:
            terminalreporter.line("\nThe costliest:")
        for it in own:
            seconds = sum(value or 0 for name, value in it.items() if name.endswith("_seconds"))
            terminalreporter.line(
                f"  {seconds:7.2f} s  {it['compiles'] + it['hits']:4} x  {it['name']}"
            )


class _Workers:
    def __init__(self, folder: str) -> None:
        self._folder = folder

    def pytest_configure_node(self, node: Any) -> None:
        node.workerinput[_FOLDER] = self._folder
