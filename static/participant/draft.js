// Saves the form as it is typed, and never over a version that this page has not seen.

import { pause, request } from "./api.js";
import { byId, fillForm, form, phrase, readForm, settings, visit } from "./page.js";
import { showCurrentPage, showStale } from "./submission.js";
import { unsent } from "./unsent.js";

const DELAY_MS = 1200;

let revision = 0; // of what the form holds
let seen = 0; // of the last draft that the server is known to hold
let inherited = null; // the unsent draft of an earlier visit, which this one carries on
let rival = null; // another visit's draft, until the participant chooses between the two
let timer = null;
let suspended = false;
let failures = 0;

const isUnsent = () => revision > seen;
const current = () => ({ page: settings.page, visit, revision, based_on: seen, values: readForm() });
const show = (state) => (byId("draft-state").textContent = state && phrase(state));

export function keepDraft() {
  unsent.forgetOtherPages();
  inherited = unsent.read();
  if (inherited) {
    fillForm(inherited.values);
    [revision, seen] = [inherited.revision, inherited.based_on];
    changed();
  } else if (settings.draft) adopt(settings.draft);

  form.addEventListener("input", changed);
  form.addEventListener("sending", () => (suspended = true));
  form.addEventListener("refused", () => {
    suspended = false;
    if (isUnsent()) saveSoon();
  });
  form.addEventListener("submitted", unsent.forget);
  document.addEventListener("visibilitychange", () => (document.hidden ? save() : catchUp()));
  addEventListener("focus", catchUp);
  byId("conflict").addEventListener("click", ({ target }) => target.value && choose(target.value));
}

function changed() {
  revision = Math.max(revision, seen) + 1;
  unsent.write(current());
  if (rival) return;
  show(failures ? "unsaved" : "saving");
  saveSoon();
}

function saveSoon() {
  timer ??= setTimeout(save, DELAY_MS);
}

async function save() {
  clearTimeout(timer);
  timer = null;
  if (!isUnsent() || rival || suspended) return;
  const draft = current();
  const reply = await request("PUT", "draft", draft);
  if (suspended || draft.revision <= seen) return;
  if (!reply) {
    show("unsaved");
    await pause(failures++);
    return saveSoon();
  }
  failures = 0;
  if (reply.ok) acknowledge(draft.revision);
  else if (reply.data.draft) meet(reply.data.draft);
  else if (reply.status === 409 || reply.status === 401) {
    show("");
    showStale(reply.data.detail);
  } else show("tooLongToSave");
}

function acknowledge(saved) {
  seen = saved;
  form.dispatchEvent(new Event("drafted"));
  if (isUnsent()) return unsent.write(current());
  if (unsent.read()?.visit === visit) unsent.forget();
  show("saved");
}

/** On coming back to this window, take up what was done elsewhere. */
async function catchUp() {
  const reply = suspended ? null : await request("GET", "draft");
  if (!reply?.ok || suspended) return;
  const { page, draft } = reply.data;
  if (page !== settings.page) return isUnsent() ? showStale(phrase("movedOn")) : showCurrentPage();
  if (draft && draft.visit !== visit && draft.revision > seen) (isUnsent() ? meet : adopt)(draft);
}

function adopt(draft) {
  fillForm(draft.values);
  revision = seen = draft.revision;
  show("saved");
}

function meet(draft) {
  rival = draft;
  const superseded = draft.visit === inherited?.visit && draft.revision <= inherited.revision;
  const same = Object.entries(readForm()).every(([name, own]) => `${own}` === `${draft.values[name]}`);
  if (superseded || same) return choose("mine");
  const texts = [...form.querySelectorAll("textarea")].flatMap((box) => draft.values[box.name] ?? []);
  byId("conflict").querySelector("blockquote").textContent = texts.filter(Boolean).join("\n\n") || "—";
  byId("conflict").hidden = false;
  byId("conflict").scrollIntoView({ block: "nearest" });
  show("");
}

function choose(version) {
  const theirs = rival;
  rival = null;
  byId("conflict").hidden = true;
  if (version === "theirs") {
    unsent.forget();
    adopt(theirs);
  } else {
    seen = theirs.revision;
    changed();
  }
}
