import { form, phrase } from "./page.js";
import { onSubmit, showCurrentPage } from "./submission.js";
import { unsent } from "./unsent.js";

onSubmit(
  () => (form.elements.sure.checked ? { path: "withdrawal" } : { faults: { sure: phrase("mustConfirm") } }),
  () => {
    unsent.forget();
    unsent.forgetOtherPages();
    showCurrentPage();
  },
);
