"""The quick trials of advice. `./dev advice` runs them all."""

import json

import pytest

from tools.advice import trial

QUICK = {name: it for name, it in trial.load().items() if it.quick}


@pytest.mark.parametrize("name", QUICK)
def test_the_advice_works(name):
    assert QUICK[name].run().startswith(QUICK[name].works)


def test_what_the_docs_call_tried_has_not_changed_since():
    trials, tried = trial.load(), json.loads(trial.TRIED.read_text())
    changed = [
        name for name, it in tried.items() if name not in trials or it != trials[name].record()
    ]
    assert changed == [], "run ./dev advice --new"
