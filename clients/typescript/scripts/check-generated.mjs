// Fails if src/generated is not what the protos give today.
import { execFileSync } from "node:child_process";
import { mkdtempSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { isDeepStrictEqual } from "node:util";

function generatedFiles(root) {
  const folder = join(root, "src/generated");
  const names = readdirSync(folder, { recursive: true }).filter((name) => name.endsWith(".ts"));
  return new Map(names.map((name) => [name, readFileSync(join(folder, name), "utf8")]));
}

const fresh = mkdtempSync(join(tmpdir(), "bezial-generated-"));
try {
  execFileSync("buf", ["generate", "--output", fresh], { stdio: "inherit" });
  if (!isDeepStrictEqual(generatedFiles(fresh), generatedFiles("."))) {
    console.error("src/generated differs from the protos: run `npm run generate` in clients/typescript.");
    process.exitCode = 1;
  }
} finally {
  rmSync(fresh, { recursive: true });
}
