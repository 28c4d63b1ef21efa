// tests/integrations/test_typescript.py runs these tests in an empty project that has installed the package.
// It sets BEZIAL_ADDRESS, and SERVICE_CREDENTIAL to that server's.
import { randomUUID } from "node:crypto";
import { Client } from "bezial";

export const operator = new Client(undefined, { token: process.env.SERVICE_CREDENTIAL });

export async function clientOf(principal: string, address?: string): Promise<Client> {
  return new Client(address, { token: (await operator.mintToken(principal)).token });
}

/** A new space, where alice is the admin and bob a writer. */
export async function team(space = `space-${randomUUID()}`) {
  const [alice, bob] = await Promise.all([clientOf("alice"), clientOf("bob")]);
  await alice.createSpace(space);
  await alice.setMember(space, "bob", "writer");
  return { space, alice, bob };
}
