import { usePlace } from "../place";

const MOMENT = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });

export function Author({ name }: { name: string }) {
  const place = usePlace();
  return (
    <a class="author" href={place.to("entity", { name })}>
      <span class="dot" style={{ background: place.colourOf(name) }} />
      {name}
    </a>
  );
}

export function Time({ at }: { at: string }) {
  return (
    <time dateTime={at} title={at}>
      {MOMENT.format(new Date(at))}
    </time>
  );
}

export function PrivateMark({ visibility }: { visibility?: string }) {
  return visibility === "VISIBILITY_PRIVATE" ? <span class="badge private">private</span> : null;
}

export function DocumentLink({ path }: { path: string }) {
  return <a href={usePlace().to("document", { path })}>{path}</a>;
}
