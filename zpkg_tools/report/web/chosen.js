// The sheet about one asset.

function addFacts(sheet, asset) {
  const list = add(sheet, "dl"), { was } = asset, build = isPresent(asset) ? report.build : report.older;
  const fact = (name, value, earlier = value) => {
    if (!value) return;
    add(list, "dt", name);
    const text = add(list, "dd", value, "name");
    if (earlier && earlier !== value) add(text, "div", `was ${earlier}`, "dim");
  };
  const contents = ({ kind, format, details }) => [kind, format.includes(" ") && format, details].filter(Boolean).join(", ");
  fact("Holds", contents(asset), was && contents(was));
  if (was && was.path !== asset.path) fact("Path", asset.path, was.path);
  fact("Stored", exactly(asset.stored), was && exactly(was.stored));
  if (isTwin(asset)) fact("On disk", "0 bytes: its payload is counted under a twin");
  if (was && !was.counted && was.stored && asset.counted) fact("On disk", exactly(asset.counted), "shared with a twin");
  if (asset.change) fact("Change", `${asset.change}, ${signed(asset.growth, exactly)}`);
  fact("Decoded", exactly(asset.decoded));
  fact("On the GPU", asset.gpu && exactly(asset.gpu));
  if (isPresent(asset) && asset.uses.length) {
    const { count, bytes } = reachOf(asset);
    fact("With all it uses", `${exactly(bytes)} in ${counting(count, "asset")}`);
  }
  fact("Stored as", asset.storage, was?.storage);
  fact("File", fileOf(asset.chunk, build), was && was.chunk !== asset.chunk && fileOf(was.chunk, report.older));
  fact("UUID", asset.uuid);
}

function addRelated(sheet, id, title, related, note = (asset) => size(asset.stored)) {
  if (!related.length) return;
  const section = Object.assign(add(sheet, "section"), { id });
  add(section, "h3", title);
  paged(add(section, "ol", "", "list"), add(section, "div"), related, 20, (list, asset) => {
    if (asset.uuid) add(addAssetLine(list, asset), "span", note(asset), "number dim");
    else add(list, "li", `${asset}, which is in another pak`, "name dim");
  });
}

function showChosen() {
  const dialog = byId("chosen"), asset = view.asset && assets.find(({ uuid }) => uuid === view.asset);
  if (!asset) return dialog.close();
  const sheet = add(emptied("chosen"), "div"), head = add(sheet, "header"), close = add(head, "button", "Close");
  head.prepend(Object.assign(add(head, "h2", asset.path || asset.uuid, "name"), { id: "chosen-name" }));
  close.onclick = () => go({ asset: "" });
  if (asset.fault) add(sheet, "p", asset.fault, "warning name");
  const src = pictureOf(asset);
  if (src) Object.assign(add(sheet, "img", "", "picture"), { src, alt: `A picture of this ${asset.kind}` });
  addFacts(sheet, asset);
  const largestFirst = (related) => related.toSorted((a, b) => (b.stored ?? 0) - (a.stored ?? 0));
  if (isPresent(asset)) {
    const chain = chainTo(asset), reason = report.reasons[chain[0].root] ?? chain[0].root;
    const top = report.patch && !chain[0].root ? "the patch carries it" : reason.replaceAll("`", "");
    addRelated(sheet, "chain", "Why it is in", chain, (step) => (step === chain[0] ? top : ""));
  }
  const twins = twinsOf(asset), place = (twin) => (twin.chunk === asset.chunk ? "" : ` in ${fileOf(twin.chunk)}`);
  const counted = (twin) => (twin.counted ? size(twin.counted) : "shared") + place(twin);
  addRelated(sheet, "twins", `The same bytes as ${counting(twins.length, "twin")}`, twins, counted);
  addRelated(sheet, "uses", `Uses ${counting(asset.uses.length, "asset")}`, largestFirst(asset.uses));
  addRelated(sheet, "users", `Used by ${counting(asset.users.length, "asset")}`, largestFirst(asset.users));
  if (!dialog.open) dialog.showModal();
  dialog.scrollTop = 0;
  close.focus();
}
