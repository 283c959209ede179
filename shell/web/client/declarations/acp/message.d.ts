/**
 * Returns the message as UTF-8. This never throws: what is no message is passed on, so that the SDK reports it.
 * @param {AcpMessage} message
 * @param {number} maxBytes A longer message is cut to one byte more than this. That is enough for the SDK to refuse it,
 *   and spares the module's memory, which can never shrink.
 * @returns {Uint8Array}
 */
export function messageBytes(message: AcpMessage, maxBytes: number): Uint8Array;
export type AcpMessage = string | ArrayBuffer | ArrayBufferView | object;
