// The keys that replay a game, wherever the focus is, unless what has it needs them.

const ANYWHERE = { ArrowLeft: "back", ArrowRight: "forward" };
// Elsewhere these scroll the page, or would change a score that was just clicked.
const IN_VIEWER = { ArrowUp: "back", ArrowDown: "forward" };
const ENDS = { Home: "first", End: "last" };

let viewer = null;
let focusedByPointer = false;

/** Of several viewers on a page, the one last touched has the keys. */
export function takeKeys(element) {
  if (!viewer?.isConnected) viewer = element;
  for (const type of ["pointerdown", "focusin"]) element.addEventListener(type, () => (viewer = element));
}

/** Whether the focus got where it is by Tab. Safari 15 has no :focus-visible to say so. */
export const focusedByKeys = () => !focusedByPointer;

function needsKeys(target) {
  // Someone who clicks a score and then presses → wants the next move, not another score.
  if (target.type === "radio") return !focusedByPointer;
  if (target.type === "checkbox") return false;
  return target.isContentEditable || target.matches("input, textarea, select, dialog *");
}

addEventListener("pointerdown", () => {
  focusedByPointer = true;
  viewer?.classList.remove("by-keys");
});

addEventListener("keydown", (event) => {
  if (event.key === "Tab") focusedByPointer = false;
  viewer?.classList.add("by-keys");
  const modified = event.altKey || event.ctrlKey || event.metaKey || event.shiftKey;
  if (!viewer || modified || event.defaultPrevented || event.isComposing || needsKeys(event.target)) return;
  const upAndDown = viewer.contains(event.target) || event.target.type === "radio";
  const action = { ...ANYWHERE, ...ENDS, ...(upAndDown && IN_VIEWER) }[event.key];
  if (!action) return;
  event.preventDefault();
  viewer.act(action);
});
