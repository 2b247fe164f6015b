// Shows how another window's version of the answer differs from this one's.

import { byId, controls, element, readForm } from "./page.js";

/** The names of the fields that do not hold these values. */
export function differences(values) {
  const own = readForm();
  const plain = (given) => JSON.stringify((given ?? []).filter(Boolean));
  return Object.keys(own).filter((name) => plain(own[name]) !== plain(values[name]));
}

export function showConflict(values) {
  const rows = differences(values).flatMap((name) => {
    const field = controls().filter((control) => control.name === name);
    const answer = (values[name] ?? []).filter(Boolean).map((value) => inWords(field, value));
    return [element("dt", { textContent: titleOf(field[0]) }), element("dd", { textContent: answer.join(", ") || "—" })];
  });
  byId("conflict").querySelector("dl").replaceChildren(...rows);
  byId("conflict").hidden = false;
  byId("conflict").scrollIntoView({ block: "nearest" });
}

function titleOf(control) {
  const heading = control.closest(".field")?.querySelector("legend, label") ?? control.labels?.[0];
  return control.dataset.title ?? heading.textContent.trim();
}

function inWords([control, ...others], value) {
  if (control.dataset.title && control.type === "checkbox") return "✓";
  const choices = [...(control.options ?? []), ...(others.length ? [control, ...others] : [])];
  const choice = choices.find((each) => each.value === value);
  return choice ? (choice.labels?.[0] ?? choice).textContent.trim() : value;
}
