// <shogi-viewer>, whose markup is templates/viewer/viewer.html.
// It sends "move" when the game's current move changes, and "mark" when one is (un)marked.

import { Board } from "./board.js";
import { takeKeys } from "./keys.js";
import { Line } from "./line.js";
import { MoveList } from "./move-list.js";
import { pieceIcon } from "./pieces.js";
import { afterMove, parseMove, parseSfen } from "./position.js";
import { preferences, setPreference } from "./preferences.js";

class ShogiViewer extends HTMLElement {
  /** The number of the game's move that is on the board; 0 at the start. */
  move = 0;

  #game = null;
  #positions = [];
  #marks = [];
  #flipped = false;
  #line = null;
  #autoplay = null;
  #drawn = null;
  #words;
  #board;
  #list;

  connectedCallback() {
    if (this.#board) return;
    const entries = [...this.#part("words").content.children];
    this.#words = Object.fromEntries(entries.map((word) => [word.value, word.textContent]));
    this.#board = new Board(this, this.#words, (place) => this.#line?.pick(place));
    this.#list = new MoveList(this.#part("moves"), (number) => this.#seek(number));
    this.#listen();
    const payload = this.querySelector('script[type="application/json"]');
    if (!payload) return;
    this.load(JSON.parse(payload.textContent));
    const followAddress = () => {
      const move = new URLSearchParams(location.hash.slice(1)).get("move");
      if (move) this.goTo(Number(move));
    };
    this.goTo(Number(this.dataset.move));
    followAddress();
    addEventListener("hashchange", followAddress);
  }

  /** `token` is a participant's, for asking about legal moves; a researcher's login will do. */
  load(game, token = null) {
    this.#game = { ...game, token };
    this.#positions = [parseSfen(game.start_sfen)];
    for (const usi of game.moves) this.#positions.push(afterMove(this.#positions.at(-1), usi));
    this.#flipped = this.dataset.judged === "w";
    this.goTo(0);
    this.classList.add("loaded");
  }

  goTo(move) {
    if (!this.#game) return;
    this.#line = null;
    this.move = Math.min(this.#game.moves.length, Math.max(0, Math.trunc(move) || 0));
    this.#draw();
    this.dispatchEvent(new Event("move"));
  }

  get #trying() {
    return this.#line !== null;
  }

  nameOf(move) {
    return this.#game.notation[preferences.notation][move - 1];
  }

  showMarks(moves) {
    this.#marks = moves;
    this.#draw();
  }

  act(action) {
    if (!this.#game) return;
    const current = this.#current;
    const actions = {
      first: () => this.#seek(0),
      back: () => this.#seek(current - 1),
      forward: () => this.#seek(current + 1),
      last: () => this.#seek(Infinity),
      play: () => this.#setAutoplay(!this.#autoplay),
      flip: () => (this.#flipped = !this.#flipped),
      try: () => this.#toggleLine(),
      mark: () => this.move && !this.#line && this.dispatchEvent(new Event("mark")),
      promote: () => this.#decide(0),
      decline: () => this.#decide(1),
    };
    actions[action]();
    if (action === "flip" || action === "play") this.#draw();
  }

  #part(name) {
    return this.querySelector(`.${name}`);
  }

  #button(action) {
    return this.querySelector(`[data-action="${action}"]`);
  }

  get #current() {
    return this.move + (this.#line?.shown ?? 0);
  }

  #listen() {
    takeKeys(this);
    this.addEventListener("click", ({ target }) => {
      const action = target.closest("[data-action]")?.dataset.action;
      if (action) this.act(action);
    });
    const board = this.#part("board");
    board.addEventListener("click", ({ clientX, target }) => {
      if (this.#line || !target.closest("svg")) return;
      const { left, width } = board.getBoundingClientRect();
      this.act(clientX < left + width / 2 ? "back" : "forward");
    });
    this.#part("slider").addEventListener("input", ({ target }) => this.#seek(target.valueAsNumber));
    const settings = this.#part("settings");
    for (const select of settings.querySelectorAll("select")) {
      select.value = preferences[select.dataset.preference];
      select.addEventListener("change", () => {
        setPreference(select.dataset.preference, select.value);
        this.#draw();
        this.dispatchEvent(new Event("move"));
      });
    }
    addEventListener("pointerdown", ({ target }) => (settings.open &&= settings.contains(target)));
    this.addEventListener("keydown", ({ key }) => {
      if (key !== "Escape") return;
      if (settings.open) {
        settings.open = false;
        settings.querySelector("summary").focus();
      } else if (this.#line) {
        this.#toggleLine();
        this.#button("try").focus();
      }
    });
    document.addEventListener("visibilitychange", () => this.#autoplay && this.act("play"));
  }

  #seek(number) {
    this.#setAutoplay(false);
    if (this.#line) this.#line.goTo(number - this.move);
    else this.goTo(number);
  }

  #setAutoplay(on) {
    clearTimeout(this.#autoplay);
    this.#autoplay = null;
    if (!on) return;
    const step = () => {
      const more = this.move + 1 < this.#game.moves.length;
      this.#autoplay = more ? setTimeout(step, Number(preferences.pace)) : null;
      this.goTo(this.move + 1);
    };
    if (this.move === this.#game.moves.length) this.move = 0;
    step();
  }

  #toggleLine() {
    this.#setAutoplay(false);
    if (this.#line) return this.goTo(this.move);
    this.#line = new Line(this.#game, this.move, this.#positions[this.move], () => this.#draw());
    this.#draw();
    this.dispatchEvent(new Event("move"));
    if (this.#button("try").matches(":focus-visible")) this.#board.focus();
  }

  #decide(index) {
    this.#line.play(this.#line.undecided[index]);
    this.#board.focus();
  }

  #draw() {
    if (!this.#game) return;
    const line = this.#line;
    const position = line?.position ?? this.#positions[this.move];
    const current = this.#current;
    const played = this.#game.notation[preferences.notation];
    const tried = line?.moves.map((move) => move[preferences.notation]);
    const names = [this.#words.start, ...(line ? [...played.slice(0, this.move), ...tried] : played)];
    this.#board.draw(position, {
      flipped: this.#flipped,
      western: preferences.notation === "western",
      lettered: preferences.pieces === "letters",
      slide: this.#drawn === current - 1,
      choice: line,
    });
    this.#drawn = current;
    this.#list.draw(names, current, this.#marks, line?.branchAt);
    this.#drawControls(names, current);
    this.#drawPromotion();
  }

  #drawControls(names, current) {
    const last = names.length - 1;
    const number = current ? this.#words.move.replace("{number}", current) : "";
    const status = `${number} ${names[current]}`.trim();
    this.classList.toggle("trying", this.#trying);
    this.#part("status-number").textContent = number || (this.#line ? "" : "0");
    this.#part("status-name").textContent = names[current];
    this.#part("status-total").textContent = this.#line ? "" : `/ ${last}`;
    this.#part("trouble").hidden = !this.#line?.failed;
    const slider = Object.assign(this.#part("slider"), { min: this.#line ? this.move : 0, max: last });
    slider.value = current;
    slider.setAttribute("aria-valuetext", status);
    this.#button("play").setAttribute("aria-pressed", this.#autoplay !== null);
    this.#button("play").disabled = this.#trying;
    this.#button("flip").setAttribute("aria-pressed", this.#flipped);
    this.#button("mark")?.setAttribute("aria-pressed", !this.#line && this.#marks.includes(this.move));
    this.#button("mark")?.setAttribute("aria-disabled", this.#trying || !this.move);
  }

  #drawPromotion() {
    const [prompt, undecided] = [this.#part("promotion"), this.#line?.undecided];
    prompt.hidden = !undecided;
    if (!undecided) return;
    const { side, kind } = this.#line.position.board.get(parseMove(undecided[0].usi).from);
    const look = { upsideDown: false, lettered: preferences.pieces === "letters" };
    this.#button("promote").firstElementChild.replaceChildren(pieceIcon({ side, kind: `+${kind}` }, look));
    this.#button("decline").firstElementChild.replaceChildren(pieceIcon({ side, kind }, look));
    this.#button("promote").focus({ preventScroll: true });
  }
}

customElements.define("shogi-viewer", ShogiViewer);
