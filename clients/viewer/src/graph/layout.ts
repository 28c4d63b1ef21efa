import { forceCollide, forceLink, forceManyBody, forceSimulation, forceX, forceY } from "d3-force";
import type { Graph } from "./model";

export type Positions = Map<string, { x: number; y: number }>;

const [TICKS, TICKS_AT_ONCE] = [200, 10];

/** Nodes that have a position keep it, so that a change does not shuffle the picture. */
export async function layOut({ nodes, edges }: Graph, placed: Positions): Promise<Positions> {
  const bodies = nodes.map(({ id, size }) => {
    const at = placed.get(id);
    return { id, size, fx: at?.x, fy: at?.y, x: Number.NaN, y: Number.NaN };
  });
  type Body = (typeof bodies)[number];
  const links = edges.map(({ source, target }) => ({ source, target }));
  const simulation = forceSimulation(bodies)
    .force(
      "link",
      forceLink<Body, (typeof links)[number]>(links)
        .id((body) => body.id)
        .distance(110),
    )
    .force("charge", forceManyBody().strength(-420).distanceMax(600))
    .force(
      "collide",
      forceCollide<Body>((body) => body.size / 2 + 28),
    )
    // A screen is wider than it is tall, and so are labels.
    .force("x", forceX().strength(0.06))
    .force("y", forceY().strength(0.11))
    .stop();
  for (let ticks = 0; ticks < TICKS; ticks += TICKS_AT_ONCE) {
    simulation.tick(TICKS_AT_ONCE);
    await new Promise((resume) => setTimeout(resume));
  }
  return new Map(bodies.map(({ id, x, y }) => [id, { x, y }]));
}
