// Asking the page's server, and signing in to it.
// The ticket is kept in the browser's storage, which, unlike a cookie, no other port of the host can see.

import { byId, fill } from "./dom.js";
import { recall, remember } from "./preferences.js";
import { say } from "./words.js";

const TIMEOUT_MILLISECONDS = 20_000;
const TICKET = `ticket ${location.pathname}`; // a proxy may serve several pages under one name

/** The answer's JSON. An error's `cause` is the HTTP status, if there was one. Paths are relative, for proxies. */
export async function ask(path, query = {}, options = {}) {
  const given = new URLSearchParams(Object.entries(query).filter(([, value]) => value));
  const ticket = recall(TICKET);
  const response = await fetch(given.size ? `${path}?${given}` : path, {
    // Not `Authorization`, which a proxy in front may want for its own password.
    headers: ticket ? { "Wirecluster-Ticket": ticket } : {},
    signal: AbortSignal.timeout(TIMEOUT_MILLISECONDS),
    ...options,
  });
  if (response.ok) return response.json();
  const { error } = await response.json().catch(() => ({}));
  throw new Error(error, { cause: response.status });
}

/** Shows the form, and what was wrong, unless the token is accepted. */
export async function signIn(token) {
  try {
    remember(TICKET, (await ask("page/sign-in", {}, { method: "POST", body: token })).ticket);
    byId("token").value = "";
    byId("sign-in").close();
  } catch (error) {
    askForToken(error.cause === 401 ? "wrongToken" : "noServer");
  }
}

export function askForToken(reason = recall(TICKET) && "oldToken") {
  fill(byId("refusal"), reason && say(reason));
  if (!byId("sign-in").open) byId("sign-in").showModal();
}

byId("sign-in").onsubmit = (event) => {
  event.preventDefault();
  signIn(byId("token").value);
};
