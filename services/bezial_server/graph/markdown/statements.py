"""Cuts a section into statements, which keep the words, links and code spans as they were written."""

import re
from collections.abc import Callable, Iterable, Iterator
from itertools import groupby
from typing import NamedTuple

from cachetools import LRUCache
from markdown_it.token import Token
from msgspec.structs import replace

from bezial_server.core.front_matter import front_matter_end
from bezial_server.graph.markdown import tables
from bezial_server.graph.markdown.blocks import block_tokens
from bezial_server.graph.markdown.bounds import MAX_CONTEXT_CHARS, MAX_PROPERTY_VALUES, MAX_STATEMENT_CHARS
from bezial_server.graph.markdown.callouts import is_own_words, without_callout_type
from bezial_server.graph.markdown.inline import find_links, find_links_coarsely, without_bold
from bezial_server.graph.markdown.markup import WORD
from bezial_server.graph.markdown.outline import DEFINITION
from bezial_server.graph.markdown.properties import properties, values_by_line
from bezial_server.graph.markdown.sentences import cut, split_sentences
from bezial_server.graph.markdown.stretches import opener_of_last_line, possible_starts
from bezial_server.graph.markdown.tasks import without_task_box
from bezial_server.graph.markdown.types import Section, Statement, StatementKind, Use
from bezial_server.graph.markdown.uses import Cut, with_uses

_PLAIN_LINE = re.compile(r"[^\W\d_][^\n]*+")
_TAG = re.compile(r"<[^<>]*+>")
_BOLD_LINE = re.compile(r"^\*\*([^*\d\n]{1,60}+)(?<![.!])\*\*:?[ \t]*+$", re.MULTILINE)


class Stretch(NamedTuple):
    """What some lines of a section hold, counted from their start."""

    cuts: list[Cut]
    bold_lines: set[str]
    chars: int
    lines: int
    blocks: int
    paragraphs: int
    tokens: int


Stretches = LRUCache[tuple[object, ...], Stretch]


def parse_section(
    section: Section, known: Stretches | None = None, step: Callable[[], None] = lambda: None
) -> list[Statement]:
    """`known` keeps the stretches of long sections between calls, and changes no result."""
    text = section.text.replace("\0", "\ufffd")  # as CommonMark asks
    heading = without_bold(section.heading.replace("\0", "\ufffd"))
    if section.coarse:
        return list(_coarse(text, 0, heading))
    reader = _Reader(section.references, heading, step)
    if front_matter_end(text) == len(text):
        reader.read_front_matter(text)
    elif _PLAIN_LINE.fullmatch(text):  # most adds; it has no block structure to look for
        reader.read_paragraph(text, 0)
    else:
        reader.read_markdown(text, known)
    return with_uses(
        sorted(reader.cuts, key=lambda cut: cut.statement.line_offset), section, reader.bold_lines, step
    )


def _coarse(text: str, first_line: int, context: str) -> Iterator[Statement]:
    for line, piece in _with_lines(text, cut(text), first_line):
        links = find_links_coarsely(piece)
        yield Statement(piece, StatementKind.PROSE, context, line, links, coarse=True, plain=piece)


def _with_lines(text: str, pieces: Iterable[tuple[int, str]], line: int) -> Iterator[tuple[int, str]]:
    """Turns the pieces' offsets into line numbers."""
    counted = 0
    for offset, piece in pieces:
        line += text.count("\n", counted, offset)
        counted = offset
        yield line, piece


def _joined(*parts: str) -> str:
    """A context, outermost part first. When it is too long, the nearest parts are the ones kept."""
    return " > ".join(part for part in parts if part)[-MAX_CONTEXT_CHARS:]


class _Reader:
    def __init__(
        self, references: tuple[tuple[str, str], ...], heading: str, step: Callable[[], None]
    ) -> None:
        self.cuts: list[Cut] = []
        self.bold_lines: set[str] = set()
        self._heading = heading
        self._step = step
        self._definitions = references
        self._references = {label: {"href": destination, "title": ""} for label, destination in references}
        # The open list items and quotes. Each has a title, for its children, once its first text is read.
        self._containers: list[str] = []
        self._titles: list[str | None] = []
        # These count the top-level blocks and the paragraphs, and give the token that opened the quote.
        self._block = self._paragraph = self._quote = 0
        self._line = self._token = 0  # where the next stretch starts

    def read_front_matter(self, text: str) -> None:
        lines = text.split("\n")[1:-1]
        values = values_by_line(lines)
        for index, written in properties(lines):
            first = len(self.cuts)
            self._paragraph += 1
            self._add_whole(written, StatementKind.PROPERTY, "", index + 1)
            if index in values and len(self.cuts) == first + 1:
                self.cuts[-1].values = tuple(values[index][:MAX_PROPERTY_VALUES])

    def read_markdown(self, text: str, known: Stretches | None) -> None:
        start = 0
        for next_start, end in possible_starts(text):
            stretch = self._stretch(text[start:end], known, is_last=False)
            if stretch is None:  # as in a code fence; to try the next start too would be quadratic
                break
            self._take(stretch)
            start = next_start
        if start == 0:
            self._read_blocks(block_tokens(text, self._step), text.split("\n"))
        elif last := self._stretch(text[start:], known, is_last=True):
            self._take(last)

    def _stretch(self, text: str, known: Stretches | None, *, is_last: bool) -> Stretch | None:
        self._step()
        key = text, is_last, self._heading, self._definitions
        if known and key in known:
            return known[key]
        stretch = _Reader(self._definitions, self._heading, self._step)._read_stretch(text, is_last=is_last)
        if stretch and known is not None and known.getsizeof(stretch) <= known.maxsize:
            known[key] = stretch
        return stretch

    def _read_stretch(self, text: str, *, is_last: bool) -> Stretch | None:
        """The text ends with the next stretch's first line. None if no stretch can start there after all."""
        tokens, lines = block_tokens(text, self._step), text.split("\n")
        end = len(tokens) if is_last else opener_of_last_line(tokens, len(lines) - 1)
        if end is None:
            return None
        lines = lines if is_last else lines[:-1]
        self._read_blocks(tokens[:end], lines)
        reopened = 0 if is_last else tokens[end].level  # the next stretch opens its list again
        counts = len(lines), self._block - reopened, self._paragraph, end - reopened
        return Stretch(self.cuts, self.bold_lines, len(text), *counts)

    def _take(self, stretch: Stretch) -> None:
        for each in stretch.cuts:
            statement = replace(each.statement, line_offset=self._line + each.statement.line_offset)
            block, paragraph = self._block + each.block, self._paragraph + each.paragraph
            place = block, each.depth, paragraph, each.quote and self._token + each.quote
            self.cuts.append(Cut(statement, *place) if each.paragraph else Cut(statement))
        self.bold_lines |= stretch.bold_lines
        self._line += stretch.lines
        self._block += stretch.blocks
        self._paragraph += stretch.paragraphs
        self._token += stretch.tokens

    def _read_blocks(self, tokens: list[Token], lines: list[str]) -> None:
        unread = [True] * len(lines)
        for index, token in enumerate(tokens):
            self._block += token.level == 0 and token.nesting >= 0
            if token.type == "blockquote_open" and not self._quote:
                self._quote = 0 if is_own_words(tokens[index + 1 : index + 3]) else index + 1
            if token.type in ("list_item_open", "blockquote_open"):
                self._containers.append(token.type)
                self._titles.append(None)
            elif token.type in ("list_item_close", "blockquote_close"):
                self._containers.pop()
                self._titles.pop()
                if self._quote and tokens[self._quote - 1].level == token.level:
                    self._quote = 0
            elif token.map and token.nesting == 0:
                self._paragraph += 1
                self._read_leaf(token, token.map[0], is_heading=tokens[index - 1].type == "heading_open")
                unread[token.map[0] : token.map[1]] = [False] * len(unread[token.map[0] : token.map[1]])
        self._keep_unread(lines, unread)

    def read_paragraph(self, text: str, line: int) -> None:
        self.bold_lines.update(_BOLD_LINE.findall(text) if "**" in text else ())
        text, label = self._without_marker(without_bold(text))
        context = _joined(self._context(), label)
        lines = text.split("\n")
        start = next((i for i, each in enumerate(lines) if not DEFINITION.match(each)), len(lines))
        header = tables.header_index(lines[start:])
        end = len(lines) if header is None else start + header
        kind = StatementKind.ITEM if "list_item_open" in self._containers else StatementKind.PROSE
        self._add_code("\n".join(lines[:start]), context, line, Use.FILLER)
        self._add_sentences("\n".join(lines[start:end]), kind, context, line + start)
        if header is not None:
            self._read_table(lines[end:], context, line + end)
        if self._containers and self._titles[-1] is None:
            is_item = self._containers[-1] == "list_item_open"
            self._titles[-1] = lines[0][:MAX_CONTEXT_CHARS] if is_item else label

    def _read_leaf(self, token: Token, line: int, *, is_heading: bool) -> None:
        if is_heading:
            self._add_whole(without_bold(token.content), StatementKind.HEADING, "", line)
        elif token.type == "inline":
            self.read_paragraph(token.content, line)
        elif token.type == "fence" and token.content.strip():
            self._add_code(token.content, _joined(self._context(), token.info.strip()), line + 1)
        elif token.type == "fence":
            self._add_code(token.info, self._context(), line, Use.FILLER)
        elif token.type == "html_block" and (use := _use_of_html(token.content)) is not Use.ASSERTION:
            self._add_code(token.content, self._context(), line, use)
        elif token.type == "html_block":
            self._add_sentences(token.content, StatementKind.PROSE, self._context(), line)
        else:
            self._add_code(token.content, self._context(), line)

    def _read_table(self, lines: list[str], context: str, line: int) -> None:
        columns = tables.column_names(lines[0])
        self._add_whole(tables.row_text(lines[0], []), StatementKind.HEADING, context, line)
        context = _joined(context, tables.CELL_SEPARATOR.join(name for name in columns if name))
        for index, row in enumerate(lines[2:], line + 2):
            self._add_whole(tables.row_text(row, columns), StatementKind.ROW, context, index)

    def _keep_unread(self, lines: list[str], unread: list[bool]) -> None:
        """markdown-it skips what is nested too deeply."""
        for is_unread, run in groupby(range(len(lines)), key=unread.__getitem__):
            indexes = list(run)
            text = "\n".join(lines[indexes[0] : indexes[-1] + 1]) if is_unread else ""
            if WORD.search(text):
                self.cuts += map(Cut, _coarse(text, indexes[0], self._heading))

    def _without_marker(self, text: str) -> tuple[str, str]:
        """Takes a task's box or a callout's type off a container's first text, and says what it meant."""
        if not self._containers or self._titles[-1] is not None:
            return text, ""
        is_item = self._containers[-1] == "list_item_open"
        return without_task_box(text) if is_item else without_callout_type(text)

    def _context(self) -> str:
        return _joined(self._heading, *(title or "" for title in self._titles))

    def _add_sentences(self, text: str, kind: StatementKind, context: str, first_line: int) -> None:
        for line, sentence in _with_lines(text, split_sentences(text), first_line):
            self._add(sentence, kind, context, line)

    def _add_whole(self, text: str, kind: StatementKind, context: str, line: int) -> None:
        pieces = split_sentences(text) if len(text) > MAX_STATEMENT_CHARS else cut(text)
        for _, piece in pieces:
            self._add(piece, kind, context, line)

    def _add(self, text: str, kind: StatementKind, context: str, line: int) -> None:
        text = " ".join(part.strip() for part in text.split("\n"))
        self._keep(Statement(text, kind, context, line, find_links(text, self._references)))

    def _add_code(self, text: str, context: str, first_line: int, use: Use = Use.ILLUSTRATION) -> None:
        for line, piece in _with_lines(text, cut(text), first_line):
            self._keep(Statement(piece, StatementKind.CODE, context, line, use=use))

    def _keep(self, statement: Statement) -> None:
        self._step()
        self.cuts.append(Cut(statement, self._block, len(self._containers), self._paragraph, self._quote))


def _use_of_html(html: str) -> Use:
    start = html.lstrip()[:7].lower()
    if start.startswith("<!--"):
        return Use.COMMENT
    if start.startswith(("<pre", "<script", "<style")):
        return Use.ILLUSTRATION
    return Use.ASSERTION if WORD.search(_TAG.sub("", html)) else Use.FILLER
