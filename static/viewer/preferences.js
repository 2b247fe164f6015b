// How this browser likes its boards.

const KEY = "shogi-turing:viewer";

export const preferences = { notation: "japanese", pieces: "kanji", pace: "1200" };

try {
  Object.assign(preferences, JSON.parse(localStorage.getItem(KEY)));
} catch {
  // Storage is blocked: the defaults will do.
}

export function setPreference(name, value) {
  preferences[name] = value;
  try {
    localStorage.setItem(KEY, JSON.stringify(preferences));
  } catch {
    // It lasts for this page only.
  }
}
