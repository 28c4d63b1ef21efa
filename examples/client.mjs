// The TypeScript client, from a project that has installed it. The space must exist.
//
// BEZIAL_TOKEN="$(bezial token ana)" node client.mjs team
import { Client } from "bezial";

const space = process.argv[2];
const memory = new Client();

await memory.write(space, "plan.md", "The launch is on 5 March.\n");
await memory.edit(space, "plan.md", { oldText: "5 March", newText: "9 April" });

for await (const entry of memory.audit(space, { path: "plan.md" })) {
  console.log(`version ${entry.toVersion}: ${entry.action} by ${entry.principal}`);
}
const { facts } = await memory.recall(space, "when do we launch?", { limit: 1 });
console.log(`${facts[0].author}: ${facts[0].text}`);
