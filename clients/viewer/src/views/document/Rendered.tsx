import { useMemo } from "preact/hooks";
import type { Reply } from "../../api";
import { DocumentLink } from "../../components/Labels";
import { Empty, Loaded } from "../../components/States";
import { renderMarkdown } from "../../markdown/render";
import { usePlace } from "../../place";
import { useCall } from "../../query";
import { counted } from "../../words";

const MOST_CHARACTERS = 100_000;

export function Rendered({ path }: { path: string }) {
  const place = usePlace();
  const text = useCall("Read", { space: place.space, path, version: place.get("version") });
  const map = useCall("GetFileMap", { space: place.space, path, limit: 100 });
  return (
    <div class="with-aside">
      <div>
        <Loaded query={text}>{({ content }) => <Body path={path} content={content} map={map.data} />}</Loaded>
      </div>
      <aside>
        <h2>Backlinks</h2>
        <Loaded query={map}>{(data) => <Backlinks path={path} map={data} />}</Loaded>
        <a href={place.to("files", { path })}>Show in the file map</a>
      </aside>
    </div>
  );
}

function Body({ path, content, map }: { path: string; content: string; map?: Reply<"GetFileMap"> }) {
  const place = usePlace();
  const body = useMemo(() => {
    const own = map?.links.filter((link) => link.sourcePath === path && link.targetPath) ?? [];
    const hrefs = new Map(own.map((link) => [link.target, place.to("document", { path: link.targetPath })]));
    return renderMarkdown(content.slice(0, MOST_CHARACTERS), (target) => hrefs.get(target));
  }, [content, map]);
  if (!content.trim()) return <Empty>This version is empty.</Empty>;
  return (
    <article class="markdown">
      {body}
      {content.length > MOST_CHARACTERS && (
        <p class="notice warn">
          {counted(content.length - MOST_CHARACTERS, "character")} left out. Blame pages through every line.
        </p>
      )}
    </article>
  );
}

function Backlinks({ path, map }: { path: string; map: Reply<"GetFileMap"> }) {
  const inward = map.links.filter((link) => link.targetPath === path && link.sourcePath !== path);
  const sources = [...new Set(inward.map((link) => link.sourcePath))];
  const omitted = (map.documents[0]?.backlinkCount ?? 0) - sources.length;
  return (
    <ul class="plain">
      {sources.map((source) => (
        <li key={source}>
          <DocumentLink path={source} />
        </li>
      ))}
      {omitted > 0 && <li class="muted">{counted(omitted, "backlink")} left out.</li>}
      {!sources.length && !omitted && <li class="muted">Nothing links here.</li>}
    </ul>
  );
}
