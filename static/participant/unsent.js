// The browser's own copy of a draft, kept only until the server has it.

import { settings } from "./page.js";

const PREFIX = `shogi-turing:${settings.owner}:`;
const KEY = PREFIX + settings.page;

// Storage may be blocked or full. The server's copy is then the only one.
function attempt(action) {
  try {
    return action();
  } catch {
    return null;
  }
}

export const unsent = {
  read: () => attempt(() => JSON.parse(localStorage.getItem(KEY))),
  write: (draft) => attempt(() => localStorage.setItem(KEY, JSON.stringify(draft))),
  forget: () => attempt(() => localStorage.removeItem(KEY)),
  forgetOtherPages: () =>
    attempt(() => {
      const others = Object.keys(localStorage).filter((key) => key.startsWith(PREFIX) && key !== KEY);
      for (const key of others) localStorage.removeItem(key);
    }),
};

/** The move that this tab was showing, for a reload. */
export const bookmark = {
  read: () => attempt(() => sessionStorage.getItem(KEY)),
  write: (move) => attempt(() => sessionStorage.setItem(KEY, move)),
};
