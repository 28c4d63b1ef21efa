"""When two names are one entity."""

import re
import unicodedata

_LINK = re.compile(r"!?\[\[([^\[\]|#]*+)[^\[\]]*+\]\]")
_EXTENSION = re.compile(r"\.(?:md|markdown|mdx)$", re.IGNORECASE)
_ARTICLE = re.compile(r"^(?:the|our) ")
_POSSESSIVE = re.compile(r"(?<=\w)'s$|(?<=s)'$")


def linked_name(target: str) -> str:
    """The name of the note that a link points to: "notes/Ana.md" is "Ana"."""
    return _EXTENSION.sub("", target.strip("\\/ ").rpartition("/")[2]).strip()


def entity_key(name: str) -> str:
    """One key for "Ana", "@ana", "Ana's", "[[people/Ana.md|her]]" and the member id `ana`."""
    key = _LINK.sub(lambda link: linked_name(link[1]), name)
    key = unicodedata.normalize("NFKC", key).casefold().replace("’", "'")
    key = " ".join(key.strip().strip('`*"“”').split())
    return _POSSESSIVE.sub("", _ARTICLE.sub("", key).removeprefix("@"))
