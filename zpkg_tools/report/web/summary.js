// The top of the page: what the whole build is made of, and how it changed.

const OWN_PARTS = {
  header: ["Header", ""],
  table: ["Table", "a row for each asset"],
  index: ["Index", "paths and dependencies"],
  manifest: ["Manifest", "each asset, in JSON"],
  padding: ["Padding", "to 16 bytes"],
  alignment: ["Alignment", "padding for align rules"],
  trailing: ["Trailing", "after the manifest"],
};
const GROUPS = { added: "Added", removed: "Removed", grown: "Grown", shrunk: "Shrunk", changed: "Changed, same size" };
const OWN = "The pak's own bytes";
const ownBytes = (build) => build.size - build.parts.payloads;

function showSummary() {
  const { build, older, patch } = report;
  const labels = [report.platform, report.stamp, older && `against an older ${older.files[0].name}`];
  byId("subtitle").textContent = labels.filter(Boolean).join(" · ");
  for (const warning of report.warnings) add(byId("notices"), "li", warning.replaceAll("`", ""), "warning");
  if (report.partial) add(byId("notices"), "li", "This pak is partial: it was cooked with a filter.");
  if (patch) {
    const work = `It carries ${counting(present.length, "asset")} and removes ${digits(patch.removals)}`;
    add(byId("notices"), "li", `This is a patch for the pak ${patch.base.slice(0, 12)}. ${work}; the sizes are its own.`);
  }
  showTotals();
  showParts();
  showOwnParts();
  if (older) showChanges();
  if (build.files.length > 1 || older?.files.length > 1) showFiles();
}

function showTotals() {
  const { build, older } = report, twins = present.filter(isTwin), owners = present.filter((asset) => !isTwin(asset));
  const figure = (name, value, note, className = "") => {
    const box = add(byId("totals"), "div");
    add(box, "dt", name);
    add(box, "dd", value, `figure ${className}`);
    add(box, "dd", note, "dim");
  };
  const decoded = total(owners, (asset) => asset.decoded);
  figure("On disk", size(build.size), counting(build.size, "byte"));
  if (older) {
    const growth = build.size - older.size;
    const share = signed(growth, (bytes) => percent(bytes, older.size));
    figure("Change", signed(growth), `${share} from ${size(older.size)}`, trend(growth));
  }
  figure("Assets", digits(present.length), `in ${counting(build.files.length, "file")}`);
  // A patch holds only part of what its entries decode to.
  if (decoded && !report.patch) figure("Decoded", size(decoded), `stored in ${percent(build.parts.payloads, decoded)} of that`);
  figure("On the GPU", size(total(owners, (asset) => asset.gpu)), "all textures and meshes");
  figure("Saved by sharing", size(total(twins, (asset) => asset.stored)), counting(twins.length, "twin"));
}

function addHead(table, ...titles) {
  const row = add(add(table, "thead"), "tr");
  titles.filter(Boolean).forEach((title, at) => add(row, "th", title, at ? `number ${title.toLowerCase()}` : ""));
  return add(table, "tbody");
}

// Returns the cell for the row's name.
function addSizes(body, count, bytes, growth) {
  const row = add(body, "tr"), name = Object.assign(add(row, "th"), { scope: "row" });
  if (count !== null) add(row, "td", count, "number dim assets");
  add(row, "td", size(bytes), "number size");
  add(row, "td", digits(bytes), "number dim bytes");
  if (report.older) addGrowth(row, "td", growth);
  return name;
}

function sumByKind(items, weigh) {
  const kinds = new Map();
  for (const item of items) {
    let row = kinds.get(item.kind);
    if (!row) kinds.set(item.kind, (row = { kind: item.kind, count: 0, bytes: 0 }));
    row.count++;
    row.bytes += weigh(item);
  }
  return [...kinds.values()].sort((a, b) => b.bytes - a.bytes);
}

function showParts() {
  const { build, older } = report, change = older && "Change";
  // An asset may have changed its kind, so each side is summed under its own.
  const before = assets.map((asset) => asset.was ?? { kind: asset.kind, counted: asset.counted - asset.growth });
  const earlier = new Map(sumByKind(before, (asset) => asset.counted).map(({ kind, bytes }) => [kind, bytes]));
  const kinds = sumByKind(present, (asset) => asset.counted);
  for (const kind of earlier.keys()) if (!kinds.some((row) => row.kind === kind)) kinds.push({ kind, count: 0, bytes: 0 });
  const body = addHead(byId("parts"), "Kind", "Assets", "Size", "Bytes", change);
  for (const { kind, count, bytes } of kinds) {
    const name = addSizes(body, digits(count), bytes, bytes - (earlier.get(kind) ?? 0));
    addSwatch(name, kind);
    addLink(name, kind, { ...NO_FILTERS, kind });
    add(name, "span", percent(bytes, build.size), "share dim");
    addSwatch(byId("stack"), kind).style.flexGrow = bytes;
  }
  const name = addSizes(body, "", ownBytes(build), older && ownBytes(build) - ownBytes(older));
  addSwatch(name, "own");
  name.append(OWN);
  add(name, "span", percent(ownBytes(build), build.size), "share dim");
  addSwatch(byId("stack"), "own").style.flexGrow = ownBytes(build);
  addSizes(add(byId("parts"), "tfoot"), digits(present.length), build.size, older && build.size - older.size).append("Total");
}

function showOwnParts() {
  const { build, older } = report, body = addHead(byId("own"), "Part", "Size", "Bytes", older && "Change");
  for (const [part, [title, purpose]] of Object.entries(OWN_PARTS)) {
    const [now, then] = [build.parts[part], older?.parts[part]];
    if (!now && !then) continue;
    const name = addSizes(body, null, now, now - then);
    name.append(title);
    add(name, "span", purpose, "share dim");
  }
}

function showFiles() {
  const { build, older } = report, body = addHead(byId("files"), "File", "Assets", "Size", "Bytes", older && "Change");
  const sizeIn = (files, chunk) => files?.find((file) => file.chunk === chunk)?.size ?? 0;
  byId("chunks").hidden = false;
  for (const { name, chunk, assets, size } of build.files) {
    const cell = addSizes(body, digits(assets), size, size - sizeIn(older?.files, chunk));
    addLink(cell, name, { ...NO_FILTERS, file: name }, "name");
  }
  for (const { name, chunk, size } of older?.files ?? []) {
    if (!sizeIn(build.files, chunk)) addSizes(body, "0", 0, -size).append(`${name} (gone)`);
  }
}

function showChanges() {
  const { build, older } = report, changed = assets.filter((asset) => asset.change);
  const body = addHead(byId("groups"), "Group", "Assets", "Change", "Bytes");
  const addGroup = (parent, count, growth) => {
    const row = add(parent, "tr"), name = Object.assign(add(row, "th"), { scope: "row" });
    add(row, "td", count, "number dim");
    addGrowth(row, "td", growth);
    add(row, "td", signed(growth, digits), "number dim bytes");
    return name;
  };
  byId("changes").hidden = false;
  for (const [change, title] of Object.entries(GROUPS)) {
    const members = changed.filter((asset) => asset.change === change);
    const name = addGroup(body, digits(members.length), total(members, (asset) => asset.growth));
    if (members.length) addLink(name, title, { ...NO_FILTERS, change });
    else name.append(title);
  }
  addGroup(body, "", ownBytes(build) - ownBytes(older)).append(OWN);
  const all = addGroup(add(byId("groups"), "tfoot"), digits(changed.length), build.size - older.size);
  addLink(all, "All changes", { ...NO_FILTERS, change: "any" });
  const largest = changed.filter((asset) => asset.growth).sort((a, b) => Math.abs(b.growth) - Math.abs(a.growth));
  byId("largest-title").hidden = !largest.length;
  for (const asset of largest.slice(0, 5)) {
    const line = addAssetLine(byId("largest"), asset);
    add(line, "span", asset.change, "dim");
    addGrowth(line, "span", asset.growth);
  }
  rove(byId("largest"));
}
