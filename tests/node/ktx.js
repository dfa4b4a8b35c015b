// For each KTX2 file, what ktx-parse reads.
import { readFileSync } from "node:fs";
import { read } from "ktx-parse";

console.log(JSON.stringify(process.argv.slice(2).map((file) => {
  const { levels, dataFormatDescriptor: [format], keyValue, ...header } = read(readFileSync(file));
  const sizes = levels.map((level) => level.levelData.length);
  return { ...header, sizes, format, writer: keyValue.KTXwriter, keys: Object.keys(keyValue) };
})));
