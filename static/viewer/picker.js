// Choosing one move on the board, in a tried line or a live game.

import { parseMove } from "./position.js";

export class Picker {
  /** The square ("7g") or the piece in hand ("P*") that is taken up, and where it may go. */
  selected = null;
  targets = new Set();
  /** While the choice to promote is open: the move with promotion, then the one without. */
  undecided = null;

  #legalMoves;
  #onMove;
  #onChange;

  /** `legalMoves()` gives or promises the USI moves that `side` may play. */
  constructor(side, legalMoves, onMove, onChange) {
    this.side = side;
    this.#legalMoves = legalMoves;
    this.#onMove = onMove;
    this.#onChange = onChange;
  }

  /** A tap takes a piece up, plays it, or puts it back. */
  async pick(place) {
    const legal = await this.#legalMoves();
    const moves = from(legal, this.selected).filter((usi) => parseMove(usi).to === place);
    if (moves.length === 1) this.#onMove(moves[0]);
    else if (moves.length === 2) {
      this.undecided = moves.sort((a, b) => b.length - a.length);
      this.#onChange();
    } else this.#select(place, place === this.selected ? [] : from(legal, place));
  }

  /** A drag takes a piece up, even if a tap already has. */
  async lift(place) {
    this.#select(place, from(await this.#legalMoves(), place));
  }

  /** The end of a drag plays the piece or puts it back, and never takes up another. */
  async drop(place) {
    await this.#legalMoves();
    if (this.targets.has(place)) await this.pick(place);
    else if (place !== this.selected) this.cancel();
  }

  decide(promote) {
    this.#onMove(this.undecided[promote ? 0 : 1]);
  }

  cancel() {
    this.#select(null, []);
  }

  #select(place, moves) {
    this.selected = moves.length ? place : null;
    this.targets = new Set(moves.map((usi) => parseMove(usi).to));
    this.undecided = null;
    this.#onChange();
  }
}

const from = (moves, place) => moves.filter((usi) => parseMove(usi).from === place);
