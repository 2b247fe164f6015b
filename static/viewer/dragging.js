// Dragging a piece from the board or a stand. A press that does not move is left to be a click.

const SLOP_PX = 6;

export const placeOf = (element) => element?.closest("[data-place]")?.dataset.place;

/** `board.lift(place)` gives a picture to carry, if a piece may be taken up there; `board.drop(place)` ends it. */
export function allowDragging(table, board) {
  let press = null;
  let carried = null;
  let dragged = false;

  table.addEventListener("pointerdown", ({ target, clientX, clientY, isPrimary, button }) => {
    if (!isPrimary || button) return;
    dragged = false;
    press = placeOf(target) ? { place: placeOf(target), clientX, clientY } : null;
  });

  table.addEventListener("pointermove", ({ clientX, clientY, pointerId, isPrimary }) => {
    if (!isPrimary) return;
    if (press && Math.hypot(clientX - press.clientX, clientY - press.clientY) > SLOP_PX) {
      carried = board.lift(press.place);
      press = null;
      if (!carried) return;
      dragged = true;
      table.setPointerCapture(pointerId);
      table.append(carried);
    }
    if (!carried) return;
    const { left, top } = table.getBoundingClientRect();
    Object.assign(carried.style, { left: `${clientX - left}px`, top: `${clientY - top}px` });
  });

  function release({ type, clientX, clientY, isPrimary }) {
    if (!isPrimary) return;
    press = null;
    if (!carried) return;
    carried.remove();
    carried = null;
    board.drop(type === "pointerup" ? placeOf(document.elementFromPoint(clientX, clientY)) : undefined);
    setTimeout(() => (dragged = false));
  }
  addEventListener("pointerup", release);
  addEventListener("pointercancel", release);

  // The click that ends a drag is no tap.
  table.addEventListener("click", (event) => dragged && event.stopPropagation(), { capture: true });
}
