// The two clocks. The server keeps the time; these count down from its last word.

import { tick } from "./sound.js";

const HURRY_SECONDS = 10;
const COUNT_ALOUD_SECONDS = 5;
// Readings differ by the network's delay, and following each would make the seconds stutter.
const DRIFT_SECONDS = 0.7;

/** What a clock shows: the main time while any is left, and then the byoyomi. */
export function clockFace(left, byoyomi) {
  const seconds = Math.ceil(left <= byoyomi ? left : left - byoyomi);
  return `${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, "0")}`;
}

export class Clocks {
  #faces;
  #left = {};
  #running = null;
  #since = 0;
  #byoyomi = 0;
  #counted = null;

  constructor(root) {
    this.#faces = { ours: root.querySelector(".clock.ours"), theirs: root.querySelector(".clock.theirs") };
    setInterval(() => this.#draw(), 100);
  }

  /** `left` has the seconds for `ours` and `theirs`; `running` names one of them, or is null. */
  set(left, byoyomi, running) {
    const steady = running && running === this.#running && Math.abs(left[running] - this.#read(running)) < DRIFT_SECONDS;
    this.#left = steady ? { ...left, [running]: this.#read(running) } : left;
    [this.#byoyomi, this.#running, this.#since] = [byoyomi, running, performance.now()];
    this.#draw();
  }

  stop() {
    this.set({ ours: this.#read("ours"), theirs: this.#read("theirs") }, this.#byoyomi, null);
  }

  #read(whose) {
    const passed = whose === this.#running ? (performance.now() - this.#since) / 1000 : 0;
    return Math.max(0, this.#left[whose] - passed);
  }

  #draw() {
    if (!this.#since) return;
    for (const [whose, face] of Object.entries(this.#faces)) {
      const left = this.#read(whose);
      const inByoyomi = this.#byoyomi > 0 && left <= this.#byoyomi;
      const text = clockFace(left, this.#byoyomi);
      const running = whose === this.#running;
      const time = face.querySelector(".time");
      if (time.textContent !== text) time.textContent = text;
      face.classList.toggle("running", running);
      face.classList.toggle("in-byoyomi", inByoyomi);
      face.classList.toggle("hurry", running && left < Math.min(HURRY_SECONDS, this.#byoyomi / 2 || Infinity));
      if (running && whose === "ours") this.#countAloud(Math.ceil(left));
    }
  }

  #countAloud(seconds) {
    if (seconds !== this.#counted && seconds && seconds <= COUNT_ALOUD_SECONDS) tick();
    this.#counted = seconds;
  }
}
