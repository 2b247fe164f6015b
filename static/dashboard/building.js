// Keeps the answer to "Whose games?" and the chosen files in agreement.

const { records, whose } = document.querySelector("form.build").elements;

records.addEventListener("change", () => {
  if (records.files.length) whose.value = "own";
});
document.querySelector("[name=whose][value=bundled]").addEventListener("change", () => {
  records.value = "";
});
