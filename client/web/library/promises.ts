import { ArbiterError } from "./error.js";

const MAX_PENDING = 65536;

/** Promises that something later will settle, each under a number. */
export class Promises<Value> {
  private readonly pending = new Map<number, { resolve(value: Value): void; reject(error: Error): void }>();
  private lastId = 0;

  /** `start` is given the number. */
  add(start: (id: number) => void): Promise<Value> {
    return new Promise((resolve, reject) => {
      if (this.pending.size >= MAX_PENDING) throw new ArbiterError("refused", "too many calls are unanswered");
      this.lastId = (this.lastId + 1) >>> 0;
      this.pending.set(this.lastId, { resolve, reject });
      start(this.lastId);
    });
  }

  resolve(id: number, value: Value): void {
    this.pending.get(id)?.resolve(value);
    this.pending.delete(id);
  }

  reject(id: number, error: Error): void {
    this.pending.get(id)?.reject(error);
    this.pending.delete(id);
  }

  rejectAll(error: Error): void {
    for (const id of this.pending.keys()) this.reject(id, error);
  }
}
