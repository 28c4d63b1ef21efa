import { useEffect, useRef, useState } from "preact/hooks";
import { useAction } from "../query";
import { Problem } from "./States";

interface Props {
  label: string;
  question: string;
  action(): Promise<unknown>;
}

/** A button that asks before it acts. */
export function Confirm({ label, question, action }: Props) {
  const [asking, setAsking] = useState(false);
  const { busy, error, run } = useAction();
  const dialog = useRef<HTMLDialogElement>(null);
  useEffect(() => dialog.current?.showModal(), [asking]);
  const close = () => dialog.current?.close();
  return (
    <>
      <button type="button" onClick={() => setAsking(true)}>
        {label}
      </button>
      {asking && (
        <dialog ref={dialog} aria-label={label} onClose={() => setAsking(false)}>
          <p>{question}</p>
          {error && <Problem error={error} />}
          <div class="row">
            <button type="button" class="push" onClick={close}>
              Cancel
            </button>
            <button
              type="button"
              class="primary"
              disabled={busy}
              onClick={() => run(() => action().then(close))}
            >
              {label}
            </button>
          </div>
        </dialog>
      )}
    </>
  );
}
