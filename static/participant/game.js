import "../viewer/viewer.js";
import { insist, request } from "./api.js";
import { Clock } from "./clock.js";
import { keepDraft } from "./draft.js";
import { connect, markedMoves } from "./evidence.js";
import { byId, form, phrase, say, settings, visit } from "./page.js";
import { onSubmit } from "./submission.js";
import { bookmark } from "./unsent.js";

const REPORT_EVERY_SECONDS = 20;

const viewer = document.querySelector("shogi-viewer");
const position = Number(form.dataset.position);
const path = position ? `games/${position}` : "practice";

function judge() {
  let furthest = Number(form.dataset.furthest);
  let submitted = false;
  let reported = 0;
  const activity = () => ({ visit, active_seconds: clock.seconds, furthest_move: furthest });
  const report = () => {
    reported = clock.seconds;
    if (!submitted) request("PUT", `${path}/activity`, activity());
  };
  const clock = new Clock(report);
  const resumeAt = Number(bookmark.read() ?? furthest);

  viewer.addEventListener("move", () => {
    furthest = Math.max(furthest, viewer.move);
    bookmark.write(viewer.move);
    clock.wake();
  });
  viewer.goTo(resumeAt);
  // Never on a timer: replaying the game makes no request.
  form.addEventListener("drafted", () => clock.seconds - reported > REPORT_EVERY_SECONDS && report());
  form.addEventListener("submitted", () => (submitted = true));
  keepDraft();
  onSubmit(() => {
    const { score, reason, remembered } = form.elements;
    if (!score.value) return { faults: { score: phrase("required") } };
    const rating = { score: Number(score.value), reason: reason.value, remembered: remembered.checked };
    return { path: `${path}/rating`, body: { ...rating, marked_moves: markedMoves(), ...activity() } };
  });
}

const reply = await insist("GET", path, undefined, () => say(byId("load-trouble"), phrase("loadRetrying")));
say(byId("load-trouble"), reply.ok ? "" : reply.data.detail);
if (reply.ok) {
  viewer.load(reply.data, settings.token);
  connect(viewer);
  if (position) judge();
  else onSubmit(() => ({ path }));
}
