// For each GLB, the errors that the Khronos validator finds.
import { readFileSync } from "node:fs";
import validator from "gltf-validator";

const errors = {};
for (const file of process.argv.slice(2)) {
  const { issues } = await validator.validateBytes(new Uint8Array(readFileSync(file)), { maxIssues: 0 });
  const found = issues.messages.filter((message) => message.severity === 0);
  if (found.length) errors[file] = found.slice(0, 3);
}
console.log(JSON.stringify(errors));
