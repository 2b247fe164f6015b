// The keys of the coding desk. The page is an ordinary form, and works without them.

const form = document.querySelector("#codes");
const boxes = [...document.querySelectorAll('#codes [name="category"]')];
const citations = [...document.querySelectorAll("[data-cites]")];
const moves = [...new Set(citations.map((link) => Number(link.dataset.cites)))];
const viewer = document.querySelector("shogi-viewer");

const KEYS = {
  Enter: () => form?.submit(),
  0: () => boxes.forEach((box) => (box.checked = false)),
  "[": () => document.querySelector('a[rel="prev"]')?.click(),
  "]": () => document.querySelector('a[rel="next"]')?.click(),
  m: () => moves.length && viewer.goTo(moves[(moves.indexOf(viewer.move) + 1) % moves.length]),
  "?": () => {
    const definitions = document.querySelector("#definitions");
    if (definitions?.toggleAttribute("open")) definitions.scrollIntoView({ block: "nearest" });
  },
};
for (const box of boxes) KEYS[box.getAttribute("aria-keyshortcuts")] = () => box.click();

addEventListener("keydown", (event) => {
  // AltGr, which some keyboards need for [ and ], counts as Ctrl and Alt together.
  const modified = event.metaKey || (event.ctrlKey && !event.altKey);
  const action = KEYS[event.key] ?? KEYS[event.key.toLowerCase()];
  if (!action || modified || event.target.matches("select")) return;
  if (event.key === "Enter" && event.target.matches("a, button, summary")) return;
  event.preventDefault();
  // A key held down must not accept texts that nobody has read.
  if (!event.repeat) action();
});

addEventListener("click", (event) => {
  // Ticks that were changed are saved on the way to another text.
  const neighbour = event.target.closest('a[rel="prev"], a[rel="next"]');
  if (neighbour && boxes.some((box) => box.checked !== box.defaultChecked)) {
    event.preventDefault();
    form.elements.then.value = neighbour.rel;
    form.submit();
  }
  const citation = event.target.closest("[data-cites]");
  if (citation) {
    event.preventDefault();
    viewer.goTo(Number(citation.dataset.cites));
  }
  // After a click with the mouse, Enter should accept, and not press the same thing again.
  if (event.detail && document.activeElement.matches("a, button, summary")) document.activeElement.blur();
});
