"""The JAX jobs of trials.toml: python train.py JOB [WORD...]. Prints what JAX counted."""

import collections
import contextlib
import dataclasses
import os
import resource
import runpy
import sys

import jax
import jax.numpy as jnp
import numpy as np
from jax.experimental.compilation_cache import compilation_cache
from jax.sharding import Mesh, NamedSharding, PartitionSpec

X = np.ones((4, 4), np.float32)
counts = collections.Counter()
jax.monitoring.register_event_listener(lambda event, **_: counts.update([event]))
jax.monitoring.register_event_duration_secs_listener(lambda event, *_, **__: counts.update([event]))


def step(x, *_):
    counts["traces"] += 1
    return jnp.sin(x) @ x


def plain(*_):
    jax.jit(step)(X)


# The cache and its directory


def two_functions():
    plain()
    jax.jit(jnp.cos)(X)


def directory_set(when):
    if when == "late":
        jax.jit(jnp.cos)(X)
    jax.config.update("jax_compilation_cache_dir", "cache")
    plain()


def directory_changed(reset=""):
    jax.config.update("jax_compilation_cache_dir", "first")
    jax.jit(jnp.cos)(X)
    jax.config.update("jax_compilation_cache_dir", "cache")
    if reset:
        compilation_cache.reset_cache()
    counts.clear()
    plain()


def initialized():
    compilation_cache.initialize_cache("cache")
    plain()


def short_of_room():
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (100, limits[1]))
    plain()
    resource.setrlimit(resource.RLIMIT_FSIZE, limits)


def locked_out():
    import filelock

    with filelock.FileLock("cache/.lockfile"):
        plain()


def for_another_cpu():
    """Edits the entry, as if a CPU with an extinct instruction set had written it."""
    import zstandard

    (entry,) = os.scandir("cache")
    with open(entry, "rb") as file:
        raw = zstandard.decompress(file.read())
    with open(entry, "wb") as file:
        file.write(zstandard.compress(raw.replace(b"-xop", b"+xop")))


def hooked(text):
    from jax._src import cache_key

    cache_key.custom_hook = lambda: text
    plain()


def with_option(value):
    jax.jit(step, compiler_options={"xla_cpu_enable_fast_min_max": value == "true"})(X)


def on_device(*indices):
    for index in indices:
        jax.jit(step)(jax.device_put(X, jax.devices()[int(index)]))


def flags_set_late(flags=""):
    os.environ["XLA_FLAGS"] = flags
    jax.devices()
    os.environ["XLA_FLAGS"] = ""
    plain()


# The program


def sized(length, padded_to=0):
    x = np.ones(int(length), np.float32)
    jax.jit(step)(np.pad(x, (0, max(0, int(padded_to) - len(x)))))


def closed_over(rate):
    jax.jit(lambda x: x * float(rate))(X)


def activated(name):
    jax.jit(lambda x: getattr(jnp, name)(x) @ x)(X)


def named(name):
    step.__name__ = name
    plain()


def on_mesh(*axes):
    return NamedSharding(Mesh(np.array(jax.devices()), ("x",)), PartitionSpec(*axes))


def sharded(by):
    sharding = on_mesh("x", None) if by == "rows" else on_mesh(None, "x")
    jax.jit(step, in_shardings=sharding)(X)


def donating(*indices):
    jax.jit(step, donate_argnums=tuple(map(int, indices)))(jax.device_put(X))


def printing():
    def noisy(x):
        jax.debug.print("{}", x.sum())
        return step(x)

    jax.jit(noisy)(X)


def partitioned(factor="1"):
    from jax.experimental.custom_partitioning import custom_partitioning

    def partition(mesh, arguments, result):
        return mesh, lambda x: x * int(factor), on_mesh("x"), (on_mesh("x"),)

    kernel = custom_partitioning(lambda x: x * 1)
    kernel.def_partition(
        partition=partition,
        infer_sharding_from_operands=lambda *_: on_mesh("x"),
        sharding_rule="i j -> i j",
    )
    result = jax.jit(lambda x: kernel(x), in_shardings=on_mesh("x"))(X)
    return int(np.asarray(result)[0, 0])


def with_inner(caches):
    inner = jax.jit(step)

    def outer(x):
        x = inner(x)
        if caches == "cleared":
            jax.clear_caches()
        return inner(x)

    jax.jit(outer)(X)


def locating():
    return int("moved.py" in jax.jit(step).lower(X).compile().as_text())


# The tracing cache


def redefining():
    for rate in (1.0, 2.0, 3.0):
        jax.jit(lambda x, rate=rate: step(x) * rate)(X)


def defining_once():
    scaled = jax.jit(lambda x, rate: step(x) * rate)
    for rate in (1.0, 2.0, 3.0):
        scaled(X, rate)


def called_with(*expressions):
    jitted = jax.jit(step)
    for expression in expressions:
        jitted(X, eval(expression))


class Plain:
    pass


@dataclasses.dataclass(frozen=True)
class ByValue:
    pass


def static(*expressions):
    jitted = jax.jit(step, static_argnums=1)
    for expression in expressions:
        jitted(X, eval(expression))


def in_context(*precisions):
    jitted = jax.jit(step)
    for precision in precisions:
        is_set = precision != "none"
        with jax.default_matmul_precision(precision) if is_set else contextlib.nullcontext():
            jitted(X)


def feeding_back(first):
    jitted = jax.jit(step)
    jitted(jax.device_put(jitted(eval(first)), jax.devices()[0]))


def scanning(where):
    def total(rate):
        return jax.lax.scan(lambda carry, row: (carry + rate * row, None), X[0], X)[0]

    function = jax.jit(total) if where == "inside" else total
    for rate in (1.0, 2.0, 3.0):
        function(rate)


# Slow compiles, and constants in libraries


def growing(how):
    history = X[0, :1] if how == "joined" else jnp.zeros(16)
    for index in range(16):
        if how == "joined":
            history = jnp.concatenate([history, X[0, :1]])
        else:
            history = history.at[index].set(1.0)


def initialising(how):
    def make():
        return [jnp.zeros((rows, columns)) for rows in range(1, 14) for columns in range(1, 14)]

    (jax.jit(make) if how == "jitted" else make)()


def scheduled(how, steps):
    import optax

    schedule = optax.cosine_decay_schedule(1e-3, int(steps))
    injected = optax.inject_hyperparams(optax.adam)(learning_rate=0.0)
    optimizer = injected if how == "injected" else optax.adam(schedule)
    state = optimizer.init(X)
    if how == "injected":
        state.hyperparams["learning_rate"] = schedule(5)
    jax.jit(lambda x, state: optimizer.update(x, state))(X, state)


def sampling(how, seed):
    import numpyro
    from numpyro.distributions import Normal
    from numpyro.infer import MCMC, NUTS

    def model(data):
        numpyro.sample("data", Normal(numpyro.sample("mean", Normal())), obs=data)

    settings = {"num_warmup": 2, "num_samples": 2, "progress_bar": False}
    sampler = MCMC(NUTS(model), jit_model_args=how == "passed", **settings)
    sampler.run(jax.random.key(0), np.random.default_rng(int(seed)).normal(size=9))


def snippet():
    """The trial's `code`, or its `cure`."""
    with open("job.py", "w") as file:
        file.write(os.environ["CODE"])
    runpy.run_path("job.py", {"jax": jax, "jnp": jnp, "np": np}, "__main__")


name, *words = sys.argv[1:] or ["plain"]
value = globals()[name](*words)
hits = counts["/jax/compilation_cache/cache_hits"]
compiles = counts["/jax/core/compile/backend_compile_duration"] - hits
print(f"hits={hits} compiles={compiles} traces={counts['traces']} value={value}")
