// Narrows the assets by folder, kind, file, change and search, for the legend, the treemap and the table.

const foldShared = remembering(fold);

function wordsOf(asset) {
  if (asset.words) return asset.words;
  const description = [asset.kind, asset.format, asset.details, asset.storage].map(foldShared);
  const marks = [isTwin(asset) ? "twin" : "", asset.fault && "unreadable"];
  return (asset.words = [fold(asset.path), ...description, ...marks].join(" "));
}

// Of every kind, as the legend offers the others too.
function matching() {
  const words = fold(view.search).replaceAll("\\", "/").split(/\s+/).filter(Boolean);
  const chunk = report.build.files.find((file) => file.name === view.file)?.chunk;
  // A short word would be found in UUIDs by chance.
  const has = (asset, word) => wordsOf(asset).includes(word) || (word.length > 7 && asset.uuid.includes(word));
  for (const folder of folders.values()) folder.isInside = folder.path === view.folder || Boolean(folder.parent?.isInside);
  return assets.filter(
    (asset) =>
      asset.folder.isInside &&
      (view.change ? asset.change && (view.change === "any" || view.change === asset.change) : isPresent(asset)) &&
      (!view.file || asset.chunk === chunk) &&
      words.every((word) => has(asset, word)),
  );
}

function sumFolders(found) {
  for (const folder of folders.values()) Object.assign(folder, { found: [], sum: new Sum() });
  for (const asset of found) {
    asset.folder.found.push(asset);
    asset.folder.sum.addAsset(asset);
  }
  for (const { parent, sum } of [...folders.values()].reverse()) parent?.sum.addSum(sum);
}

function showTrail(open) {
  const trail = emptied("trail"), steps = [];
  for (let step = open; step; step = step.parent) steps.unshift(step);
  for (const step of steps) {
    const link = addLink(trail, step.parent ? step.name : "All assets", { folder: step.path }, "name");
    if (step === open) link.ariaCurrent = "location";
  }
}

function showLegend(candidates) {
  const legend = emptied("legend"), filters = emptied("filters");
  for (const { kind, bytes } of sumByKind(candidates, amountOf)) {
    const chip = addLink(legend, "", { kind: kind === view.kind ? "" : kind }, "chip");
    chip.ariaCurrent = kind === view.kind;
    chip.dataset.kind = kind;
    addSwatch(chip, kind);
    chip.append(`${kind} `);
    add(chip, "b", writeAmount(bytes));
  }
  const titles = { kind: view.kind, file: view.file, change: view.change && (GROUPS[view.change] ?? "All changes") };
  for (const [key, title] of Object.entries(titles)) {
    if (title) addLink(filters, `${title} ×`, { [key]: "" }, "chip").ariaLabel = `Remove the filter ${title}`;
  }
}

function showFolders(open) {
  const inner = open.folders.filter((folder) => folder.sum.count).sort((a, b) => b.sum.weight - a.sum.weight);
  const nav = emptied("folders");
  nav.hidden = !inner.length;
  paged(add(nav, "ul"), add(nav, "div"), inner, 50, (list, folder) => {
    const link = addLink(add(list, "li"), "", { folder: folder.path });
    link.style.setProperty("--share", `${(100 * folder.sum.weight) / (inner[0].sum.weight || 1)}%`);
    link.title = `${folder.name}\n${counting(folder.sum.count, "asset")}`;
    add(link, "bdi", folder.name);
    add(link, "span", writeAmount(folder.sum.amount), "number");
  });
}

function showExplorer() {
  const open = folders.get(view.folder), candidates = matching();
  const found = view.kind ? candidates.filter((asset) => asset.kind === view.kind) : candidates;
  sumFolders(found);
  if (byId("search").value !== view.search) byId("search").value = view.search;
  showTrail(open);
  showLegend(candidates);
  showFolders(open);
  showTreemap();
  narrowTable(found);
  const sum = view.change ? `a change of ${signed(open.sum.amount, exactly)}` : `${exactly(open.sum.amount)} on disk`;
  const nothing = assets.length ? "No asset matches." : "This pak has no assets.";
  byId("count").textContent = found.length ? `${counting(found.length, "asset")}, ${sum}` : nothing;
  byId("assets").hidden = !found.length;
}

// The link that had the focus is gone, and the keyboard must not be sent back to the top.
function refocus(gone) {
  const again = [...byId("legend").children].find((chip) => chip.dataset.kind === gone.dataset.kind);
  (again ?? byId("trail")).focus({ preventScroll: true });
}
