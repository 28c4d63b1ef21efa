import type { ComponentChildren } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import { Author } from "../components/Labels";
import { Tabs } from "../components/Tabs";
import { usePlace } from "../place";
import type { Drawing } from "./drawing";
import type { Graph } from "./model";

interface Props {
  graph: Graph;
  authors: string[];
  expand(id: string): void;
  /** The side panel, given the selected node's id. */
  children(selected?: string): ComponentChildren;
}

export function Canvas({ graph, authors, expand, children }: Props) {
  const container = useRef<HTMLDivElement>(null);
  const [drawing, setDrawing] = useState<Drawing>();
  const [selected, select] = useState<string>();
  const [drawn, setDrawn] = useState("");
  const onExpand = useRef(expand);
  onExpand.current = expand;

  useEffect(() => {
    import("./drawing").then(({ Drawing }) => {
      if (container.current) setDrawing(new Drawing(container.current, select, (id) => onExpand.current(id)));
    });
  }, []);
  useEffect(() => () => drawing?.destroy(), [drawing]);
  const content = JSON.stringify(graph);
  useEffect(() => {
    drawing?.show(graph).then(() => setDrawn(content));
  }, [drawing, content]);
  useEffect(() => drawing?.highlight(selected), [drawn, selected]);

  return (
    <div class="graph">
      <div class="stage">
        <div
          ref={container}
          class="canvas"
          role="img"
          aria-busy={drawn !== content}
          aria-label={`A graph of ${graph.nodes.length} nodes. The list form has the same content.`}
        />
        <div class="row zoom">
          <button type="button" aria-label="Zoom in" onClick={() => drawing?.zoom(1.4)}>
            +
          </button>
          <button type="button" aria-label="Zoom out" onClick={() => drawing?.zoom(1 / 1.4)}>
            −
          </button>
          <button type="button" onClick={() => drawing?.fit()}>
            Fit
          </button>
        </div>
        <div class="row meta legend">
          {[...new Set(authors)].sort().map((name) => (
            <Author key={name} name={name} />
          ))}
          <span class="push">◆ private</span>
          <span>
            <span class="dot ring" />
            disputed
          </span>
        </div>
      </div>
      <aside aria-label="Details">{children(selected)}</aside>
    </div>
  );
}

export function FormTabs() {
  const place = usePlace();
  return (
    <Tabs
      label="Form"
      names={{ "": "Graph", list: "List" }}
      current={place.get("form") ?? ""}
      href={(form) => place.with({ form })}
    />
  );
}
