// Starts the page, and keeps it in step with the address.

let explored, tabled;

function show() {
  const focused = document.activeElement;
  readView();
  // Only what changed is drawn again, so choosing an asset leaves the table's page and focus as they were.
  if (explored !== (explored = address({ asset: "", sort: "" }))) showExplorer();
  if (tabled !== (tabled = address({ asset: "" }))) showTable();
  if (!focused.isConnected) refocus(focused);
  showChosen();
}

// In short turns, while the reader looks at the summary.
function prepareSearchAndSort(start) {
  const end = start + 2000;
  for (const asset of assets.slice(start, end)) wordsOf(asset), pathKey(asset);
  if (end < assets.length) setTimeout(prepareSearchAndSort, 0, end);
}

addEventListener("popstate", show);
addEventListener("resize", showTreemap);
addEventListener("keydown", (event) => {
  if (event.key !== "/" || event.target === byId("search") || byId("chosen").open) return;
  event.preventDefault();
  byId("search").focus();
});
byId("search").oninput = (event) => go({ search: event.target.value }, false);
byId("chosen").oncancel = () => go({ asset: "" });
byId("chosen").onclick = (event) => event.target === byId("chosen") && go({ asset: "" });

readView();
showSummary();
makeColumns();
show();
setTimeout(prepareSearchAndSort, 0, 0);
