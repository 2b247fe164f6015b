// Progress of background jobs, and ticking games in the list.

const POLL_MS = 1000;
const JOB_ENDED = 204;

// A reload would throw away what the researcher has ticked or typed.
let edited = false;
document.addEventListener("input", () => (edited = true));

async function follow(element) {
  while (true) {
    await new Promise((resolve) => setTimeout(resolve, POLL_MS));
    if (document.hidden) continue;
    // The server may be restarting; the job outlives that, so keep asking.
    const reply = await fetch(element.dataset.progress).catch(() => null);
    if (reply?.status === JOB_ENDED || reply?.redirected) break;
    if (reply?.ok) show(element, await reply.text());
  }
  if (edited) element.closest(".active-job").replaceWith(element.dataset.ended);
  else location.reload();
}

const shown = new WeakMap();

function show(element, html) {
  if (shown.get(element) !== html) element.innerHTML = html;
  shown.set(element, html);
}

function enableTicking(form) {
  const boxes = [...form.querySelectorAll("input[name=games]")];
  const wholePage = form.querySelector("[data-tick-page]");
  const allPages = form.elements.everything;

  function update({ target } = {}) {
    if (target && (target === wholePage || target === allPages)) {
      for (const box of boxes) box.checked = target.checked;
    }
    const ticked = boxes.filter((box) => box.checked).length;
    wholePage.checked = ticked === boxes.length;
    wholePage.indeterminate = ticked > 0 && !wholePage.checked;
    if (allPages && !wholePage.checked) allPages.checked = false;
    for (const button of form.querySelectorAll("button")) button.disabled = ticked === 0;
  }

  form.addEventListener("change", update);
  addEventListener("pageshow", () => update());
}

document.querySelectorAll("[data-progress]").forEach(follow);
document.querySelectorAll("form[data-ticking]").forEach(enableTicking);
