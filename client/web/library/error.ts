export class ArbiterError extends Error {
  override readonly name = "ArbiterError";

  /**
   * @param reason The reason of a `Goodbye`, such as `name_taken`, which is also that of a request that a closing
   *   room refuses; `refused` for any other request that changed nothing; or `disconnected` where the
   *   connection failed.
   */
  constructor(
    readonly reason: string,
    message: string,
  ) {
    super(message);
  }

  /**
   * A reply comes long after its request, so only that has the line that is at fault.
   * @internal
   */
  withStackOf(caller: Error): this {
    this.stack = `${this.name}: ${this.message}${caller.stack?.replace(/^Error/, "") ?? ""}`;
    return this;
  }
}

/** @internal */
export function malformed(cause: string): never {
  throw new ArbiterError("malformed", `the server broke the protocol: ${cause}`);
}
