/** A stream of bytes each way. `#dial` makes one: over TCP in Node, and over a WebSocket elsewhere. */
export interface Socket {
  write(bytes: Uint8Array<ArrayBuffer>): void;
  /** What was written is still sent. */
  close(): void;
}

export interface SocketListener {
  opened(): void;
  received(bytes: Uint8Array): void;
  closed(cause: string): void;
}
