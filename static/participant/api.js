// Requests to the API, over a network that may drop.

import { settings } from "./page.js";

const PATIENCE_MS = 20_000;
const FIRST_PAUSE_MS = 500;
const LONGEST_PAUSE_MS = 8_000;
// Browsers refuse larger requests that are to outlive their page.
const KEEPALIVE_BYTES = 60_000;

/** The server's answer, or null if there was none that can be trusted. */
export async function request(method, path, body, patienceMs = PATIENCE_MS) {
  const json = body && new Blob([JSON.stringify(body)], { type: "application/json" });
  const patience = new AbortController();
  const timer = setTimeout(() => patience.abort(), patienceMs);
  try {
    const reply = await fetch(`/api/v1/${path}`, {
      method,
      body: json,
      headers: { Authorization: `Bearer ${settings.token}`, "Accept-Language": settings.language },
      keepalive: document.hidden && json?.size < KEEPALIVE_BYTES,
      signal: patience.signal,
    });
    if (reply.status >= 500 || reply.status === 408 || reply.status === 429) return null;
    // A hotel's login page is a 200 too, but it is not JSON.
    const data = reply.status === 413 ? {} : await reply.json();
    return { ok: reply.ok, status: reply.status, data };
  } catch {
    return null;
  } finally {
    clearTimeout(timer);
  }
}

/** Ask until the server answers. That is safe, because repeating a request changes nothing. */
export async function insist(method, path, body, onFailure) {
  for (let failures = 0; ; failures++) {
    const reply = await request(method, path, body);
    if (reply) return reply;
    onFailure();
    await pause(failures);
  }
}

/** Longer after each failure, but no longer than the network stays away. */
export function pause(failures) {
  return new Promise((resolve) => {
    setTimeout(resolve, Math.min(LONGEST_PAUSE_MS, FIRST_PAUSE_MS * 2 ** failures));
    addEventListener("online", resolve, { once: true });
  });
}
