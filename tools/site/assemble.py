"""Trunk's hook: turns what it compiled into the hosted site and the single file."""

from __future__ import annotations

import base64
import gzip
import hashlib
import json
import lzma
import os
import re
import shutil
from pathlib import Path

from tools._shell import ROOT
from tools.site import content

SCRIPTS = ROOT / "web" / "js"
CAPTURE_SCRIPT = ROOT / "capture" / "whymiss_capture.py"


def main() -> None:
    stage = Path(os.environ["TRUNK_STAGING_DIR"])
    template = _take(stage / "index.html").decode()
    # Each glue declares `wasm_bindgen`.
    unpacker = b"const unpacker = (() => {%b\nreturn wasm_bindgen})();" % _take(
        stage / "whymiss-unpack.js"
    )
    script = _joined(unpacker + _take(stage / "whymiss-web.js"), "boot.js").decode()
    assets = {
        "page.wasm": _take(stage / "whymiss-web_bg.wasm"),
        "catalogue.json": json.dumps(content.catalogue()).encode(),
        "worker.js": _joined(_take(stage / "whymiss-wasm.js"), "worker.js"),
        "worker.wasm": _take(stage / "whymiss-wasm_bg.wasm"),
        "docs.json": json.dumps(content.docs()).encode(),
        CAPTURE_SCRIPT.name: CAPTURE_SCRIPT.read_bytes(),
    }
    _write_hosted(stage, template, script, assets)
    _write_single(stage, template, script, assets, _take(stage / "whymiss-unpack_bg.wasm"))
    for extra in (CAPTURE_SCRIPT, SCRIPTS / "embed.js", ROOT / "LICENSE"):
        shutil.copy(extra, stage)
    shutil.copy(ROOT / "docs" / "embedding-example.html", stage)


def _write_hosted(stage: Path, template: str, script: str, assets: dict[str, bytes]) -> None:
    # In a private window, Chromium fails all but one of several frames that fetch a file of over
    # 6 MB. The ending is not .gz, which some servers would have the browser unpack.
    assets = {name: gzip.compress(data, mtime=0) for name, data in assets.items()}
    urls = {name: f"assets/{_fingerprint(data)}-{name}.bin" for name, data in assets.items()}
    (stage / "assets").mkdir()
    for name, url in urls.items():
        (stage / url).write_bytes(assets[name])
    elements = [_asset(name, f' data-url="{url}"', "") for name, url in urls.items()]
    page = _page(template, elements, script, "connect-src 'self'; worker-src 'self' blob:")
    (stage / "index.html").write_bytes(page)
    build = json.dumps({"version": _fingerprint(page), "assets": list(urls.values())})
    service_worker = _joined(f"const BUILD = {build};".encode(), "service-worker.js")
    (stage / "service-worker.js").write_bytes(service_worker)


def _write_single(
    stage: Path, template: str, script: str, assets: dict[str, bytes], unpacker: bytes
) -> None:
    # Compressing before base64 costs almost nothing once the file is gzipped; after it, a third.
    packed = {name: _pack(data) for name, data in assets.items()}
    packed["unpacker.wasm"] = gzip.compress(unpacker, mtime=0)
    elements = [_asset(name, "", base64.b64encode(data).decode()) for name, data in packed.items()]
    page = _page(template, elements, script, "connect-src 'none'; worker-src blob:")
    (stage / "whymiss.html").write_bytes(page)


def _pack(data: bytes) -> bytes:
    # A small dictionary, since the page allocates one for each asset.
    settings = {"id": lzma.FILTER_LZMA1, "preset": 9, "pb": 0, "dict_size": min(len(data), 4 << 20)}
    return lzma.compress(data, lzma.FORMAT_ALONE, filters=[settings])


def _page(template: str, assets: list[str], script: str, connections: str) -> bytes:
    styles = re.findall(r"<style[^>]*>(.*?)</style>", template, re.DOTALL)
    policy = [
        "default-src 'none'",
        f"script-src {_allow(script)} 'wasm-unsafe-eval'",
        f"style-src {' '.join(map(_allow, styles))}",
        # Long lists are positioned by style attributes.
        "style-src-attr 'unsafe-inline'",
        "img-src data:",
        "base-uri 'none'",
        "form-action 'none'",
        connections,
    ]
    ending = "\n".join([*assets, f"<script>{script}</script>", "</body>"])
    return template.replace("POLICY", "; ".join(policy)).replace("</body>", ending).encode()


def _asset(name: str, attributes: str, text: str) -> str:
    return f'<script type="text/plain" data-asset="{name}"{attributes}>{text}</script>'


def _allow(inline: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(inline.encode()).digest()).decode()}'"


def _fingerprint(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:12]


def _joined(prelude: bytes, script: str) -> bytes:
    return prelude + b"\n" + (SCRIPTS / script).read_bytes()


def _take(path: Path) -> bytes:
    data = path.read_bytes()
    path.unlink()
    return data


if __name__ == "__main__":
    main()
