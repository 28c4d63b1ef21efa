export interface DiffLine {
  kind: "hunk" | "added" | "removed" | "same";
  text: string;
  before?: number;
  after?: number;
  /** The text on the other side, where as many lines were added as removed. */
  counterpart?: string;
}

export function parseUnified(diff: string): DiffLine[] {
  const lines: DiffLine[] = [];
  let [before, after] = [0, 0];
  for (const line of diff.split("\n")) {
    const [sign, text] = [line[0], line.slice(1)];
    const hunk = /^@@ -(\d+)\S* \+(\d+)/.exec(line);
    if (hunk) [before, after] = [Number(hunk[1]), Number(hunk[2])];
    else if (!lines.length) continue; // the file names
    if (sign === "+") lines.push({ kind: "added", text, after: after++ });
    else if (sign === "-") lines.push({ kind: "removed", text, before: before++ });
    else if (sign === " ") lines.push({ kind: "same", text, before: before++, after: after++ });
    else if (line) lines.push({ kind: "hunk", text: line });
  }
  pairReplacements(lines);
  return lines;
}

function pairReplacements(lines: DiffLine[]): void {
  const kinds = lines.map((line) => line.kind[0]).join("");
  for (const { 0: run, index } of kinds.matchAll(/r+a*/g)) {
    const half = run.length / 2;
    if (run.indexOf("a") !== half) continue;
    lines.slice(index, index + run.length).forEach((line, offset) => {
      line.counterpart = lines[index + ((offset + half) % run.length)]?.text;
    });
  }
}
