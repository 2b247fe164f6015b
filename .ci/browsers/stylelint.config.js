import { readFileSync } from "node:fs";

const { browserslist } = JSON.parse(readFileSync(new URL("package.json", import.meta.url)));
// A browser without one of these shows its own focus ring, scroll bar or text size, and loses nothing.
const niceties = ["css-focus-visible", "css-overscroll-behavior", "css-resize", "css-scrollbar", "css-touch-action", "text-size-adjust"];

export default {
  plugins: ["stylelint-no-unsupported-browser-features"],
  rules: {
    "plugin/no-unsupported-browser-features": [true, { browsers: browserslist, ignorePartialSupport: true, ignore: niceties }],
  },
};
