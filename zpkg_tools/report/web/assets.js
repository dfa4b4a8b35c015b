// The assets and their folders, from what page.py wrote.

const report = JSON.parse(document.getElementById("data").textContent);
const folders = new Map(); // by path, which ends in its separator; each comes after its parent

// A model or an atlas is a folder of its parts.
function folderPath(path) {
  const slash = path.lastIndexOf("/");
  return path.slice(0, slash + 1).replace(/(?<=\.\w+#)[a-z]+\/$/, "");
}

function folderAt(path) {
  if (!folders.has(path)) {
    const above = folderPath(path.slice(0, -1)), parent = path ? folderAt(above) : null;
    const folder = { path, parent, name: path.slice(above.length, -1), folders: [] };
    parent?.folders.push(folder);
    folders.set(path, folder);
  }
  return folders.get(path);
}
folderAt("");

const assets = report.assets.map((row, number) => {
  const [path, uuid, kind, chunk, format, details, storage, root, fault, picture] = row, { texts } = report;
  return {
    number, path, uuid, kind: texts[kind], chunk: texts[chunk], format: texts[format], details: texts[details],
    storage: texts[storage], root: texts[root], fault: texts[fault], picture: texts[picture],
    stored: row[10], counted: row[11], decoded: row[12], gpu: row[13], payload: row[14], uses: row[15],
    folder: folderAt(folderPath(path)), users: [], change: "", growth: 0, was: null, words: "", pathKey: "",
  };
});

for (const [number, change, growth, earlier] of report.changes) {
  Object.assign(assets[number], { change, growth });
  if (change === "removed") assets[number].counted = 0;
  else if (earlier) {
    const [path, kind, chunk, format, details, storage] = earlier.slice(0, 6).map((text) => report.texts[text]);
    assets[number].was = { path, kind, chunk, format, details, storage, stored: earlier[6], counted: earlier[7] };
  }
}

const isPresent = (asset) => asset.change !== "removed";
const isTwin = (asset) => isPresent(asset) && asset.counted < asset.stored;
const present = assets.filter(isPresent);

for (const asset of assets) {
  // A patch uses assets that only its base has; those stay UUIDs.
  asset.uses = asset.uses.map((used) => assets[used] ?? used);
  if (isPresent(asset)) for (const used of asset.uses) used.users?.push(asset);
  asset.folder = folders.get(`${asset.path}#`) ?? asset.folder;
}

// The format of some kinds is only their extension, and then the details say more.
const holding = ({ format, details }) => (format.includes(" ") || !details ? format : details);
const fileOf = (chunk, build = report.build) => build.files.find((file) => file.chunk === chunk)?.name ?? chunk;
const twinsOf = (asset) => present.filter((a) => a.payload === asset.payload && a !== asset && asset.stored);

function pictureOf(asset) {
  const borrows = asset.kind === "material" || asset.kind === "atlas";
  return asset.picture || (borrows && asset.uses.find((used) => used.picture)?.picture) || "";
}

// From a root down to the asset, or else from an asset that nothing uses, as `zpkg why` has it.
function chainTo(asset) {
  const below = new Map([[asset, null]]), chain = [];
  let top;
  for (top of below.keys()) {
    if (top.root || !top.users.length) break;
    for (const user of top.users) if (!below.has(user)) below.set(user, top);
  }
  for (; top; top = below.get(top)) chain.push(top);
  return chain;
}

// The asset and all that it leads to. Each payload counts once.
function reachOf(asset) {
  const reached = new Set([asset]);
  for (const { uses } of reached) for (const used of uses) if (used.uses && isPresent(used)) reached.add(used);
  const countedIn = remembering(() => new Set());
  let bytes = 0;
  for (const { chunk, payload, stored } of reached) {
    if (!countedIn(chunk).has(payload)) bytes += stored;
    countedIn(chunk).add(payload);
  }
  return { count: reached.size, bytes };
}
