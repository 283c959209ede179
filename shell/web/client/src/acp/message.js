// Converts an ACP message, in any form that an app may have it, to the bytes that the WebAssembly module reads.

/** @typedef {string | ArrayBuffer | ArrayBufferView | object} AcpMessage */

const encoder = new TextEncoder();

/**
 * Returns the message as UTF-8. This never throws: what is no message is passed on, so that the SDK reports it.
 * @param {AcpMessage} message
 * @param {number} maxBytes A longer message is cut to one byte more than this. That is enough for the SDK to refuse it,
 *   and spares the module's memory, which can never shrink.
 * @returns {Uint8Array}
 */
export function messageBytes(message, maxBytes) {
  let bytes;
  if (ArrayBuffer.isView(message)) bytes = new Uint8Array(message.buffer, message.byteOffset, message.byteLength);
  else if (message instanceof ArrayBuffer) bytes = new Uint8Array(message);
  else bytes = encoder.encode((typeof message === 'string' ? message : toJson(message)).slice(0, maxBytes + 1));
  return bytes.length > maxBytes ? bytes.subarray(0, maxBytes + 1) : bytes;
}

/**
 * Returns `null` for a value that has no JSON, such as `undefined` or an object that contains itself.
 * @param {unknown} value
 */
function toJson(value) {
  try {
    return JSON.stringify(value) ?? 'null';
  } catch {
    return 'null';
  }
}
