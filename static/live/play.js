// Keeps the page in step with the server: in the waiting room, and then at the board.

import { request } from "../participant/api.js";
import { byId, say } from "../participant/page.js";
import { Table, isOurTurn, words } from "./table.js";

// How often to ask goes by the state alone. survey/domain/live/opponent.py has the first figure too.
const AWAITING_MOVE_MS = 400;
const WAITING_ROOM_MS = 1000;
const OWN_TURN_MS = 2000;
const RETRY_MS = 700;
// A clock may be running, so a request that hangs is soon made again.
const PATIENCE_MS = 4000;
const WOKEN = Symbol("woken");

const { route } = byId("table").dataset;
const room = byId("room");

/** What is to be sent, until the server has answered it. Repeating it is harmless. */
let unsent = null;
let wake = () => {};
let screenLock = null;

const table = new Table((ply, move) => send(`moves/${ply}`, { move }));

function send(path, body) {
  unsent = { path: `${route}/${path}`, body };
  wake();
  keepScreenOn();
}

/** A phone that dozed off in the waiting room would miss its game. The browser lets go when the page is hidden. */
function keepScreenOn() {
  if (screenLock?.released !== false) navigator.wakeLock?.request("screen").then((lock) => (screenLock = lock), () => {});
}

/** Show a reply, and return how long to wait before asking again. */
function show(state) {
  if (room) {
    const arriving = state.ready && byId("waiting").hidden;
    room.hidden = state.state !== "waiting";
    byId("not-ready").hidden = state.ready !== false;
    byId("waiting").hidden = !state.ready;
    say(byId("room-trouble"), "");
    if (arriving) room.querySelector("#waiting h2").focus();
  }
  if (state.state === "waiting") return state.ready ? WAITING_ROOM_MS : OWN_TURN_MS;
  // Opened during an outage, the board might hold a move that only a person could have made.
  if (room && state.paused && state.moves.length && byId("table").hidden) showTrouble(words.paused);
  else table.show(state);
  return isOurTurn(state) && !state.paused ? OWN_TURN_MS : AWAITING_MOVE_MS;
}

function showTrouble(text) {
  if (room && byId("table").hidden) {
    room.hidden = false;
    say(byId("room-trouble"), text);
  } else table.interrupt(text);
}

/** Resolves early when there is something to send, or the page comes back into sight. */
const interruptible = (promise) => Promise.race([promise, new Promise((resolve) => (wake = () => resolve(WOKEN)))]);
const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms, null));

async function keepInStep() {
  for (;;) {
    const sent = unsent;
    const asking = sent ? request("PUT", sent.path, sent.body) : request("GET", route);
    const reply = await interruptible(Promise.race([asking, sleep(PATIENCE_MS)]));
    // A reply from before our move would take the move back.
    if (reply === WOKEN || unsent !== sent) continue;
    let pause = RETRY_MS;
    if (reply) unsent = null;
    if (!reply) showTrouble(words.offline);
    else if (reply.ok) pause = show(reply.data);
    // Another tab was first, or time ran out: the next reply shows how things stand.
    else if (sent && reply.status !== 401 && !byId("table").hidden) pause = 0;
    else {
      showTrouble(reply.data.detail);
      pause = 5 * OWN_TURN_MS;
    }
    if (reply?.data.state === "over") return;
    await interruptible(sleep(pause));
  }
}

byId("ready")?.addEventListener("click", () => send("ready", { ready: true }));
byId("not-yet")?.addEventListener("click", () => send("ready", { ready: false }));
document.addEventListener("visibilitychange", () => {
  if (document.hidden) return;
  wake();
  keepScreenOn();
});
keepScreenOn();
keepInStep();
