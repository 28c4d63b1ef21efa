import assert from "node:assert/strict";
import { once } from "node:events";
import { type AddressInfo, connect, createServer, type Socket } from "node:net";
import { type TestContext, test } from "node:test";
import { Client, DeadlineExceeded, NotFound } from "bezial";
import { clientOf, operator, team } from "./team.js";

/** A TCP path to the server that can lose replies and drop its connections. */
async function link(context: TestContext) {
  const { hostname, port } = new URL(`tcp://${process.env.BEZIAL_ADDRESS}`);
  const pairs: [Socket, Socket][] = [];
  const server = createServer((near) => {
    const far = connect(Number(port), hostname);
    near.on("error", () => far.destroy());
    far.on("error", () => near.destroy());
    near.pipe(far).pipe(near);
    pairs.push([near, far]);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const drop = () => {
    for (const socket of pairs.splice(0).flat()) {
      socket.destroy();
    }
  };
  const loseReplies = () => {
    for (const [near, far] of pairs) {
      far.unpipe(near);
    }
  };
  const close = () => {
    server.close();
    drop();
  };
  context.after(close);
  return { address: `127.0.0.1:${(server.address() as AddressInfo).port}`, drop, loseReplies, close };
}

test("an add whose reply is lost with its connection applies once", async (context) => {
  const { space, bob } = await team();
  const path = await link(context);
  const alice = await clientOf("alice", path.address);
  await alice.whoami();
  const changes = await bob.watch(space);

  path.loseReplies();
  const adding = alice.add(space, "Only once.");
  for await (const _ of changes) {
    break;
  }
  path.drop();

  const receipt = await adding;
  assert.equal(receipt.version, 1);
  assert.equal((await bob.read(space, receipt.path)).content, "Only once.\n");
});

test("a watch resumes after each dropped connection with no gap or repeat", async (context) => {
  const { space, bob } = await team();
  const path = await link(context);
  const changes = await (await clientOf("alice", path.address)).watch(space);
  await bob.write(space, "a.md", "First.");
  const seen = [];
  for await (const { kind, version } of changes) {
    seen.push([kind, version]);
    if (version === 3) {
      break;
    }
    path.drop();
    await bob.write(space, "a.md", "Again.");
  }
  assert.deepEqual(
    seen,
    [1, 2, 3].map((version) => ["written", version]),
  );
  assert.equal(changes.sequence, 5);
});

test("a watch replays from a sequence, and ends when it or its client is closed", async () => {
  const { space, alice, bob } = await team();
  for await (const change of alice.watch(space, { afterSequence: 1 })) {
    assert.deepEqual([change.kind, change.member], ["membership", "bob"]);
    break;
  }
  const [first, second] = await Promise.all([alice.watch(space), bob.watch(space)]);
  const waiting = Promise.all([first, second].map((changes) => changes[Symbol.asyncIterator]().next()));
  first.close();
  bob.close();
  assert.deepEqual(
    (await waiting).map(({ done }) => done),
    [true, true],
  );
  await assert.rejects(alice.watch("no-such-space"), NotFound);
});

test("a silent server is a deadline, and an absent one says how to start it", async (context) => {
  const path = await link(context);
  const { token } = await operator.mintToken("alice");
  const silent = createServer((socket) => context.after(() => socket.destroy()));
  await once(silent.listen(0, "127.0.0.1"), "listening");
  context.after(() => silent.close());
  const address = `127.0.0.1:${(silent.address() as AddressInfo).port}`;
  await assert.rejects(new Client(address, { token, timeoutMs: 1000 }).whoami(), DeadlineExceeded);

  path.close();
  await assert.rejects(new Client(path.address, { token }).whoami(), {
    name: "Unavailable",
    message: /bezial serve/,
  });
});
