// What the server told this page, and the form on it.

/** Null until it is known whose page this is. */
export const settings = JSON.parse(document.getElementById("settings")?.textContent ?? "null");
export const form = document.querySelector("form");

/** Names this visit to the page, as against a reload, another tab or another device. */
export const visit = crypto.getRandomValues(new Uint32Array(2)).join("-");

export const byId = (id) => document.getElementById(id);

export const element = (tag, properties) => Object.assign(document.createElement(tag), properties);

export function phrase(name, values = {}) {
  return settings.phrases[name].replace(/\{(\w+)\}/g, (_, key) => values[key]);
}

/** Show a notice with this text, or with none, hide it. */
export function say(notice, text) {
  notice.hidden = !text;
  if (notice.textContent !== text) notice.textContent = text;
}

export const controls = () => [...form.elements].filter((control) => control.name);
const isTicked = (control) => control.type === "radio" || control.type === "checkbox";

export function readForm() {
  const values = {};
  for (const control of controls()) {
    values[control.name] ??= [];
    if (control.checked || !isTicked(control)) values[control.name].push(control.value);
  }
  return values;
}

export function fillForm(values) {
  for (const control of controls()) {
    const given = values[control.name] ?? [];
    if (isTicked(control)) control.checked = given.includes(control.value);
    else control.value = given[0] ?? "";
  }
  form.dispatchEvent(new Event("filled"));
}
