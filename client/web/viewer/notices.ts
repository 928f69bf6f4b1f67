import { make, part, setText } from "./dom.js";

const MESSAGE_MS = 4000;
const MAX_MESSAGES = 4;

export function showMessage(text: string): void {
  const messages = part("messages");
  const message = messages.appendChild(make("p", text));
  if (messages.childElementCount > MAX_MESSAGES) messages.firstElementChild?.remove();
  setTimeout(() => message.remove(), MESSAGE_MS);
}

export const causeOf = (error: unknown): string => (error instanceof Error ? error.message : String(error));
export const showError = (error: unknown): void => showMessage(causeOf(error));

/** A notice that stays until it is replaced. */
export function showTrouble(text: string): void {
  setText(part("trouble"), text);
  part("trouble").hidden = text === "";
}
