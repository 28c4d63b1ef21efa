import { diffWordsWithSpace } from "diff";
import { useMemo, useState } from "preact/hooks";
import { type DiffLine, parseUnified } from "../unified";
import { counted, shortened } from "../words";

const SIGNS = { added: "+", removed: "−", same: "", hunk: "" };
const MORE_LINES = 500;
const LONGEST_LINE = 5000;

export function Diff({ diff, lines: first = MORE_LINES }: { diff: string; lines?: number }) {
  const lines = useMemo(() => parseUnified(diff), [diff]);
  const [shown, setShown] = useState(first);
  if (!lines.length) return <p class="muted">The text is the same.</p>;
  return (
    <div class="lines">
      <table>
        <tbody>
          {lines.slice(0, shown).map((line, index) => (
            <tr key={index} class={line.kind}>
              <td class="number">{line.before}</td>
              <td class="number">{line.after}</td>
              <td class="sign">{SIGNS[line.kind]}</td>
              <td class="code">{changedWords(line) ?? shortened(line.text, LONGEST_LINE)}</td>
            </tr>
          ))}
        </tbody>
      </table>
      {lines.length > shown && (
        <button type="button" onClick={() => setShown(shown + MORE_LINES)}>
          Show more ({counted(lines.length - shown, "line")} left out)
        </button>
      )}
    </div>
  );
}

function changedWords({ text, counterpart }: DiffLine) {
  if (!counterpart || text.length + counterpart.length > LONGEST_LINE) return undefined;
  return diffWordsWithSpace(counterpart, text, { maxEditLength: 20 })
    ?.filter((part) => !part.removed)
    .map((part, index) => (part.added ? <mark key={index}>{part.value}</mark> : part.value));
}
