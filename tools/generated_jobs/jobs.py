"""A job from a seed: a form of call, a nest of arguments, and up to two planted faults."""

from __future__ import annotations

import textwrap
from dataclasses import dataclass, field
from random import Random

FUNCTION = "the function"
# Each makes `call` from `jitted`. The first argument is always one float array.
FORMS = {
    "jit": "call = jitted",
    "grad": "call = jax.grad(jitted)",
    "jvp": "call = lambda w, *rest: jax.jvp(lambda w: jitted(w, *rest), (w,), (w,))",
    "vmap": "call = lambda *all: jax.vmap(lambda *some: jitted(*some, *all[N:]))(*all[:N])",
    "pmap": "call = jitted",
    "shard_map": "call = jitted",
    "warm-up": "call = jitted",
    "scan": "call = lambda *all: jax.lax.scan(jitted, None, all)",
}
WRAPPERS = {
    "pmap": "jax.pmap({}, static_broadcasted_argnums=STATIC)",
    "shard_map": "jax.jit(over_devices({}))",
    "scan": "{}",
}
ARRAY = "ones(2, 3)"
# What takes an array's place. The job's loop counts `step` from 0 to 2.
FAULTS_OF_ARRAYS = {
    "shape": "ones(2, 3 + step)",
    "dtype": "ones(2, 3).astype(['float32', 'int32', 'float16'][step])",
    "None": f"({ARRAY} if step else None)",
    "length": f"[{ARRAY}] * (1 + step)",
    "weak": "(jnp.float32(1) if step else 1.0)",
    "placement": f"(jax.device_put({ARRAY}, jax.devices()[1]) if step else {ARRAY})",
}
FAULTS_OF_VALUES = {
    "number": "0.5 + step",
    "text": "f'size {step}'",
    "object": "Plain()",
    "lambda": "(lambda: 0)",
}
SOUND_VALUES = ["3", "'relu'", "(1, 2)", "None", "SHARED", "jnp.tanh", "float('1.5')"]


@dataclass
class Slot:
    path: str
    is_array: bool
    code: str


@dataclass
class Job:
    seed: int
    form: str = ""
    source: str = ""
    planted: set[str] = field(default_factory=set)


def generate(seed: int) -> Job:
    random, slots = Random(seed), list[Slot]()
    form = random.choice(list(FORMS))
    names = ["w", *random.sample(["state", "batch", "carry"], random.randint(1, 2))]
    has_statics = form not in ("shard_map", "scan")
    statics = random.sample(["config", "mode"], random.randint(0, 2) * has_statics)
    paths = [f"xs[{index}]" if form == "scan" else name for index, name in enumerate(names)]
    nests = [ARRAY, *(_nest(random, slots, path, 3) for path in paths[1:])]
    nests += [_static(random, slots, name, 2) for name in statics]
    job = Job(seed, form)
    is_remade = random.random() < 0.12 and form != "warm-up"
    for slot in random.sample(slots, min(len(slots), random.choice([0, 0, 1, 1, 2]))):
        faults = FAULTS_OF_ARRAYS if slot.is_array else FAULTS_OF_VALUES
        usable = [it for it in faults if it not in ("weak", "placement") or form in ("jit", "grad")]
        slot.code = faults[random.choice(usable)]
        job.planted.add(slot.path)
    job.planted |= {FUNCTION} if is_remade else set()
    parameters = ", ".join(names + statics)
    wrapper = WRAPPERS.get(form, "jax.jit({}, static_argnums=STATIC)")
    making = f"""\
def work({"_, all" if form == "scan" else parameters}):
    return {"None, total(all)" if form == "scan" else f"total(({', '.join(names)}))"}
jitted = {wrapper.format("work")}
{FORMS[form]}
"""
    arguments = f"[{', '.join(nests)}]".format(*(it.code for it in slots))
    calling = f"arguments = {arguments}\n"
    if form == "warm-up":
        calling += (
            "in_thread(jitted.lower(*arguments).compile) if step == 0 else call(*arguments)\n"
        )
    else:
        calling += "call(*arguments)\n"
    body = textwrap.indent(making * is_remade + calling, "    ")
    settings = f"N, STATIC = {len(names)}, {tuple(range(len(names), len(names + statics)))}\n"
    job.source = f"{settings}{making * (not is_remade)}for step in range(3):\n{body}"
    return job


def _slot(slots: list[Slot], slot: Slot) -> str:
    slots.append(slot)
    return f"{{{len(slots) - 1}}}"


def _nest(random: Random, slots: list[Slot], path: str, depth: int) -> str:
    def inner(step: str) -> str:
        return _nest(random, slots, path + step, depth - 1)

    kind = random.choice(["array", "dict", "list", "pair", "layer", "node"]) if depth else "array"
    if kind == "dict":
        return "dict(a={}, b={})".format(inner("['a']"), inner("['b']"))
    if kind == "list":
        return f"[{inner('[0]')}, {inner('[1]')}]"
    if kind == "pair":
        return f"Pair({inner('.left')}, {inner('.right')})"
    if kind == "layer":
        return f"Layer({inner('.weight')}, {_static(random, slots, path + '.rate', 1)})"
    if kind == "node":
        return f"Node({inner('.value')}, {_static(random, slots, path + '.tag', 0)})"
    return _slot(slots, Slot(path, True, random.choice([ARRAY, f"jnp.asarray({ARRAY})"])))


def _static(random: Random, slots: list[Slot], path: str, depth: int) -> str:
    if depth and random.random() < 0.6:
        fields = (_static(random, slots, f"{path}.{it}", depth - 1) for it in ("first", "second"))
        return f"Settings({', '.join(fields)})"
    return _slot(slots, Slot(path, False, random.choice(SOUND_VALUES)))
