// The top of the page: what the whole build is made of.

const OWN_PARTS = {
  header: ["Header", ""],
  table: ["Table", "a row for each asset"],
  index: ["Index", "paths and dependencies"],
  manifest: ["Manifest", "each asset, in JSON"],
  padding: ["Padding", "to 16 bytes"],
  alignment: ["Alignment", "padding for align rules"],
  trailing: ["Trailing", "after the manifest"],
};

function showSummary() {
  const { patch } = report;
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
  showSavings();
  showOwnParts();
  if (older) showChanges();
  if (report.languages.length) showLanguages();
  if ([build, older].some((one) => one && one.files.length + one.left_out.length > 1)) showFiles();
}

function showTotals() {
  const figure = (name, value, note, className = "") => {
    const box = add(byId("totals"), "div");
    add(box, "dt", name);
    add(box, "dd", value, `figure ${className}`);
    return add(box, "dd", note, "dim");
  };
  const files = build.files.length, unused = present.filter((asset) => asset.isUnused);
  const scope = build.left_out.length ? `${digits(files)} of ${counting(files + build.left_out.length, "file")}` : counting(files, "file");
  figure("On disk", size(build.size), `${counting(present.length, "asset")} in ${scope}`);
  if (older) figure("Change", ...growthFigure());
  const { decoded_size: decoded, saved_by_compression: saved } = build;
  const verb = saved < 0 ? "Added" : "Saved";
  figure(`${verb} by compression`, size(Math.abs(saved)), `${percent(Math.abs(saved), decoded)} of ${size(decoded)} decoded`);
  const twins = counting(present.filter(isTwin).length, "twin");
  addLink(figure("Saved by sharing", size(build.saved_by_sharing), ""), twins, { ...NO_FILTERS, search: "twin" });
  figure("On the GPU", size(total(present, (asset) => (isTwin(asset) ? 0 : asset.gpu))), "textures and meshes, twins once");
  if (!unused.length) return;
  const note = figure("Unused by other assets", size(total(unused, (asset) => asset.counted)), "");
  addLink(note, counting(unused.length, "asset"), { ...NO_FILTERS, search: "unused" });
  note.append(" that only code can load");
}

function showParts() {
  const growths = growthByKind(), kinds = sumByKind(present, (asset) => asset.counted);
  for (const [kind, growth] of growths) {
    if (growth && !kinds.some((row) => row.kind === kind)) kinds.push({ kind, count: 0, bytes: 0 });
  }
  const body = addHead(byId("parts"), "Kind", "Assets", "Size", "Bytes", older && "Change");
  for (const { kind, count, bytes } of kinds) {
    const name = addSizes(body, { count: digits(count), bytes, growth: older && (growths.get(kind) ?? 0) });
    addSwatch(name, kind);
    addLink(name, kind, { ...NO_FILTERS, kind });
    add(name, "span", percent(bytes, build.size), "share dim");
    addSwatch(byId("stack"), kind).style.flexGrow = bytes;
  }
  const own = ownBytes(build.parts), name = addSizes(body, { count: "", bytes: own, growth: older && ownBytes(comparison.parts) });
  addSwatch(name, "own");
  nameRow(name, OWN, percent(own, build.size));
  addSwatch(byId("stack"), "own").style.flexGrow = own;
  const all = { count: digits(present.length), bytes: build.size, growth: comparison?.growth };
  addSizes(add(byId("parts"), "tfoot"), all).append("On disk");
}

// Each step from the decoded assets to the disk, with its name in `zpkg info`. The steps with a sign are added up.
function stepsToDisk(sizes) {
  return [
    { title: "Decoded", field: "decoded_size", bytes: sizes.decoded_size },
    report.patch && { title: "Left to the base", field: "saved_by_patching", bytes: -sizes.saved_by_patching, write: signed },
    { title: "Compression", field: "saved_by_compression", bytes: -sizes.saved_by_compression, write: signed },
    { title: "Sharing", field: "saved_by_sharing", bytes: -sizes.saved_by_sharing, write: signed },
    { title: "Payloads", field: "payload_size", bytes: sizes.payload_size },
    { title: "Own bytes", field: "own_size", bytes: sizes.own_size, write: signed },
    build.parts.trailing && { title: "Trailing", field: "", bytes: sizes.parts.trailing, write: signed },
  ].filter(Boolean);
}

function showSavings() {
  const body = addHead(byId("savings"), "Step, and its name in zpkg info", "Size", "Bytes");
  for (const step of stepsToDisk(build)) nameRow(addSizes(body, step), step.title, step.field);
  addSizes(add(byId("savings"), "tfoot"), { bytes: build.size }).append("On disk");
}

function showOwnParts() {
  const body = addHead(byId("own"), "Part", "Size", "Bytes", older && "Change");
  for (const [part, [title, purpose]] of Object.entries(OWN_PARTS)) {
    const [bytes, growth] = [build.parts[part], comparison?.parts[part]];
    if (bytes || growth) nameRow(addSizes(body, { bytes, growth }), title, purpose);
  }
}
