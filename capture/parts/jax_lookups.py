"""Writes the files of one JAX lookup. With one that cannot be had, whymiss still uses the rest."""

from __future__ import annotations

import contextlib
import os
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from .capture_file import to_json
from .jax_hashing import HashedEntry
from .jax_inputs import (
    describe_config,
    describe_devices,
    describe_topology,
    flag_settings,
    jax_options,
    options_describe_model,
)
from .jax_modules import (
    is_known_release,
    is_worth_printing,
    module_bytecode,
    module_name,
    module_outline,
    module_text,
)
from .jax_private import Missing, private_part
from .jax_ranks import agree_on_run, rank_and_count
from .launch import Rank
from .recording import Recording

# Without IR, only these entries' bytes are stored: a future entry might hold the model.
_ENTRIES_WITHOUT_MODEL = (
    "jax_lib version",
    "backend version",
    "the backend",
    "XLA flags",
    "devices",
    "accelerator_config",
    "compression",
    "custom_hook",
)
# A larger module is stored by its digests and its outline. So, once the capture has grown to a
# part of what whymiss can load, is any that is not small.
_LARGEST_MODULE = 16 << 20
_LARGEST_MODULE_WHEN_FULL = 64 << 10
_FULL_SIZE = 192 << 20
# The module's text and its hashed bytes only stand in for bytecode that whymiss cannot read.
_LOOKUPS_WITH_SPARES = 100


class LookupWriter:
    def __init__(self, recording: Recording) -> None:
        self._recording = recording
        self._joined = False
        self._last_surroundings: tuple[object, dict[str, bytes]] = None, {}

    def write(
        self,
        compile_name: str,
        key: str | None,
        inputs: Mapping[str, Any],
        settings: Mapping[str, Any],
        entries: Sequence[HashedEntry],
    ) -> str:
        """`settings` are the arguments of the key's function, by name. Gives the folder."""
        count = self._recording.next_number("lookups")
        has_spares = int(count) < _LOOKUPS_WITH_SPARES or not is_known_release()
        files = {
            "lookup.json": to_json({**self._summary(key, inputs, entries), "compile": compile_name})
        }
        files.update(self._input_files(inputs, settings, entries))
        if self._recording.launch.ir:
            files.update(self._module_files(inputs, entries, with_text=has_spares))
        has_all = has_spares and "module.mlirbc" in files
        storable = list(_ENTRIES_WITHOUT_MODEL)
        if "compile_options.pb" in files:
            storable.append("compile_options")
        for number, entry in enumerate(entries):
            if has_all or entry.name in storable:
                name = re.sub(r"[^A-Za-z0-9_]", "_", entry.name)
                files[f"hashed/{number:02}-{name}.bin"] = entry.content
        folder = f"lookups/{count}"
        self._recording.write_folder(folder, files)
        return folder

    def rank(self, inputs: Mapping[str, Any]) -> tuple[int, int]:
        """With the number of ranks. One of several moves the capture to its own file."""
        rank, count = 0, 1
        with self.part("the rank"):
            rank, count = rank_and_count(inputs["backend"]) if "backend" in inputs else (0, 1)
            if count > 1 and not self._joined:
                self._recording.join(Rank(rank, count), agree_on_run(self._recording.launch.run))
                self._joined = True
        return rank, count

    @contextlib.contextmanager
    def part(self, name: str) -> Iterator[None]:
        """One part of a lookup, which fails alone."""
        try:
            yield
        except Missing as missing:
            self._recording.note(str(missing), str(missing), f"{name} is not recorded")
        except Exception as error:
            self._recording.note_error(name, error, "it is left out")

    def _input_files(
        self, inputs: Mapping[str, Any], settings: Mapping[str, Any], entries: Sequence[HashedEntry]
    ) -> dict[str, bytes]:
        files = self._surroundings(inputs, settings, entries)
        ir = self._recording.launch.ir
        with self.part("compile_options.pb"):
            if ir or not options_describe_model(inputs["options"]):
                files["compile_options.pb"] = inputs["options"].SerializeAsString()
        return files

    def _surroundings(
        self, inputs: Mapping[str, Any], settings: Mapping[str, Any], entries: Sequence[HashedEntry]
    ) -> dict[str, bytes]:
        """The config and the topology, which seldom change, and are slow to describe."""
        options = jax_options()
        digests = [it.digest for it in entries[1:]]
        devices = list(getattr(given := inputs.get("devices", ()), "flat", given))
        # An excluded flag changes no digest.
        flags = [os.environ.get(name) for name in ("XLA_FLAGS", "LIBTPU_INIT_ARGS")]
        state = (options, digests, [it.id for it in devices], flags)
        last_state, files = self._last_surroundings
        if entries and state == last_state:
            return dict(files)
        files, prefixes = {}, []
        with self.part("the list of added flag prefixes"):
            prefixes = list(private_part("cache_key.get_flag_prefixes")())
        with self.part("config.json"):
            hashed = {entry.name: entry.content for entry in entries}
            config = {**describe_config(settings, hashed, options), **flag_settings(prefixes)}
            files["config.json"] = to_json(config)
        with self.part("topology.json"):
            topology = describe_devices(inputs.get("backend") or devices[0].client, devices)
            with self.part("the description of the topology"):
                topology.update(describe_topology(devices))
            files["topology.json"] = to_json(topology)
        self._last_surroundings = state, files
        return dict(files)

    def _module_files(
        self, inputs: Mapping[str, Any], entries: Sequence[HashedEntry], *, with_text: bool
    ) -> dict[str, bytes]:
        files = {}
        is_full = self._recording.size > _FULL_SIZE
        largest = _LARGEST_MODULE_WHEN_FULL if is_full else _LARGEST_MODULE
        size = max((len(it.content) for it in entries), default=0)
        if size <= largest:
            with self.part("module.mlirbc"):
                bytecode = module_bytecode(inputs["module"])
                if (size := len(bytecode)) <= largest:
                    files["module.mlirbc"] = bytecode
        with self.part("printed.mlir"):
            if size > largest:
                outline = module_outline(inputs["module"])
                files.update(
                    {"printed.mlir": outline} if outline and len(outline) <= largest else {}
                )
            elif with_text and is_worth_printing(size):
                files["printed.mlir"] = module_text(inputs["module"], size)
        return files

    def _summary(
        self, key: str | None, inputs: Mapping[str, Any], entries: Sequence[HashedEntry]
    ) -> dict[str, Any]:
        (rank, count), name = self.rank(inputs), key and key.rpartition("-")[0]
        with self.part("the module's name"):
            name = name or module_name(inputs["module"])
        return {
            "framework": "jax",
            "module": name,
            "key": key,
            "rank": rank,
            "process_count": count,
            "entries": [entry.summary() for entry in entries],
        }
