"""The inputs of a JAX key, read from JAX's objects."""

from __future__ import annotations

import base64
import contextlib
import os
import sys
from collections.abc import Mapping
from typing import Any

from .jax_private import Missing, private_part
from .privacy import chosen_variables, plain_values, without_credentials

# Besides these, the variables that set one of JAX's options are stored.
_JAX_VARIABLES = ("XLA_FLAGS", "LIBTPU_INIT_ARGS", "PYTHONHASHSEED", "CUDA_VISIBLE_DEVICES")
_PGLE_MARKER = b"pgle profiled"


def jax_options() -> dict[str, Any]:
    """As this thread sees them, so with any context manager applied."""
    config = sys.modules["jax"].config
    if isinstance(getattr(type(config), "values", None), property):
        return dict(config.values)
    return {name: getattr(config, name, value) for name, value in config.values.items()}


def jax_option(name: str, default: Any = None) -> Any:
    """One of those, which is much quicker to get."""
    config = sys.modules["jax"].config
    return getattr(config, name) if hasattr(config, name) else jax_options().get(name, default)


def options_describe_model(compile_options: Any) -> bool:
    """A profile names the model's instructions, and layouts give its arrays' shapes."""
    build = compile_options.executable_build_options
    has_profile = (build.fdo_profile or _PGLE_MARKER) != _PGLE_MARKER
    return bool(has_profile or compile_options.argument_layouts or build.result_layout)


def describe_config(
    settings: Mapping[str, Any], hashed: Mapping[str, bytes], values: Mapping[str, Any]
) -> dict[str, Any]:
    """What was hashed is believed before the arguments, whose names may change."""
    options = plain_values(values)
    names = [name for name in os.environ if name.isupper() and name.lower() in options]
    option_variables = chosen_variables(names)
    compression = hashed.get("compression", b"").decode() or settings.get("compression_algorithm")
    return {
        "framework": "jax",
        "jax_version": sys.modules["jax"].__version__,
        "jaxlib_version": sys.modules["jaxlib.version"].__version__,
        "python_version": ".".join(map(str, sys.version_info[:3])),
        "env": {
            **{name: without_credentials(value) for name, value in option_variables.items()},
            **chosen_variables(_JAX_VARIABLES),
        },
        **({"compression": compression} if compression else {}),
        **({"custom_hook": hashed.get("custom_hook", b"").decode()} if hashed else {}),
        "ignore_callbacks": _ignored_callbacks(settings, options),
        "config": options,
    }


def flag_settings(prefixes: list[str]) -> dict[str, list[str]]:
    return {"argv": _flag_arguments(("--xla", *prefixes)), "extra_flag_prefixes": prefixes}


def describe_devices(backend: Any, devices: list[Any]) -> dict[str, Any]:
    return {
        "platform": backend.platform,
        "platform_version": backend.platform_version,
        "runtime_type": backend.runtime_type,
        "devices": [
            {"id": device.id, "kind": device.device_kind, "process_index": device.process_index}
            for device in devices
        ],
    }


def describe_topology(devices: list[Any]) -> dict[str, Any]:
    """Each release and back end offers a serialized form, a fingerprint, both or neither."""
    get_topology = getattr(private_part("lib.xla_client"), "get_topology_for_devices", None)
    if get_topology is None:
        raise Missing("lib.xla_client.get_topology_for_devices")
    offered = {}
    with contextlib.suppress(Exception):
        topology = get_topology(devices)
        with contextlib.suppress(Exception):
            offered["serialized"] = base64.b64encode(topology.serialize()).decode()
        offered["fingerprint"] = f"{topology.fingerprint():016x}"
    return offered or {"has_description": False}


def _flag_arguments(prefixes: tuple[str, ...]) -> list[str]:
    """The script's name, then only the arguments that JAX takes for flags."""
    script = [os.path.basename(path) for path in sys.argv[:1]]
    names = [name for name in script if not name.startswith(prefixes)]
    return names + [argument for argument in sys.argv if argument.startswith(prefixes)]


def _ignored_callbacks(key_arguments: Mapping[str, Any], options: Mapping[str, Any]) -> str:
    if "ignore_callbacks" in key_arguments:
        return str(key_arguments["ignore_callbacks"].name.lower())
    configured = options.get("jax_remove_custom_partitioning_ptr_from_cache_key")
    ignored = key_arguments.get("ignore_custom_partitioning", configured)
    return "custom_partitioning" if ignored else "no"
