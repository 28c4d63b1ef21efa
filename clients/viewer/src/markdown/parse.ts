import MarkdownIt, { type StateInline, type Token } from "markdown-it";

const FRONT_MATTER = /^---\r?\n(.*?)\r?\n---(?:\r?\n|$)/s;
const BETWEEN_ADDS = /^<!-- add -->\r?$/m;
const WIKI_LINK = /!?\[\[([^[\]|\n]+)(?:\|([^[\]\n]*))?\]\]/y;

const parser = new MarkdownIt({ html: false });
parser.inline.ruler.before("link", "wiki", wikiLink);

/** Each add is parsed alone, as the server does, so that an open code fence cannot swallow the next. */
export function parse(note: string): { frontMatter?: string; parts: Token[][] } {
  const text = note.replace(/^\uFEFF/, "");
  const [matched = "", frontMatter] = FRONT_MATTER.exec(text) ?? [];
  const parts = text.slice(matched.length).split(BETWEEN_ADDS);
  return { frontMatter, parts: parts.map((part) => parser.parse(part, {})) };
}

/** A Markdown link's target, as the file map spells it. */
export function targetOf(href: string): string {
  const target = href.replace(/[#?].*/, "");
  try {
    return decodeURIComponent(target);
  } catch {
    return target; // a % that escapes nothing
  }
}

function wikiLink(state: StateInline, silent: boolean): boolean {
  WIKI_LINK.lastIndex = state.pos;
  const [written, target = "", alias] = WIKI_LINK.exec(state.src) ?? [];
  if (!written || state.pos + written.length > state.posMax) return false;
  if (!silent) {
    const token = state.push("wiki", "", 0);
    token.info = target.replace(/#.*|\\$/, "").trim();
    token.content = alias || target;
  }
  state.pos += written.length;
  return true;
}
