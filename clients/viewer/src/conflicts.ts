interface Disputable {
  id: string;
  conflictsWith: string[];
}

/** Puts facts that conflict, directly or through others, at the place of the first of them. */
export function groupConflicts<T extends Disputable>(facts: T[]): [T, ...T[]][] {
  const waiting = new Map(facts.map((fact) => [fact.id, fact]));
  const groups: [T, ...T[]][] = [];
  for (const first of waiting.values()) {
    const group: [T, ...T[]] = [first];
    waiting.delete(first.id);
    for (const member of group) {
      for (const id of member.conflictsWith) {
        const other = waiting.get(id);
        if (other) group.push(other);
        waiting.delete(id);
      }
    }
    groups.push(group);
  }
  return groups;
}
