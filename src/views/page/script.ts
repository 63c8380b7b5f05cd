/** Runs in the browser. It holds no user's text, so one hash allows it on every page. */
export const SCRIPT = `
const all = (selector) => [...document.querySelectorAll(selector)];
const [search] = all("input"), [fold] = all("#fold"), [count] = all("output");
const rows = all("details").map((row) => ({ row, text: row.textContent.toLowerCase() }));
const filters = all("[data-verb]"), nodes = all("g[data-block]"), edges = all("path");
const chosen = { verb: undefined, block: undefined };

function update() {
  const words = search.value.toLowerCase().split(/\\s+/);
  let shown = 0;
  for (const { row, text } of rows) {
    const { className: verb, dataset: { block } } = row;
    const isChosen = (chosen.verb ?? verb) === verb && (chosen.block ?? block) === block;
    row.hidden = !isChosen || !words.every((word) => text.includes(word));
    if (!row.hidden) shown++;
  }
  count.value = shown === rows.length ? "" : shown + " of " + rows.length + " shown";
  for (const filter of filters) filter.setAttribute("aria-pressed", filter.dataset.verb === chosen.verb);
  for (const node of nodes) node.setAttribute("aria-pressed", node.dataset.block === chosen.block);
  for (const edge of edges) edge.classList.toggle("chosen", edge.dataset.ends.split(" ").includes(chosen.block));
}

function choose(name, element) {
  chosen[name] = chosen[name] === element.dataset[name] ? undefined : element.dataset[name];
  update();
}

search?.addEventListener("input", update);
for (const filter of filters) filter.addEventListener("click", () => choose("verb", filter));
for (const node of nodes) {
  node.addEventListener("click", () => choose("block", node));
  node.addEventListener("keydown", ({ key }) => key === "Enter" && choose("block", node));
}
fold?.addEventListener("click", () => {
  const open = fold.textContent === "Unfold all";
  for (const { row } of rows) if (!row.hidden || !open) row.open = open;
  fold.textContent = open ? "Fold all" : "Unfold all";
});
`;
