// The browser's own copy of a draft, kept only until the server has it.

import { settings } from "./page.js";

const prefixOf = (owner) => `shogi-turing:${owner}:`;
const key = () => prefixOf(settings.owner) + settings.page;

// Storage may be blocked or full. The server's copy is then the only one.
function attempt(action) {
  try {
    return action();
  } catch {
    return null;
  }
}

const keysOf = (owner, storage) => Object.keys(storage).filter((name) => name.startsWith(prefixOf(owner)));
const read = (name) => attempt(() => JSON.parse(localStorage.getItem(name)));

export const unsent = {
  read: () => read(key()),
  write: (draft) => attempt(() => localStorage.setItem(key(), JSON.stringify(draft))),
  forget: () => attempt(() => localStorage.removeItem(key())),
};

/** What was typed on pages that can no longer be answered. Mere ticks are dropped. */
export function leftovers() {
  const names = attempt(() => keysOf(settings.owner, localStorage)) ?? [];
  return names.flatMap((name) => {
    const draft = read(name);
    if (!draft?.values || (name === key() && settings.open)) return [];
    const forget = () => localStorage.removeItem(name);
    const fields = draft.typed ?? Object.keys(draft.values).filter((field) => /^(reason$|q\.)/.test(field));
    const texts = fields.flatMap((field) => draft.values[field]).filter((text) => text.trim());
    if (!texts.length) forget();
    return texts.length ? [{ page: draft.page, texts, forget }] : [];
  });
}

export function forgetAllOf(owner) {
  attempt(() => {
    for (const storage of [localStorage, sessionStorage]) {
      for (const name of keysOf(owner, storage)) storage.removeItem(name);
    }
  });
}

/** The move that this tab was showing and the furthest it had shown, for a reload. */
export const bookmark = {
  read: () => attempt(() => JSON.parse(sessionStorage.getItem(key()))),
  write: (place) => attempt(() => sessionStorage.setItem(key(), JSON.stringify(place))),
};

/** Lets this person's tabs tell one another which of them is in use. */
export const tabs = {
  claim: (visit) =>
    attempt(() => {
      localStorage.setItem(`${prefixOf(settings.owner)}tab`, visit);
      localStorage.removeItem(`${prefixOf(settings.owner)}tab`);
    }),
  onClaim: (listener) =>
    addEventListener("storage", (event) => event.key === `${prefixOf(settings.owner)}tab` && event.newValue && listener()),
};
