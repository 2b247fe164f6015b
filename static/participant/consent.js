import { form, phrase } from "./page.js";
import { onSubmit } from "./submission.js";

onSubmit(() => {
  const { agreed, may_quote, may_share } = form.elements;
  const faults = {};
  if (!agreed.checked) faults.agreed = phrase("mustAgree");
  if (may_share.required && !may_share.checked) faults.may_share = phrase("mustAgree");
  const choices = { may_quote: may_quote.checked, may_share: may_share.checked };
  return { path: "consent", body: { agreed: true, version: form.dataset.version, ...choices }, faults };
});
