// For each KTX2 file, what ktx-parse reads.
import { readFileSync } from "node:fs";
import { read } from "ktx-parse";

console.log(JSON.stringify(process.argv.slice(2).map((file) => {
  const { levels, dataFormatDescriptor: [format], keyValue, ...header } = read(readFileSync(file));
  return { ...header, sizes: levels.map((level) => level.levelData.length), format, writer: keyValue.KTXwriter };
})));
