// The nodes that the user has expanded, which are in the URL.
import { useEffect, useRef } from "preact/hooks";
import { Failure } from "../api";
import type { Place } from "../place";
import { type Query, useQuery } from "../query";

const MOST_EXPANDED = 8;

export function expanded(place: Place): string[] {
  return place.query.getAll("open").slice(-MOST_EXPANDED);
}

export function expanding(place: Place, name: string): string {
  return place.with({ open: [...new Set([...expanded(place), name])].slice(-MOST_EXPANDED) });
}

/** Loads the base and each expanded node. An expansion loads behind the picture, which stays in place. */
export function useExpanded<T>(
  place: Place,
  inputs: unknown,
  load: (node: string | undefined, signal: AbortSignal) => Promise<T>,
): Query<[T, ...T[]]> {
  const open = useRef<string[]>([]);
  const loaded = useRef("");
  open.current = expanded(place);
  const query = useQuery<[T, ...T[]]>(inputs, async (signal) => {
    loaded.current = JSON.stringify(open.current);
    const parts = open.current.map((node) => load(node, signal).then((part) => [part], unlessGone));
    const [base, others] = await Promise.all([load(undefined, signal), Promise.all(parts)]);
    return [base, ...others.flat(1)] as [T, ...T[]];
  });
  const wanted = JSON.stringify(open.current);
  useEffect(() => {
    if (wanted !== loaded.current) query.reload();
  }, [wanted]);
  return query;
}

function unlessGone(thrown: unknown): never[] {
  if (thrown instanceof Failure && thrown.reason.endsWith("NOT_FOUND")) return [];
  throw thrown;
}
