export * from '../declarations/acp.js';
export type { AcpOptions } from '../declarations/acp/connection.js';
export type { Projection } from '../declarations/acp/feed.js';
export type { AcpMessage } from '../declarations/acp/message.js';
