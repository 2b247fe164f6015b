// The board and the two piece stands. To a screen reader the board is a grid of named squares.

import { SQUARE, drawPiece, pieceIcon, svg } from "./pieces.js";
import { HAND_ORDER, coordinates, squareAt } from "./position.js";

const MARGIN = 17;
const NINE = [0, 1, 2, 3, 4, 5, 6, 7, 8];
const WIDE_DIGITS = "１２３４５６７８９";
const KANJI_DIGITS = "一二三四五六七八九";
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const SLIDE = { duration: 130, easing: "ease-out" };
const { width, height } = SQUARE;

const centre = (column, row) => [MARGIN + (column + 0.5) * width, MARGIN + (row + 0.5) * height];

export class Board {
  #cells = [];
  #files = NINE.map((column) => svg("text", { x: centre(column, 0)[0], y: MARGIN - 4.5 }));
  #ranks = NINE.map((row) => svg("text", { x: 1.5 * MARGIN + 9 * width, y: centre(0, row)[1] + 4 }));
  #pieces = svg("g", { class: "pieces", "aria-hidden": "true" });
  #cursor = 40;
  #root;
  #words;
  #flipped = false;

  /** `onPick` gets a square ("7g"), or a piece in hand ("P*"). */
  constructor(root, words, onPick) {
    this.#root = root;
    this.#words = words;
    const grid = svg("g", { role: "grid", "aria-label": words.board }, ...NINE.map((row) => this.#row(row)));
    root.querySelector(".board").append(
      svg(
        "svg",
        { viewBox: `0 0 ${9 * width + 2 * MARGIN} ${9 * height + 2 * MARGIN}`, role: "presentation" },
        grid,
        lines(),
        svg("g", { class: "coordinates", "aria-hidden": "true" }, ...this.#files, ...this.#ranks),
        this.#pieces,
      ),
    );
    root.addEventListener("click", ({ target }) => {
      const place = target.closest("[data-place]")?.dataset.place;
      if (place) onPick(place);
    });
    grid.addEventListener("keydown", (event) => this.#onKey(event, onPick));
  }

  #row(row) {
    const cells = NINE.map((column) => {
      const [x, y] = [MARGIN + column * width, MARGIN + row * height];
      return svg("rect", { role: "gridcell", x, y, width, height });
    });
    this.#cells.push(...cells);
    return svg("g", { role: "row" }, ...cells);
  }

  #onKey(event, onPick) {
    const index = this.#cells.indexOf(event.target);
    if (event.key in ARROWS) {
      const [across, down] = ARROWS[event.key];
      const within = (line) => Math.min(8, Math.max(0, line));
      this.#cursor = within(Math.floor(index / 9) + down) * 9 + within((index % 9) + across);
      event.target.setAttribute("tabindex", -1);
      this.#cells[this.#cursor].setAttribute("tabindex", 0);
      this.focus();
    } else if (event.key === "Enter" || event.key === " ") onPick(event.target.dataset.place);
    else return;
    event.preventDefault();
  }

  focus() {
    this.#cells[this.#cursor].focus({ preventScroll: true });
  }

  /** `choice`, while a line is tried, has the `selected` place and its `targets`. */
  draw(position, { flipped, western, lettered, slide, choice }) {
    this.#flipped = flipped;
    const look = (side) => ({ upsideDown: (side === "w") !== flipped, lettered });
    const fileName = (file) => (western ? file : WIDE_DIGITS[file - 1]);
    const rankName = (rank) => (western ? rank : KANJI_DIGITS[rank - 1]);
    for (const line of NINE) {
      this.#files[line].textContent = fileName(flipped ? line + 1 : 9 - line);
      this.#ranks[line].textContent = rankName(flipped ? 9 - line : line + 1);
    }
    this.#cells.forEach((cell, index) => {
      const seen = flipped ? 80 - index : index;
      const [file, rank] = [9 - (seen % 9), Math.floor(seen / 9) + 1];
      const square = squareAt(file, rank);
      const piece = position.board.get(square);
      const name = piece ? `${this.#words[piece.side]} ${this.#words[piece.kind]}` : "";
      const reachable = choice?.targets.has(square) ? this.#words.reachable : "";
      cell.dataset.place = square;
      cell.setAttribute("aria-label", `${fileName(file)}${rankName(rank)} ${name} ${reachable}`.trim());
      cell.setAttribute("aria-selected", choice?.selected === square);
      cell.classList.toggle("last-to", position.lastMove?.to === square);
      cell.classList.toggle("last-from", position.lastMove?.from === square);
      cell.classList.toggle("target", Boolean(reachable));
      if (choice) cell.setAttribute("tabindex", index === this.#cursor ? 0 : -1);
      else cell.removeAttribute("tabindex");
    });
    this.#drawPieces(position, look, slide);
    this.#drawStand(".stand.far", flipped ? "b" : "w", position, look, choice);
    this.#drawStand(".stand.near", flipped ? "w" : "b", position, look, choice);
  }

  #centreOf(square) {
    const [file, rank] = coordinates(square);
    return this.#flipped ? centre(file - 1, 9 - rank) : centre(9 - file, rank - 1);
  }

  #drawPieces({ board, lastMove }, look, slide) {
    const drawn = new Map();
    for (const [square, piece] of board) {
      const transform = `translate(${this.#centreOf(square)})`;
      drawn.set(square, svg("g", { transform, "data-square": square }, drawPiece(piece, look(piece.side))));
    }
    this.#pieces.replaceChildren(...drawn.values());
    if (!slide || matchMedia("(prefers-reduced-motion: reduce)").matches) return;
    const moved = drawn.get(lastMove.to);
    this.#pieces.append(moved);
    let start = "scale(1.35)";
    if (!lastMove.drop) {
      const [from, to] = [this.#centreOf(lastMove.from), this.#centreOf(lastMove.to)];
      start = `translate(${from[0] - to[0]}px, ${from[1] - to[1]}px)`;
    }
    moved.firstChild.animate({ transform: [start, "none"] }, SLIDE);
  }

  #drawStand(selector, side, position, look, choice) {
    const stand = this.#root.querySelector(selector);
    const focused = stand.querySelector(":focus")?.dataset.place;
    const toMove = position.turn === side;
    stand.dataset.side = side;
    stand.classList.toggle("to-move", toMove);
    stand.classList.toggle("judged", this.#root.dataset.judged === side);
    stand.querySelector(".side-name").textContent = this.#words[side];
    const hand = position.hands[side];
    const held = HAND_ORDER.filter((kind) => hand[kind]).map((kind) => {
      const item = document.createElement(choice && toMove ? "button" : "span");
      if (choice && toMove) {
        item.type = "button";
        item.dataset.place = `${kind}*`;
        item.setAttribute("aria-pressed", choice.selected === `${kind}*`);
      } else item.setAttribute("role", "img");
      item.className = "held";
      item.setAttribute("aria-label", `${this.#words[kind]} ${hand[kind]}`);
      item.append(pieceIcon({ side, kind }, look(side)));
      if (hand[kind] > 1) item.dataset.count = hand[kind];
      return item;
    });
    const shelf = stand.querySelector(".hand");
    shelf.setAttribute("aria-label", `${this.#words[side]} ${this.#words.hand}`);
    shelf.replaceChildren(...held);
    if (focused) held.find((item) => item.dataset.place === focused)?.focus();
  }
}

function lines() {
  const inner = NINE.slice(1).map(
    (n) => `M${MARGIN + n * width},${MARGIN}v${9 * height}M${MARGIN},${MARGIN + n * height}h${9 * width}`,
  );
  const stars = [3, 6].flatMap((across) =>
    [3, 6].map((down) => svg("circle", { cx: MARGIN + across * width, cy: MARGIN + down * height, r: 2.3 })),
  );
  const frame = svg("rect", { x: MARGIN, y: MARGIN, width: 9 * width, height: 9 * height });
  return svg("g", { class: "lines", "aria-hidden": "true" }, svg("path", { d: inner.join("") }), frame, ...stars);
}
