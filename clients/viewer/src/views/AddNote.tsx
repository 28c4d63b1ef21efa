import { useMemo, useState } from "preact/hooks";
import { call } from "../api";
import { Problem } from "../components/States";
import { usePlace } from "../place";
import { useAction } from "../query";
import { navigate } from "../router";

export function AddNote() {
  const place = usePlace();
  const [text, setText] = useState("");
  const [secret, setSecret] = useState(false);
  const { busy, error, run } = useAction();
  // Trying the same note again after a lost reply must not add it twice.
  const requestId = useMemo(() => crypto.randomUUID(), [text, secret]);
  const add = async () => {
    const audience = { visibility: secret ? "VISIBILITY_PRIVATE" : "VISIBILITY_SPACE" } as const;
    const { receipt } = await call("Add", { space: place.space, text, audience, requestId });
    navigate(place.to("document", { path: receipt.path }));
  };
  return (
    <>
      <h1>Add a note</h1>
      <label>
        Markdown, for your note of the day
        <textarea rows={8} value={text} onInput={(event) => setText(event.currentTarget.value)} />
      </label>
      {error && <Problem error={error} />}
      <p class="row">
        <label class="tick">
          <input
            type="checkbox"
            checked={secret}
            onChange={(event) => setSecret(event.currentTarget.checked)}
          />
          Private: only I can read it
        </label>
        <button type="button" class="primary push" disabled={busy || !text.trim()} onClick={() => run(add)}>
          Add
        </button>
      </p>
    </>
  );
}
