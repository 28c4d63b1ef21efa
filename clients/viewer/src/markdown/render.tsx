// Markdown to elements. No HTML string is ever made, so a note's text can only be text.
import type { Token } from "markdown-it";
import { type ComponentChild, h } from "preact";
import { parse, targetOf } from "./parse";

/** The viewer's address for a link's target, if that is a document which the user may read. */
type Resolve = (target: string) => string | undefined;

const OUTSIDE = /^(https?:\/\/|mailto:)/i;

export function renderMarkdown(note: string, resolve: Resolve): ComponentChild[] {
  const { frontMatter, parts } = parse(note);
  return [
    frontMatter && <pre class="muted">{frontMatter}</pre>,
    ...parts.map((tokens, index) => <section key={index}>{elements(tokens.values(), resolve)}</section>),
  ];
}

/** Takes tokens up to the one that closes the enclosing element. */
function elements(tokens: Iterator<Token, undefined>, resolve: Resolve): ComponentChild[] {
  const children: ComponentChild[] = [];
  for (let token = tokens.next().value; token && token.nesting >= 0; token = tokens.next().value) {
    children.push(
      token.nesting ? container(token, elements(tokens, resolve), resolve) : leaf(token, resolve),
    );
  }
  return children;
}

function container(token: Token, children: ComponentChild[], resolve: Resolve): ComponentChild {
  if (token.hidden) return children;
  if (token.tag === "a")
    return link(targetOf(attribute(token, "href")), children, resolve, attribute(token, "href"));
  return h(token.tag, { start: attribute(token, "start") || undefined }, children);
}

function leaf(token: Token, resolve: Resolve): ComponentChild {
  switch (token.type) {
    case "inline":
      return elements((token.children ?? []).values(), resolve);
    case "wiki":
      return link(token.info, token.content, resolve);
    case "image":
      return (
        <span class="badge" title={attribute(token, "src")}>{`image: ${token.content || "not loaded"}`}</span>
      );
    case "code_inline":
      return <code>{token.content}</code>;
    case "fence":
    case "code_block":
      return <pre>{token.content}</pre>;
    case "hr":
    case "hardbreak":
      return h(token.tag, {});
    case "softbreak":
      return <br />;
    default:
      return token.content;
  }
}

function link(target: string, text: ComponentChild, resolve: Resolve, url = target): ComponentChild {
  if (OUTSIDE.test(url)) {
    return (
      <a href={url} target="_blank" rel="noreferrer">
        {text}
      </a>
    );
  }
  if (!target) return text;
  const href = resolve(target);
  if (href) return <a href={href}>{text}</a>;
  return (
    <span class="missing" title={`No document is known as ${target}`}>
      {text}
    </span>
  );
}

function attribute(token: Token, name: string): string {
  return String(token.attrGet(name) ?? "");
}
