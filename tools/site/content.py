"""The examples, lessons and docs, in the form that the page loads."""

from __future__ import annotations

import base64
import io
import json
import re
import zipfile
from pathlib import Path
from typing import Any

from markdown_it import MarkdownIt
from markdown_it.token import Token

from tools._shell import FIXTURES, ROOT

CONTENT = ROOT / "web" / "content"
DOCS = ROOT / "docs"

# These lead the list of pages; the others follow by name, and then the maintainers'.
FIRST_PAGES = ["triage", "run", "compiles", "torch-compile", "page", "capture", "causes", "formats"]


def catalogue() -> dict[str, Any]:
    examples = json.loads((CONTENT / "examples.json").read_text())
    for example in examples:
        paths = [(side, path) for side in "ab" for path in example.pop(side, [])]
        example["files"] = [file for side, path in paths for file in _files(side, FIXTURES / path)]
    return {"examples": examples, "lessons": json.loads((CONTENT / "lessons.json").read_text())}


def _files(side: str, path: Path) -> list[dict[str, str]]:
    folder = path if path.is_dir() else path.parent
    paths = sorted(filter(Path.is_file, path.rglob("*"))) if path.is_dir() else [path]
    return [
        {"side": side, "name": file.relative_to(folder).as_posix(), **_inline(_bytes(file))}
        for file in paths
    ]


def _bytes(file: Path) -> bytes:
    """A zip is stored, not deflated, so that what its members repeat is packed only once."""
    if file.suffix != ".zip":
        return file.read_bytes()
    stored = io.BytesIO()
    with zipfile.ZipFile(file) as source, zipfile.ZipFile(stored, "w") as target:
        for name in source.namelist():
            target.writestr(zipfile.ZipInfo(name), source.read(name))
    return stored.getvalue()


def _inline(data: bytes) -> dict[str, str]:
    try:
        return {"text": data.decode()}
    except UnicodeDecodeError:
        return {"base64": base64.b64encode(data).decode()}


def docs() -> list[dict[str, str]]:
    def place(path: Path) -> tuple[int, str]:
        return [*FIRST_PAGES, path.stem].index(path.stem), path.stem

    paths = [*sorted(DOCS.glob("*.md"), key=place), *sorted(DOCS.glob("maintainers/*.md"))]
    pages = [_page(path.stem, path.read_text()) for path in paths]
    return pages + [_schema_page(path) for path in sorted(DOCS.glob("schemas/*.json"))]


def _schema_page(path: Path) -> dict[str, str]:
    name = path.name.removesuffix(".schema.json")
    return _page(f"{name}-schema", f"# Schema of {name}.json\n\n```json\n{path.read_text()}```")


def _page(name: str, text: str) -> dict[str, str]:
    source = re.sub(r"^<!--.*?-->$", "", text, flags=re.DOTALL | re.MULTILINE)
    markdown = MarkdownIt("commonmark", {"html": False}).enable("table")
    tokens = markdown.parse(source)
    headings = []
    for token, following in zip(tokens, tokens[1:]):
        if token.type == "heading_open":
            headings.append(following.content.replace("`", ""))
            token.attrSet("id", f"at-{_slug(headings[-1])}")
        if token.children:
            token.children = _relinked(token.children, name)
    html = markdown.renderer.render(tokens, markdown.options, {})
    # What may scroll sideways must be within the keyboard's reach.
    html = re.sub("<(pre|table)>", r'<\1 tabindex="0">', html)
    return {"id": name, "title": headings[0], "html": html}


def _relinked(tokens: list[Token], page: str) -> list[Token]:
    """Points links between pages into the app. Images and files of the repository are not there."""
    kept = []
    in_dropped_link = False
    for token in tokens:
        if token.type == "link_open":
            address = _address(str(token.attrs["href"]), page)
            in_dropped_link = address is None
            token.attrSet("href", address or "")
        if token.type != "image" and not (in_dropped_link and token.tag == "a"):
            kept.append(token)
    return kept


def _address(href: str, page: str) -> str | None:
    if href.startswith("https://"):
        return href
    if schema := re.fullmatch(r"schemas/(\w+)\.schema\.json", href):
        return f"#docs={schema[1]}-schema"
    link = re.fullmatch(r"(?:\.\./|maintainers/)?(?:([\w-]+)\.md)?(?:#(.+))?", href)
    if link is None:
        return None
    return f"#docs={link[1] or page}" + (f"&at={link[2]}" if link[2] else "")


def _slug(heading: str) -> str:
    """As GitHub makes it, so that one link works there and here."""
    return re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-")
