import init, { Inputs } from "./core.js";

/** @import { InputFile, Report } from "./index.js" */

/**
 * The package's functions, which load the wasm when one of them is first called.
 * @param {() => Promise<Response | Uint8Array>} fetchWasm
 */
export function api(fetchWasm) {
  /** @type {Promise<unknown> | undefined} */
  let loading;

  /**
   * @param {Record<string, InputFile[]>} sides
   * @returns {Promise<Report>}
   */
  async function report(sides) {
    loading ??= init({ module_or_path: fetchWasm() }).catch((error) => {
      // The network may be back by the next call.
      loading = undefined;
      throw error;
    });
    await loading;
    const inputs = new Inputs();
    try {
      for (const [side, files] of Object.entries(sides)) {
        for (const file of files) inputs.add(side, file.name, await bytesOf(file));
      }
      return inputs.report();
    } finally {
      inputs.free();
    }
  }

  return {
    inspect: (/** @type {InputFile[]} */ files) => report({ a: files }),
    diff: (/** @type {InputFile[]} */ a, /** @type {InputFile[]} */ b) => report({ a, b }),
  };
}

/** @param {InputFile} file */
async function bytesOf(file) {
  const content = file instanceof Blob ? file : file.content;
  if (content instanceof Uint8Array) return content;
  if (content instanceof ArrayBuffer) return new Uint8Array(content);
  if (content instanceof Blob) return new Uint8Array(await content.arrayBuffer());
  if (typeof content === "string") return new TextEncoder().encode(content);
  throw new TypeError("A file is a File, or { name, content } with a string or bytes as content.");
}
