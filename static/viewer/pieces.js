// Drawing a piece, centred on the origin of a square.

export const SQUARE = { width: 44, height: 48 };

const KANJI = {
  K: "玉", R: "飛", B: "角", G: "金", S: "銀", N: "桂", L: "香", P: "歩",
  "+R": "龍", "+B": "馬", "+S": "全", "+N": "圭", "+L": "杏", "+P": "と",
};
// As in a real set, the greater the piece, the larger it is cut.
const SIZE = { K: 1, R: 0.98, B: 0.98, G: 0.95, S: 0.95, N: 0.92, L: 0.89, P: 0.86 };
const OUTLINE = "0,-22 14.4,-16.6 19.4,20.6 -19.4,20.6 -14.4,-16.6";

export function svg(name, attributes = {}, ...children) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", name);
  for (const [key, value] of Object.entries(attributes)) element.setAttribute(key, value);
  element.append(...children);
  return element;
}

export function drawPiece({ side, kind }, { upsideDown, lettered }) {
  const shape = `rotate(${upsideDown ? 180 : 0}) scale(${SIZE[kind.slice(-1)]})`;
  const kanji = kind === "K" && side === "w" ? "王" : KANJI[kind];
  const ink = `ink${kind[0] === "+" ? " promoted" : ""}${lettered ? " lettered" : ""}`;
  return svg(
    "g",
    { class: "piece", "aria-hidden": "true" },
    // The light comes from above, whichever way the piece points.
    svg("polygon", { class: "piece-shadow", points: OUTLINE, transform: `translate(1 2.4) ${shape}` }),
    svg("polygon", { class: "piece-edge", points: OUTLINE, transform: `translate(0 1.1) ${shape}` }),
    svg(
      "g",
      { transform: `translate(0 -0.6) ${shape}` },
      svg("polygon", { class: "piece-face", points: OUTLINE, fill: "url(#boxwood)" }),
      svg("text", { class: ink, y: lettered ? 10.5 : 12.6 }, lettered ? kind : kanji),
    ),
  );
}

export function pieceIcon(piece, look) {
  const { width, height } = SQUARE;
  const viewBox = `${-width / 2} ${-height / 2} ${width} ${height}`;
  return svg("svg", { viewBox, "aria-hidden": "true" }, drawPiece(piece, look));
}

document.body.append(
  svg(
    "svg",
    { class: "visually-hidden", "aria-hidden": "true" },
    svg(
      "linearGradient",
      { id: "boxwood", x1: 0.2, y1: 0, x2: 0.8, y2: 1 },
      svg("stop", { offset: 0, "stop-color": "#fff6dc" }),
      svg("stop", { offset: 1, "stop-color": "#f5dca4" }),
    ),
  ),
);
