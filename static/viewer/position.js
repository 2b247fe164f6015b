// Where the pieces stand. This moves them as it is told; only the server knows the rules.

export const HAND_ORDER = ["R", "B", "G", "S", "N", "L", "P"];
export const START = "lnsgkgsnl/1r5b1/ppppppppp/9/9/9/PPPPPPPPP/1B5R1/LNSGKGSNL b - 1";
export const RANK_LETTERS = "abcdefghi";

export const other = (side) => (side === "b" ? "w" : "b");
export const squareAt = (file, rank) => `${file}${RANK_LETTERS[rank - 1]}`;
export const coordinates = (square) => [Number(square[0]), RANK_LETTERS.indexOf(square[1]) + 1];

const sideOf = (letter) => (letter === letter.toUpperCase() ? "b" : "w");

/** A drop comes `from` its piece's letter and a star, as in "P*". */
export function parseMove(usi) {
  return { from: usi.slice(0, 2), to: usi.slice(2, 4), drop: usi[1] === "*", promotes: usi[4] === "+" };
}

export function parseSfen(sfen) {
  const [rows, turn, held] = sfen.split(" ");
  const board = new Map();
  rows.split("/").forEach((row, index) => {
    let file = 9;
    for (const [token] of row.matchAll(/\d|\+?[a-z]/gi)) {
      if (/\d/.test(token)) file -= Number(token);
      else board.set(squareAt(file--, index + 1), { side: sideOf(token), kind: token.toUpperCase() });
    }
  });
  const hands = { b: {}, w: {} };
  for (const [, count, letter] of held.matchAll(/(\d*)([a-z])/gi)) {
    hands[sideOf(letter)][letter.toUpperCase()] = Number(count || 1);
  }
  return { board, hands, turn, lastMove: null };
}

export function afterMove(position, usi) {
  const move = parseMove(usi);
  const side = position.turn;
  const board = new Map(position.board);
  const hand = { ...position.hands[side] };
  const captured = board.get(move.to)?.kind.slice(-1);
  if (captured) hand[captured] = (hand[captured] ?? 0) + 1;
  const kind = move.drop ? usi[0] : board.get(move.from).kind;
  if (move.drop) hand[kind] -= 1;
  else board.delete(move.from);
  board.set(move.to, { side, kind: move.promotes ? `+${kind}` : kind });
  return { board, hands: { ...position.hands, [side]: hand }, turn: other(side), lastMove: move };
}
