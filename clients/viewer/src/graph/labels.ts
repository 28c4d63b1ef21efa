// Labels keep their size on the screen, so those without room wait for a closer zoom. All is in pixels.
export const FONT = 13;
const HALF_LINE = 9;
const HALF_LETTER = 3.5;
const MAY_COVER_NODES = 10;

interface Spot {
  x: number;
  y: number;
  radius: number;
  label: string;
}

/** Takes nodes in order of importance. Returns each one's label, or nothing where there is no room. */
export function labelsThatFit(spots: Spot[]): string[] {
  const taken: { x: number; y: number; reach: number }[] = [];
  return spots.map((spot, rank) => {
    const [x, y] = [spot.x, spot.y + spot.radius + HALF_LINE + 2];
    const reach = spot.label.length * HALF_LETTER + 2;
    const meets = (other: { x: number; y: number }, across: number, down: number) =>
      Math.abs(other.x - x) < reach + across && Math.abs(other.y - y) < HALF_LINE + down;
    if (taken.some((label) => meets(label, label.reach, HALF_LINE))) return "";
    if (rank >= MAY_COVER_NODES && spots.some((other) => other !== spot && meets(other, 0, 0))) return "";
    taken.push({ x, y, reach });
    return spot.label;
  });
}
