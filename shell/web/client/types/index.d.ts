export * from '../declarations/index.js';
export type {
  ConnectOptions,
  ExportFormat,
  FilterQuery,
  RequestOptions,
  SelectionQuery,
  UsageGrouping,
  UsageQuery,
} from '../declarations/client.js';
export type { Target } from '../declarations/lookup.js';
export type { Conversation } from '../declarations/store.js';
export type { ConnectionState } from '../declarations/stream.js';
export type { Answer } from '../declarations/ui/answer.js';
export type * from './model.js';
// The class, and not the body of the same name that it is made from.
export { HostError } from '../declarations/index.js';
