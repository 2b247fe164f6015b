// What every participant's page does, whichever step it shows.

import { byId, element, phrase, settings } from "./page.js";
import { forgetAllOf, leftovers } from "./unsent.js";

// A page that Back brings out of the browser's memory may have been answered since.
addEventListener("pageshow", ({ persisted }) => persisted && location.reload());

document.body.dataset.erased.split(" ").filter(Boolean).forEach(forgetAllOf);

byId("copy-link")?.addEventListener("click", async () => {
  byId("own-link").select();
  try {
    await navigator.clipboard.writeText(byId("own-link").value);
    byId("copy-link").textContent = phrase("copied");
  } catch {
    // The link is selected, to be copied by hand.
  }
});

/** Text that can no longer be sent stays in view until its writer lets it go. */
function showLeftover({ page, texts, forget }) {
  const notice = byId("leftover").content.firstElementChild.cloneNode(true);
  const position = page.match(/\d+/)?.[0];
  notice.querySelector("strong").textContent = phrase(position ? "leftInGame" : "leftInAnswers", { position });
  notice.querySelector("blockquote").append(...texts.map((text) => element("p", { textContent: text })));
  notice.querySelector("button").addEventListener("click", () => {
    forget();
    notice.remove();
  });
  byId("leftover").before(notice);
}

if (settings) leftovers().forEach(showLeftover);
