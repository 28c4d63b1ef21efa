export interface GraphNode {
  id: string;
  label: string;
  /** An entity has no author, and so no colour. */
  colour?: string;
  size: number;
  private?: boolean;
  disputed?: boolean;
  /** Whether it is what the user searched for. */
  found?: boolean;
}

export interface GraphEdge {
  source: string;
  target: string;
  kind: "link" | "mention" | "conflict";
}

export interface Graph {
  nodes: GraphNode[];
  edges: GraphEdge[];
}

export function sizeFor(connections: number): number {
  return Math.min(16 + 4 * Math.sqrt(connections), 44);
}

/** Without repeats, loops, or edges to nodes that were left out. */
export function graphOf(nodes: GraphNode[], edges: GraphEdge[]): Graph {
  const ids = new Set(nodes.map((node) => node.id));
  const whole = edges.filter(({ source, target }) => source !== target && ids.has(source) && ids.has(target));
  return { nodes, edges: distinct(whole, (edge) => JSON.stringify(edge)) };
}

export function distinct<T>(items: T[], key: (item: T) => string): T[] {
  return [...new Map(items.map((item) => [key(item), item])).values()];
}
