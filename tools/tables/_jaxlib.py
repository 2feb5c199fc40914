"""Asks a real jaxlib what a value of XLA_FLAGS does to its compile options."""

from __future__ import annotations

import importlib
import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

from google.protobuf import descriptor_pool, message_factory, text_format
from google.protobuf.descriptor import FieldDescriptor

from tools import releases
from tools._shell import CACHE
from tools.tables import _descriptors

_NO_SUCH_FLAG = "--no_such_flag"


class Jaxlib:
    def __init__(self, release: str, ask: IO[str], hear: IO[str], answers: dict[str, Any]) -> None:
        self.release = release
        self._ask, self._hear, self._answers = ask, hear, answers
        # Early releases carry on after a bad value, but then skip their check for unknown flags.
        self._is_lenient = "options" in self._answer("--xla_cpu_enable_fast_math=?")
        self._options_class = options_class(release)
        self.defaults = self._options_class.FromString(self.serialized(""))
        self.debug_defaults = self.defaults.executable_build_options.debug_options
        self.fields: dict[str, FieldDescriptor] = dict(
            self.debug_defaults.DESCRIPTOR.fields_by_name
        )

    def serialized(self, flags: str) -> bytes | None:
        """The whole options, or None if XLA refuses the flags."""
        answer = self._answer(flags)
        if self._is_lenient and not self.unknown(f"{flags} {_NO_SUCH_FLAG}"):
            return None
        return bytes.fromhex(answer["options"]) if "options" in answer else None

    def debug_options(self, flags: str) -> Any:
        """The debug options, or None if XLA refuses."""
        if (serialized := self.serialized(flags)) is None:
            return None
        return self._options_class.FromString(serialized).executable_build_options.debug_options

    def changes(self, flags: str) -> dict[str, str] | None:
        """The debug options that leave their defaults, in text format, or None if XLA refuses."""
        if (debug := self.debug_options(flags)) is None:
            return None
        before, after = dict(self.debug_defaults.ListFields()), dict(debug.ListFields())
        changed = [f for f in {*before, *after} if before.get(f) != after.get(f)]
        return {f.name: as_text(f, after.get(f)) for f in sorted(changed, key=lambda f: f.name)}

    def unknown(self, flags: str) -> set[str]:
        """The flags of which XLA says that it does not know them."""
        message = self._answer(flags).get("unknown", "").partition("XLA_FLAGS: ")[2]
        # Old releases go on after a double space with leftovers, known flags among them.
        return set(message.partition("  ")[0].split()) & set(flags.split())

    def _answer(self, flags: str) -> Any:
        if flags not in self._answers:
            print(json.dumps(flags), file=self._ask, flush=True)
            self._answers[flags] = json.loads(self._hear.readline())
        return self._answers[flags]


@contextmanager
def running(release: str) -> Iterator[Jaxlib]:
    """Answers are kept on disk, so that adding a release does not ask the others again."""
    kept = CACHE / "flag-answers" / f"{release}.json"
    kept.parent.mkdir(parents=True, exist_ok=True)
    answers = json.loads(kept.read_text()) if kept.exists() else {}
    with releases.start_probe(release, Path(__file__).with_name("_flag_server.py")) as server:
        assert server.stdin and server.stdout
        try:
            yield Jaxlib(release, server.stdin, server.stdout, answers)
        finally:
            kept.write_text(json.dumps(answers))


def settings(options: Any) -> Iterator[tuple[str, str]]:
    """The name and value of each field that is set, in the three messages that hold options."""
    build = options.executable_build_options
    for message in (options, build, build.debug_options):
        for field, value in message.ListFields():
            if field.name not in ("executable_build_options", "debug_options"):
                yield field.name, as_text(field, value)


def as_text(field: FieldDescriptor, value: Any) -> str:
    """A field's value in protobuf's text format. `[]` stands for an absent one."""
    if value is None:
        return "[]"
    if field.message_type and field.message_type.GetOptions().map_entry:
        inner = field.message_type.fields_by_name["value"]
        entries = (f'{{key:"{key}" value:{_element(inner, value[key])}}}' for key in sorted(value))
        return f"[{','.join(entries)}]"
    if field.is_repeated:
        return f"[{','.join(_element(field, element) for element in value)}]"
    return _element(field, value)


def _element(field: FieldDescriptor, value: Any) -> str:
    if field.message_type:
        return f"{{{text_format.MessageToString(value, as_one_line=True)}}}"
    if field.enum_type and value in field.enum_type.values_by_number:
        return str(field.enum_type.values_by_number[value].name)
    return f"{value:.9g}" if field.type == field.TYPE_FLOAT else json.dumps(value)


def options_class(release: str) -> Any:
    pool = descriptor_pool.DescriptorPool()
    for well_known in ("any", "duration", "timestamp", "wrappers"):
        module = importlib.import_module(f"google.protobuf.{well_known}_pb2")
        pool.AddSerializedFile(module.DESCRIPTOR.serialized_pb)
    files = {file.name: file for file in _descriptors.files(release)}

    def add(name: str) -> None:
        if file := files.pop(name, None):
            for dependency in file.dependency:
                add(dependency)
            pool.AddSerializedFile(file.SerializeToString())

    add(next(name for name in files if name.endswith("/compile_options.proto")))
    return message_factory.GetMessageClass(pool.FindMessageTypeByName("xla.CompileOptionsProto"))
