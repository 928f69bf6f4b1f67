import type { Socket, SocketListener } from "./socket.js";

/** `address` is HOST:PORT, or a ws:// or wss:// URL. */
export function dial(address: string, listener: SocketListener): Socket {
  const socket = new WebSocket(address.includes("://") ? address : `ws://${address}`);
  socket.binaryType = "arraybuffer";
  socket.onopen = () => listener.opened();
  socket.onmessage = ({ data }: MessageEvent<ArrayBuffer>) => listener.received(new Uint8Array(data));
  socket.onclose = ({ code }) => listener.closed(`the WebSocket closed with code ${code}`);
  return { write: (bytes) => socket.send(bytes), close: () => socket.close() };
}
