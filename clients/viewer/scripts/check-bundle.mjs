// Fails unless the committed bundle is what the source builds.
import { mkdtempSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { build, resolveConfig } from "vite";

const filesIn = (folder) =>
  new Map(readdirSync(folder).map((name) => [name, readFileSync(join(folder, name))]));

const committed = filesIn((await resolveConfig({}, "build", "production", "production")).build.outDir);
const outDir = mkdtempSync(join(tmpdir(), "bezial-viewer-"));
try {
  await build({ logLevel: "warn", build: { outDir } });
  const built = filesIn(outDir);
  const names = new Set([...committed.keys(), ...built.keys()]);
  const stale = [...names].filter(
    (name) => !(built.has(name) && committed.get(name)?.equals(built.get(name))),
  );
  if (stale.length) {
    console.error(`The viewer's bundle is stale (${stale.join(", ")}). Run \`npm run build\` and commit it.`);
    process.exitCode = 1;
  }
} finally {
  rmSync(outDir, { recursive: true });
}
