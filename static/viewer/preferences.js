// How this browser likes its boards.

const KEY = "shogi-turing:viewer";

export const preferences = { notation: "japanese", pieces: "kanji", pace: "1200", sound: "on" };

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

const FLIPPED = "shogi-turing:flipped";

/** Flip lasts through a reload, but the next game opens from its judged side again. */
export function wasFlipped(game) {
  try {
    return sessionStorage.getItem(FLIPPED) === game.moves.join(" ");
  } catch {
    return false;
  }
}

export function rememberFlip(game, flipped) {
  try {
    if (flipped) sessionStorage.setItem(FLIPPED, game.moves.join(" "));
    else sessionStorage.removeItem(FLIPPED);
  } catch {
    // It lasts for this page only.
  }
}
