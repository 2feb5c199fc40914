// What the build puts in front of the scripts in this folder.

declare const wasm_bindgen: {
  (options: { module_or_path: Promise<Bytes> }): Promise<unknown>;
  start(host: Host, root: Element): Promise<void>;
  unpack(lzma: Bytes): Bytes;
  PageWorker: new () => { handle(request: unknown, contents: (Blob | ArrayBuffer)[]): void };
};

declare const BUILD: { version: string; assets: string[] };

type Bytes = Uint8Array<ArrayBuffer>;

interface Host {
  text(asset: string): Promise<string>;
  startWorker(): Worker;
}
