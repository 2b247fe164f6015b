import { form, phrase, settings } from "./page.js";
import { onSubmit } from "./submission.js";
import { forgetAllOf } from "./unsent.js";

form.addEventListener("submitted", () => forgetAllOf(settings.owner));
onSubmit(() => (form.elements.sure.checked ? { path: "withdrawal" } : { faults: { sure: phrase("mustConfirm") } }));
