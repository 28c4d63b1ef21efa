import { useState } from "preact/hooks";
import { call, type Reply, type Version } from "../../api";
import { Diff } from "../../components/Diff";
import { Loaded, Problem } from "../../components/States";
import { usePlace } from "../../place";
import { useAction, useCall } from "../../query";
import { navigate } from "../../router";

export function Editor({ path, head }: { path: string; head?: Version }) {
  // Not live: nothing that happens in the space may replace a draft.
  const query = useCall("Read", { space: usePlace().space, path }, false);
  return <Loaded query={query}>{(base) => <Draft base={base} head={head ?? base.document} />}</Loaded>;
}

function Draft({ base, head }: { base: Reply<"Read">; head: Version }) {
  const place = usePlace();
  const { path, version } = base.document;
  const [text, setText] = useState(base.content);
  const { busy, error, run } = useAction();
  const overtaken = Number(head.version) > Number(version);
  const save = async (expectedVersion: string) => {
    // A text area turns every line ending into LF.
    const content = base.content.includes("\r\n") ? text.replace(/\r?\n/g, "\r\n") : text;
    await call("Write", { space: place.space, path, content, expectedVersion });
    navigate(place.to("document", { path }));
  };
  return (
    <>
      <label>
        Markdown
        <textarea rows={16} value={text} onInput={(event) => setText(event.currentTarget.value)} />
      </label>
      {overtaken && <Overtaken from={version} head={head} />}
      {error && <Problem error={error} />}
      <p class="row">
        <a class="button push" href={place.to("document", { path })}>
          Cancel
        </a>
        {overtaken && (
          <button
            type="button"
            disabled={busy}
            onClick={() => run(() => save(head.deleted ? "0" : head.version))}
          >
            Save over version {head.version}
          </button>
        )}
        <button
          type="button"
          class="primary"
          disabled={busy || overtaken}
          onClick={() => run(() => save(version))}
        >
          Save
        </button>
      </p>
    </>
  );
}

function Overtaken({ from, head: { path, version, author } }: { from: string; head: Version }) {
  const query = useCall("Diff", { space: usePlace().space, path, fromVersion: from, toVersion: version });
  return (
    <>
      <p class="notice warn" role="alert">
        {author} wrote version {version} while you were editing. Bring what you want of it into your text.
      </p>
      <Loaded query={query}>{({ diff }) => <Diff diff={diff} lines={60} />}</Loaded>
    </>
  );
}
