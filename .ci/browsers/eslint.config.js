import { readFileSync } from "node:fs";
import compat from "eslint-plugin-compat";
import esx from "eslint-plugin-es-x";

const { browserslist } = JSON.parse(readFileSync(new URL("package.json", import.meta.url)));
const newIn = (year) => esx.configs[`flat/no-new-in-es${year}`].rules;
// Without types, a method can be known only by its name.
const byName = (rules) =>
  Object.fromEntries(Object.keys(rules).map((rule) => [rule, rule.includes("-prototype-") ? ["error", { aggressive: true }] : "error"]));

// What the browsers' tables do not cover: members of elements, and selectors in strings.
const tooNew = [
  "MemberExpression[property.name=/^(aria[A-Z]|(showModal|requestSubmit|showPopover|showPicker|checkVisibility|inert)$)/]",
  "CallExpression[callee.property.name=/^(matches|closest|querySelector(All)?)$/] > Literal[value=/:(has|focus-visible|modal)/]",
];

export default [
  {
    plugins: { compat, "es-x": esx },
    settings: { browsers: browserslist, lintAllEsApis: true },
    rules: {
      "compat/compat": "error",
      ...byName({ ...newIn(2022), ...newIn(2023), ...newIn(2024) }),
      ...newIn("next"),
      "es-x/no-regexp-lookbehind-assertions": "error",
      // Safari 15 has these parts of ES2022.
      "es-x/no-class-instance-fields": "off",
      "es-x/no-class-static-fields": "off",
      "es-x/no-class-private-fields": "off",
      "es-x/no-class-private-methods": "off",
      "es-x/no-class-fields": "off",
      "no-restricted-syntax": ["error", ...tooNew.map((selector) => ({ selector, message: "Too new for our oldest browsers." }))],
    },
  },
  { files: ["static/participant/start.js"], languageOptions: { ecmaVersion: 5, sourceType: "script" } },
];
