// A line that someone tries on the board. The server says which moves are legal.

import { afterMove, parseMove } from "./position.js";

export class Line {
  /** The moves tried, each with its `usi` and its notations; `shown` of them are on the board. */
  moves = [];
  shown = 0;
  selected = null;
  targets = new Set();
  /** While the choice to promote is open: the move with promotion, then the one without. */
  undecided = null;
  failed = false;

  #positions;
  #legal = new Map();
  #game;
  #onChange;

  constructor(game, branchAt, position, onChange) {
    this.branchAt = branchAt;
    this.#game = game;
    this.#positions = [position];
    this.#onChange = onChange;
    this.#legalMoves();
  }

  get position() {
    return this.#positions[this.shown];
  }

  goTo(shown) {
    this.shown = Math.min(this.moves.length, Math.max(0, shown));
    this.#select(null, []);
    this.#legalMoves();
  }

  async pick(place) {
    const position = this.position;
    const legal = await this.#legalMoves();
    if (position !== this.position) return;
    const from = (start) => legal.filter(({ usi }) => parseMove(usi).from === start);
    const moves = from(this.selected).filter(({ usi }) => parseMove(usi).to === place);
    if (moves.length === 1) this.play(moves[0]);
    else if (moves.length === 2) {
      this.undecided = moves.sort((a, b) => b.usi.length - a.usi.length);
      this.#onChange();
    } else if (place !== this.selected && from(place).length) this.#select(place, from(place));
    else this.#select(null, []);
  }

  play(move) {
    this.#positions.splice(this.shown + 1, Infinity, afterMove(this.position, move.usi));
    this.moves.splice(this.shown, Infinity, move);
    this.goTo(this.shown + 1);
  }

  #select(place, moves) {
    this.selected = place;
    this.targets = new Set(moves.map(({ usi }) => parseMove(usi).to));
    this.undecided = null;
    this.#onChange();
  }

  #legalMoves() {
    const tried = this.moves.slice(0, this.shown).map(({ usi }) => usi);
    const moves = [...this.#game.moves.slice(0, this.branchAt), ...tried].join(" ");
    if (!this.#legal.has(moves)) this.#legal.set(moves, this.#ask(moves));
    return this.#legal.get(moves);
  }

  async #ask(moves) {
    const { start_sfen, token } = this.#game;
    let legal = null;
    try {
      const reply = await fetch(`/api/v1/legal-moves?${new URLSearchParams({ start_sfen, moves })}`, {
        headers: token ? { Authorization: `Bearer ${token}` } : {},
      });
      if (reply.ok) legal = (await reply.json()).moves;
    } catch {
      // Reported below; the next tap asks again.
    }
    if (!legal) this.#legal.delete(moves);
    if (this.failed !== !legal) {
      this.failed = !legal;
      this.#onChange();
    }
    return legal ?? [];
  }
}
