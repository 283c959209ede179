// A proxy that keeps one origin for the page while the host behind it goes away or is replaced.

import { once } from 'node:events';
import { connect, createServer } from 'node:net';

/** The browser logs each failed request to the console, so pass this to a test that makes requests fail on purpose. */
export const failing = { expectedInConsole: /^Failed to load resource|^WebSocket connection to .* failed/ };

/** Starts a TCP proxy between the page and a host, so that a test can cut the connection or switch to another host. */
export async function tcpProxy(t) {
  const sockets = new Set();
  let port;
  const server = createServer((client) => {
    if (!port) return client.destroy();
    const upstream = connect(port, '127.0.0.1');
    for (const socket of [client, upstream])
      sockets.add(socket.on('error', () => [client, upstream].map((end) => end.destroy())));
    client.pipe(upstream).pipe(client);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const disconnect = () => {
    port = undefined;
    sockets.forEach((socket) => socket.destroy());
  };
  t.after(() => {
    disconnect();
    server.close();
  });
  const forwardTo = (host) => {
    port = host.port;
    return host.url.replace(`:${port}`, `:${server.address().port}`);
  };
  return { disconnect, forwardTo };
}
