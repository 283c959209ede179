// The types of `reducer.js`, which `packages/build` generates beside this file. `packages/wasm/src/lib.rs` documents
// each method.

export interface Sessions {
  addPrices(json: string): string;
  push(fromAgent: boolean, message: Uint8Array, at: number | null): string;
  close(at: number | null): string;
  remove(sessionId: string): void;
  drain(sessionId: string, rootId: string, projections: Uint8Array): string;
  snapshot(sessionId: string, projection: number): string;
  attachment(sessionId: string, dataId: string): string;
}

export interface Bindings {
  initSync(options: { module: WebAssembly.Module }): unknown;
  Sessions: new (language: string, strings: string, scope: string) => Sessions;
  maxMessageBytes(): number;
}

/** The JSON text of `sdk/prices/table.json`. */
export const BUILT_IN_PRICES: string;

/** Each call gives new bindings, for an instance with its own memory. */
export default function createBindings(): Bindings;
