// Ties the form to the board: marked moves, citing a move, and the way between them on a phone.

import { byId, form, phrase } from "./page.js";

const { reason, marked_moves: marksField } = form.elements;

export const markedMoves = () => marksField.value.split(" ").filter(Boolean).map(Number);

export function connect(viewer) {
  const citation = (number) => phrase("citation", { number, move: viewer.nameOf(number) });

  function toggleMark(move) {
    if (marksField.matches(":disabled")) return;
    const marks = new Set(markedMoves());
    if (!marks.delete(move)) marks.add(move);
    marksField.value = [...marks].sort((a, b) => a - b).join(" ");
    marksField.dispatchEvent(new Event("input", { bubbles: true }));
    drawMarks();
  }

  function drawMarks() {
    const chips = markedMoves().map((move) => {
      const chip = document.createElement("li");
      const show = button(`★ ${citation(move)}`, () => {
        viewer.goTo(move);
        if (byId("show-board").offsetParent) showBoard();
      });
      const remove = button("×", () => {
        toggleMark(move);
        byId("cite").focus();
      });
      remove.ariaLabel = phrase("unmark", { citation: citation(move) });
      chip.append(show, remove);
      return chip;
    });
    byId("marks").replaceChildren(...chips);
    byId("no-marks").hidden = chips.length > 0;
    viewer.showMarks(markedMoves());
  }

  function drawCiteButton() {
    const cite = byId("cite");
    cite.setAttribute("aria-disabled", !viewer.move);
    cite.textContent = viewer.move ? phrase("cite", { citation: citation(viewer.move) }) : phrase("citeNothing");
  }

  byId("cite").addEventListener("click", () => viewer.move && insert(citation(viewer.move)));
  // Keeps the caret in the reason, and a phone's keyboard open.
  byId("cite").addEventListener("mousedown", (event) => event.preventDefault());
  byId("show-board").addEventListener("click", showBoard);
  byId("back-to-reason").addEventListener("click", () => {
    reason.focus({ preventScroll: true });
    reason.closest(".field").scrollIntoView();
  });
  reason.addEventListener("focus", () => (byId("back-to-reason").hidden = true));
  new IntersectionObserver(([{ isIntersecting }]) => (byId("back-to-reason").hidden ||= isIntersecting)).observe(reason);

  viewer.addEventListener("mark", () => toggleMark(viewer.move));
  viewer.addEventListener("move", drawCiteButton);
  viewer.addEventListener("change", drawMarks);
  form.addEventListener("filled", drawMarks);
  drawCiteButton();
}

function button(text, onClick) {
  return Object.assign(document.createElement("button"), { type: "button", textContent: text, onclick: onClick });
}

function insert(text) {
  const { value, selectionEnd: caret } = reason;
  const english = document.documentElement.lang === "en";
  // In any language, "70" straight after "5" would be move 570.
  const before = (english ? /\S/ : /\d/).test(value[caret - 1] ?? "") ? " " : "";
  reason.setRangeText(`${before}${text}${english ? " " : ""}`, caret, caret, "end");
  reason.focus();
  reason.dispatchEvent(new Event("input", { bubbles: true }));
}

function showBoard() {
  reason.blur();
  byId("replay").scrollIntoView();
  byId("back-to-reason").hidden = false;
}
