// The sortable table of assets.

const pathKey = (asset) => (asset.pathKey ||= sortKey(fold(asset.path), WHOLE_NUMBER));
const formatKey = remembering((format) => sortKey(fold(format), MEASURE));
const COLUMNS = {
  path: { title: "Path", key: pathKey },
  kind: { title: "Kind", key: (asset) => asset.kind },
  format: { title: "Holds", key: (asset) => formatKey(holding(asset)) },
  stored: { title: "On disk", key: (asset) => asset.counted, isNumber: true },
  decoded: { title: "Decoded", key: (asset) => asset.decoded, isNumber: true },
  gpu: { title: "GPU", key: (asset) => asset.gpu, isNumber: true },
  ...(report.older && { growth: { title: "Change", key: (asset) => asset.growth, isNumber: true } }),
};
const orders = new Map(), isListed = new Uint8Array(assets.length);

// `sort` is a column's name, after a minus if it descends. Unsorted changes go by how large they are, either way.
function currentSort() {
  if (Object.hasOwn(COLUMNS, view.sort.replace("-", ""))) return view.sort;
  return view.change ? "" : "-stored";
}

// All assets are sorted once for each order, so a filter only has to pick from their numbers.
function sortedNumbers() {
  const sort = currentSort();
  if (!orders.has(sort)) {
    const keys = assets.map(COLUMNS[sort.replace("-", "")]?.key ?? ((asset) => -Math.abs(asset.growth)));
    const sign = sort.includes("-") ? -1 : 1, rows = [...keys.keys()];
    rows.sort((a, b) => (keys[a] < keys[b] ? -sign : keys[a] > keys[b] ? sign : 0));
    orders.set(sort, rows);
  }
  return orders.get(sort);
}

function makeColumns() {
  for (const [name, column] of Object.entries(COLUMNS)) {
    column.header = add(byId("columns"), "th", "", column.isNumber ? `${name} number` : name);
    const [first, second] = column.isNumber ? [`-${name}`, name] : [name, `-${name}`];
    add(column.header, "button", column.title).onclick = () => go({ sort: currentSort() === first ? second : first }, false);
  }
}

function addRow(body, asset) {
  const row = add(body, "tr"), name = add(add(row, "td", "", "path"), "div");
  addPicture(name, asset);
  const link = addLink(name, "", { asset: asset.uuid }, "name"), cut = folderPath(asset.path).length;
  add(link, "span", asset.path.slice(0, cut), "dim");
  link.append(asset.path.slice(cut) || asset.uuid);
  for (const [shown, tag] of [[asset.change, asset.change], [isTwin(asset), "twin"], [asset.fault, "unreadable"]]) {
    if (shown) add(name, "span", tag, `tag ${tag}`);
  }
  const kind = add(row, "td", "", "kind");
  addSwatch(kind, asset.kind);
  kind.append(asset.kind);
  const holds = add(row, "td", holding(asset), "format");
  if (asset.details !== holding(asset)) add(holds, "div", asset.details, "dim");
  add(row, "td", size(asset.counted), "stored number");
  add(row, "td", size(asset.decoded), "decoded number dim");
  add(row, "td", asset.gpu ? size(asset.gpu) : "", "gpu number dim");
  if (report.older) add(row, "td", asset.change ? signed(asset.growth) : "", `growth number ${trend(asset.growth)}`);
  row.onclick = (event) => link.contains(event.target) || getSelection().toString() || (link.focus(), link.click());
}

function narrowTable(found) {
  isListed.fill(0);
  for (const { number } of found) isListed[number] = 1;
}

function showTable() {
  for (const [name, { header }] of Object.entries(COLUMNS)) {
    header.ariaSort = { [name]: "ascending", [`-${name}`]: "descending" }[currentSort()] ?? null;
  }
  const listed = sortedNumbers().filter((number) => isListed[number]);
  paged(byId("rows"), byId("pages"), listed, 50, (body, number) => addRow(body, assets[number]));
}
