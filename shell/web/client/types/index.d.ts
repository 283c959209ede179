export * from '../declarations/index.js';
export type { ConnectOptions } from '../declarations/client.js';
export type { Target } from '../declarations/lookup.js';
export type { Conversation } from '../declarations/store.js';
export type { ConnectionState } from '../declarations/stream.js';
export type * from './model.js';
