// Starts the page. The build puts wasm-bindgen's glue in front of this file, and a
// <script data-asset> element for each asset: with an address, or with the bytes in it.
// In the single file the browser unpacks one small asset, and that unpacks the others.

const root = /** @type {HTMLElement} */ (document.getElementById("app"));
const assetElements = /** @type {HTMLElement[]} */ ([...document.querySelectorAll("[data-asset]")]);

if (typeof WebAssembly === "undefined" || typeof DecompressionStream === "undefined") {
  explain(
    "whymiss needs WebAssembly and a recent browser. This one lacks it or has it turned off.",
  );
} else if (location.protocol === "file:" && assetElements.some((it) => it.dataset.url)) {
  const link = Object.assign(document.createElement("a"), {
    href: `whymiss.html${location.hash}`,
    textContent: "whymiss.html",
  });
  explain("This page needs a web server. From disk, open ", link, ", which has all of it.");
} else {
  boot().catch((error) => explain(`whymiss could not start: ${error.message ?? error}.`));
}

async function boot() {
  const packed = assetElements.find((it) => it.dataset.asset === "unpacker.wasm");
  const others = assetElements.filter((it) => it !== packed);
  if (packed) await unpacker({ module_or_path: read(packed, gunzip) });
  const unpack = async (/** @type {Bytes} */ lzma) => unpacker.unpack(lzma);
  // All are fetched now, so that an open tab never needs the server again, nor meets a newer build.
  const assets = new Map(others.map((element) => [element.dataset.asset, read(element, unpack)]));
  // A download that failed is tried again when it is next needed.
  const asset = (/** @type {string} */ name) => {
    const element = others.find((it) => it.dataset.asset === name);
    const earlier = assets.get(name);
    if (!element || !earlier) return Promise.reject(name);
    const content = earlier.catch(() => read(element, unpack));
    assets.set(name, content);
    return content;
  };
  for (const content of assets.values()) content.catch(() => {});
  const text = async (/** @type {string} */ name) => new TextDecoder().decode(await asset(name));

  const started = wasm_bindgen({ module_or_path: asset("page.wasm") });
  const [script] = await Promise.all([asset("worker.js"), started]);
  // Only a worker from a Blob is bound by the page's policy, and only a classic one runs from disk.
  const workerUrl = URL.createObjectURL(new Blob([script], { type: "text/javascript" }));
  const startWorker = () => {
    const worker = new Worker(workerUrl);
    asset("worker.wasm").then(
      (wasm) => worker.postMessage(wasm),
      () => worker.dispatchEvent(new Event("error")),
    );
    return worker;
  };
  const saved = document.getElementById("work");
  const work = saved ? new Blob([await read(saved, gunzip)]) : undefined;
  await wasm_bindgen.start({ text, startWorker, work }, root);

  if (assetElements.some((element) => element.dataset.url)) {
    // Afterwards, it finds them in the browser's cache.
    await Promise.allSettled(assets.values());
    await keepOffline();
  }
}

/**
 * @param {HTMLElement} element
 * @param {(packed: Bytes) => Promise<Bytes>} unpack for when the bytes are in the element
 * @returns {Promise<Bytes>}
 */
async function read(element, unpack) {
  const { url } = element.dataset;
  if (url) {
    const response = await fetch(url);
    if (!response.ok) throw new Error(`the server answered ${response.status} for ${url}`);
    return gunzip(new Uint8Array(await response.arrayBuffer()));
  }
  const binary = atob(element.textContent ?? "");
  const packed = new Uint8Array(binary.length);
  for (let index = 0; index < binary.length; index++) packed[index] = binary.charCodeAt(index);
  return unpack(packed);
}

/** @param {Bytes} gzip */
async function gunzip(gzip) {
  const stream = new Blob([gzip]).stream().pipeThrough(new DecompressionStream("gzip"));
  return new Uint8Array(await new Response(stream).arrayBuffer());
}

async function keepOffline() {
  try {
    await navigator.serviceWorker.register("service-worker.js");
  } catch {
    // Plain HTTP, private windows and sandboxed frames have none. The page works without.
  }
}

/** @param {(string | Node)[]} sentence */
function explain(...sentence) {
  const paragraph = Object.assign(document.createElement("p"), {
    className: "boot",
    role: "alert",
  });
  paragraph.append(...sentence);
  root.replaceChildren(paragraph);
}
