// Says why a page has not started, and loads it again if one of its files failed to arrive.
// It must run in browsers that can run nothing else of ours, so it is ES5 and no module.

(function () {
  var PATIENCE_MS = 20000;
  var FIRST_PAUSE_MS = 1000;
  var LONGEST_PAUSE_MS = 30000;

  var root = document.documentElement;
  var ownAddress = document.currentScript.src;
  var ourFolder = ownAddress.replace(/participant\/start\.js.*/, "");
  var failures = (history.state && history.state.failures) || 0;
  var overdue = setTimeout(retry, PATIENCE_MS * Math.pow(2, failures));

  // participant.css shows the notice of each state.
  function enter(state) {
    root.setAttribute("data-start", state);
  }

  function isIn(state) {
    return root.getAttribute("data-start") === state;
  }

  function retry() {
    if (isIn("retrying") || isIn("unable")) return;
    enter("retrying");
    reloadOnceOnline();
  }

  // Reloading with no network would trade this page for the browser's own error.
  function reloadOnceOnline() {
    var probe = new XMLHttpRequest();
    probe.open("HEAD", ownAddress + "?" + Date.now());
    probe.timeout = PATIENCE_MS;
    probe.onloadend = function () {
      if (!isIn("retrying")) return;
      if (probe.status !== 200) return reloadOnceOnline();
      history.replaceState({ failures: failures }, "");
      location.reload();
    };
    setTimeout(function () {
      probe.send();
    }, Math.min(LONGEST_PAUSE_MS, FIRST_PAUSE_MS * Math.pow(2, failures++)));
  }

  // A browser's extensions have errors of their own.
  function blame(place) {
    if (String(place).indexOf(ourFolder) >= 0) enter("unable");
  }

  var missing = false;
  function onError(event) {
    var element = event.target;
    if (element === window) return blame(event.filename);
    if (element.type !== "module" && element.rel !== "stylesheet") return;
    missing = true;
    retry();
  }

  if (!("noModule" in document.currentScript)) enter("unable");
  addEventListener("error", onError, true);
  addEventListener("unhandledrejection", function (event) {
    blame(event.reason && event.reason.stack);
  });
  // Modules have run, or failed to, by now.
  addEventListener("DOMContentLoaded", function () {
    clearTimeout(overdue);
    if (missing || isIn("unable")) return;
    enter("started");
    if (history.state) history.replaceState(null, "");
  });
})();
