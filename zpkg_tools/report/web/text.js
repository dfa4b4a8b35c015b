// Numbers and names as people read, search and sort them.

const digits = new Intl.NumberFormat("en").format;
const counting = (count, noun) => `${digits(count)} ${noun}${count === 1 ? "" : "s"}`;
const total = (items, of) => items.reduce((sum, item) => sum + of(item), 0);
const signed = (bytes, write = size) => (bytes > 0 ? "+" : bytes < 0 ? "−" : "") + write(Math.abs(bytes));
const exactly = (bytes) => (bytes < 1000 ? counting(bytes, "byte") : `${size(bytes)} (${digits(bytes)} bytes)`);

function size(bytes) {
  let power = 0;
  while (power < 4 && bytes >= 999.5 * 1000 ** power) power++;
  const value = bytes / 1000 ** power;
  return `${value.toFixed(power && value < 9.95 ? 1 : 0)} ${["B", "KB", "MB", "GB", "TB"][power]}`;
}

function percent(part, whole) {
  const value = whole && (100 * part) / whole;
  return value && value < 0.1 ? "<0.1%" : `${value.toFixed(value && value < 9.95 ? 1 : 0)}%`;
}

// For work on the few texts that many assets share.
function remembering(work) {
  const results = new Map();
  return (text) => results.get(text) ?? results.set(text, work(text)).get(text);
}

// What Unicode does not take apart into a letter and its accent.
const PLAIN = { "×": "x", ø: "o", ł: "l", đ: "d", ı: "i", ß: "ss", æ: "ae", œ: "oe", ς: "σ" };

function fold(text) {
  const bare = /[^ -~]/.test(text)
    ? text.normalize("NFKD").toLowerCase().replace(/[\u0300-\u036f×øłđıßæœς]/g, (letter) => PLAIN[letter] ?? "")
    : text.toLowerCase();
  return bare.includes(",") ? bare.replace(/(?<=\d),(?=\d{3})/g, "") : bare;
}

// A number is led by its length, so that 9 comes before 10. In a measure, what follows the point is left alone.
const [WHOLE_NUMBER, MEASURE] = [/0*(\d+)()/g, /0*(\d+)(\.\d+)?/g];
const sortKey = (folded, pattern) =>
  folded.replace(pattern, (_, whole, fraction = "") => `0${String.fromCharCode(48 + whole.length)}${whole}${fraction}`);
