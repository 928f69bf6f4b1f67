import { connect } from "node:net";
import type { Socket, SocketListener } from "./socket.js";
import { dial as dialWebSocket } from "./websocket.js";

/** How long a goodbye may take to leave. */
const LINGER_MS = 1000;

/** `address` is HOST:PORT, or a ws:// or wss:// URL where there is a global WebSocket. */
export function dial(address: string, listener: SocketListener): Socket {
  if (/^wss?:\/\//.test(address)) {
    if ("WebSocket" in globalThis) return dialWebSocket(address, listener);
    throw new TypeError(`this Node has no WebSocket for ${address}: give HOST:PORT, which uses TCP`);
  }
  const [, host, port] = /^\[?([^/]+?)\]?:(\d+)$/.exec(address) ?? [];
  if (host === undefined) throw new TypeError(`the address ${JSON.stringify(address)} is not HOST:PORT`);

  let cause = "the server closed it";
  const socket = connect({ host, port: Number(port), noDelay: true })
    .on("connect", () => listener.opened())
    .on("data", (bytes) => listener.received(bytes))
    .on("error", (error: NodeJS.ErrnoException) => (cause = error.code ?? error.message))
    .on("close", () => listener.closed(cause));
  return {
    write: (bytes) => socket.write(bytes),
    close: () => {
      if (socket.connecting) socket.destroy();
      else socket.end();
      setTimeout(() => socket.destroy(), LINGER_MS).unref();
    },
  };
}
