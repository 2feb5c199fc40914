"""Why a function compiled again, from captures of real JAX."""

import json

import pytest
from captures import MIDDLE, NEWEST, OLDEST, captured

from tools import releases
from tools._captured import report_of

JOB = """
import jax, numpy as np

def function(name, **options):
    def body(state, rate=1.0):
        return jax.tree_util.tree_map(lambda x: x * 2, state)
    body.__name__ = name
    return jax.jit(body, **options)

x = np.ones(4, "float32")
ragged, nested, precise, fine = map(function, "ragged nested precise fine".split())
counted = function("counted", static_argnames="rate")
for step in range(3):
    ragged({"tokens": x[step:]})
    nested({f"layer{step}": x})
    counted(x, rate=step)
    function("anew")(x)
    fine(x)
    with jax.default_matmul_precision(["bfloat16", "tensorfloat32", "float32"][step]):
        precise(x)
"""


@pytest.mark.parametrize("release", [OLDEST, MIDDLE, NEWEST])
def test_each_repeat_has_its_reason_and_its_line(release, tmp_path):
    (tmp_path / "train.py").write_text(JOB)
    capture = captured(release, tmp_path, "train.py", env=releases.cpu_environment())
    report = report_of("inspect", capture.path)
    repeats = {it["summary"].split()[0]: it for it in report["findings"] if it["seconds"]}
    expected = {
        "ragged": ("argument-type-changed", "state['tokens']", "train.py:14"),
        "nested": ("argument-structure-changed", "state['layer1']", "train.py:15"),
        "counted": ("static-argument-changed", "`rate`", "train.py:16"),
        "anew": ("function-redefined", "train.py:5", "train.py:17"),
        "precise": ("trace-context-changed", "jax_default_matmul_precision", "train.py:20"),
    }
    assert set(repeats) == set(expected)
    for function, words in expected.items():
        assert [it for it in words if it not in json.dumps(repeats[function])] == []
    compiles = {it["name"]: it["compiles"] for it in report["functions"]}
    assert compiles == {"fine": 1, **dict.fromkeys(expected, 3)}


STATIC_OBJECTS = """
import collections, dataclasses, itertools, jax

serial = itertools.count()

@dataclasses.dataclass(unsafe_hash=True)
class Layer:
    noise: float
    label: int = dataclasses.field(default_factory=serial.__next__, compare=False)

    def __post_init__(self):
        self.serial = next(serial)

Optimizer = collections.namedtuple("Optimizer", "init update")
scale = jax.jit(lambda layer, x: x * layer.noise, static_argnums=0)
update = jax.jit(lambda tx, x: tx.update(x), static_argnums=0)
for noise in (1.0, 2.0, 3.0):
    scale(Layer(noise), 1.0)
    update(Optimizer(lambda: 0, lambda x: -x), 1.0)
"""


def test_a_static_object_is_shown_by_what_is_compared(tmp_path):
    (tmp_path / "train.py").write_text(STATIC_OBJECTS)
    capture = captured(NEWEST, tmp_path, "train.py", env=releases.cpu_environment())
    report = report_of("inspect", capture.path)
    evidence = [row for it in report["findings"] for row in it["evidence"]]
    assert {it["label"]: it["value"] for it in evidence if it["kind"] == "program"} == {
        "layer.noise": "1.0 → 2.0 → 3.0",
        "tx": "Optimizer #1 → Optimizer #2 → Optimizer #3",
    }


OPERATIONS = """
import jax, jax.numpy as jnp
from jax.experimental.ode import odeint

x = jnp.ones(3)
for rate in (2.0, 3.0, 4.0):
    odeint(lambda y, t: -rate * y, x, jnp.arange(2.0))
    jax.scipy.sparse.linalg.cg(lambda y: rate * y, x)
    x.at[int(rate) - 2].add(rate)
for function in (jnp.sin, lambda y: y * y + 1, lambda y: jnp.tanh(jnp.exp(y)) * y + y - 2):
    jnp.piecewise(x, [x > 0], [function, 0])
"""


@pytest.mark.parametrize("release", [MIDDLE, NEWEST])
def test_an_operation_is_blamed_only_for_one_function_made_anew(release, tmp_path):
    (tmp_path / "train.py").write_text(OPERATIONS)
    capture = captured(release, tmp_path, "train.py", env=releases.cpu_environment())
    report = report_of("inspect", capture.path)
    repeats = [it for it in report["findings"] if it["seconds"]]
    assert capture.errors == []
    assert sorted((it["id"], it["summary"].split(" runs")[0]) for it in repeats) == [
        ("operation-given-new-function", "_odeint_wrapper compiled 3 times: odeint"),
        ("operation-given-new-function", "while compiled 3 times: cg"),
    ]


SCALED = """
import sys, jax, numpy as np

@jax.jit
def step(x):
    return 0.5 * x * (1.0 + jax.numpy.tanh(x)) / float(sys.argv[1])

step(np.ones(4, "float32"))
"""


def test_a_constant_that_takes_the_value_of_another_is_no_change_of_order(tmp_path):
    (tmp_path / "train.py").write_text(SCALED)
    paths = [
        captured(NEWEST, tmp_path, "train.py", scale).path.rename(tmp_path / f"{scale}.zip")
        for scale in ("1.0", "0.5")
    ]
    (pair,) = report_of("diff", *paths)["pairs"]
    assert [it["summary"] for it in pair["findings"]] == [
        "A constant that is baked into the program went from 1.0 to 0.5."
    ]
