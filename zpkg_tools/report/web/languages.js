// How complete each language is, the fullest first.

function showLanguages() {
  byId("translations").hidden = false;
  const body = addHead(byId("languages"), "Language", "Complete", "Messages", "Catalogues", "Size");
  for (const { locale, translated, messages, catalogues, stored_size: bytes } of report.languages) {
    const row = add(body, "tr");
    addLink(Object.assign(add(row, "th"), { scope: "row" }), locale, { ...NO_FILTERS, kind: "strings", search: locale });
    // Rounded down, so that only a whole translation shows as 100%.
    const share = add(row, "td", `${messages ? Math.floor((100 * translated) / messages) : 100}%`, "number");
    Object.assign(add(share, "meter"), { max: messages, value: translated, ariaHidden: true });
    add(row, "td", `${digits(translated)} of ${digits(messages)}`, "number dim");
    add(row, "td", digits(catalogues), "number dim catalogues");
    add(row, "td", size(bytes), "number dim");
  }
}
