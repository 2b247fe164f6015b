import { byId, form, phrase } from "./page.js";
import { onSubmit } from "./submission.js";

onSubmit(() => {
  const { agreed, may_quote, may_share } = form.elements;
  if (!agreed.checked) return { faults: { agreed: phrase("mustAgree") } };
  const choices = { may_quote: may_quote.checked, may_share: may_share.checked };
  return { path: "consent", body: { agreed: true, version: form.dataset.version, ...choices } };
});

byId("copy-link").addEventListener("click", async ({ target }) => {
  byId("own-link").select();
  try {
    await navigator.clipboard.writeText(byId("own-link").value);
    target.textContent = phrase("copied");
  } catch {
    // The link is selected, to be copied by hand.
  }
});
