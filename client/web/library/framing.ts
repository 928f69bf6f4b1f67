import { malformed } from "./error.js";

const PREFIX_BYTES = 4;
/** The first bytes of an HTTP response read as more than this. */
const MAX_MESSAGE_BYTES = 2 ** 30;

/** Cuts a stream into its size-prefixed messages. Each gets a buffer of its own, so its vectors are aligned. */
export class MessageReader {
  private readonly prefix = new Uint8Array(PREFIX_BYTES);
  private target = this.prefix;
  private filled = 0;

  /** Yields each message that these bytes complete, with its prefix. */
  *feed(bytes: Uint8Array): Generator<Uint8Array> {
    for (let used = 0; used < bytes.length; ) {
      const part = bytes.subarray(used, used + this.target.length - this.filled);
      this.target.set(part, this.filled);
      this.filled += part.length;
      used += part.length;
      if (this.filled < this.target.length) return;

      if (this.target === this.prefix) {
        const size = new DataView(this.prefix.buffer).getUint32(0, true);
        if (size === 0 || size > MAX_MESSAGE_BYTES) malformed("is it an Arbiter server?");
        this.target = new Uint8Array(PREFIX_BYTES + size);
        this.target.set(this.prefix);
      } else {
        const message = this.target;
        this.target = this.prefix;
        this.filled = 0;
        yield message;
      }
    }
  }
}
