// Wall time against size as SVG, a panel for each workload. The axes are linear, so linear growth is a straight line.

const PANEL = { width: 400, height: 250 };
const PLOT = { left: 55, right: 300, top: 40, bottom: 210 };
const COLUMNS = 2;
const [ENGINE_COLOUR, PEER_COLOUR] = ["#0b62c4", "#b45309"];

const text = (x, y, content, attributes = "") => `<text x="${x}" y="${y}" ${attributes}>${content}</text>`;
const rounded = (number) => Number(number.toPrecision(3));

function panel({ name, n, runs }, index) {
  const slowest = Math.max(...runs.flatMap(({ curve }) => curve.map(({ wall }) => wall)));
  const x = (size) => rounded(PLOT.left + ((PLOT.right - PLOT.left) * size) / n);
  const y = (wall) => rounded(PLOT.bottom - ((PLOT.bottom - PLOT.top) * wall) / slowest);
  const line = ({ name: contestant, curve, status }, place) => {
    const colour = place === 0 ? ENGINE_COLOUR : PEER_COLOUR;
    const { wall } = curve.at(-1);
    const points = curve.map((point) => `${x(point.n)},${y(point.wall)}`).join(" ");
    return [
      `<polyline points="${points}" fill="none" stroke="${colour}" stroke-width="2"/>`,
      ...curve.map((point) => `<circle cx="${x(point.n)}" cy="${y(point.wall)}" r="3" fill="${colour}"/>`),
      text(PLOT.right + 8, y(wall) - 4, contestant, `fill="${colour}"`),
      text(PLOT.right + 8, y(wall) + 10, `${status === "limit" ? "over " : ""}${rounded(wall)} s`, `fill="${colour}"`),
    ];
  };
  return [
    `<g transform="translate(${(index % COLUMNS) * PANEL.width} ${Math.floor(index / COLUMNS) * PANEL.height})">`,
    text(PLOT.left, PLOT.top - 18, name, 'font-weight="bold"'),
    `<path d="M${PLOT.left} ${PLOT.top}V${PLOT.bottom}H${PLOT.right}" fill="none" stroke="#888"/>`,
    ...[0, slowest / 2, slowest].map((wall) =>
      text(PLOT.left - 6, y(wall) + 4, `${rounded(wall)} s`, 'text-anchor="end"'),
    ),
    ...runs[0].curve.map((point) => text(x(point.n), PLOT.bottom + 18, `n=${point.n}`, 'text-anchor="middle"')),
    ...runs.flatMap(line),
    "</g>",
  ];
}

export function chart(results) {
  const size = `${COLUMNS * PANEL.width} ${Math.ceil(results.length / COLUMNS) * PANEL.height}`;
  return [
    `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 ${size}" font-family="sans-serif" font-size="12">`,
    "<title>Wall time against size</title>",
    '<rect width="100%" height="100%" fill="white"/>',
    ...results.flatMap(panel),
    "</svg>\n",
  ].join("\n");
}
