"""The word lists under data/, in the shapes that the rules look them up in."""

import hashlib
import tomllib
from collections import defaultdict
from enum import Enum, auto
from importlib.resources import files
from typing import Any

_SOURCES = {
    name: (files(__package__) / "data" / f"{name}.toml").read_text(encoding="utf-8")
    for name in ("grammar", "verbs", "attributes", "states", "names", "units")
}
_TABLES = {name: tomllib.loads(source) for name, source in _SOURCES.items()}
_grammar, _verbs, _attributes, _states, _names, _units = _TABLES.values()

# Of what the files say, so that a comment or a line ending does not cause a rebuild.
DIGEST = hashlib.sha256(repr(_TABLES).encode()).hexdigest()[:8]


def _set(words: str) -> frozenset[str]:
    return frozenset(words.split())


def _spread(table: dict[str, Any]) -> dict[str, Any]:
    return {word: value for words, value in table.items() for word in words.split()}


def _numbered(words: str, start: int) -> dict[str, int]:
    return {word: n for n, spellings in enumerate(words.split(), start) for word in spellings.split(",")}


DETERMINERS = _set(_grammar["determiners"])
PREPOSITIONS = _set(_grammar["prepositions"])
GLUE = _set(_grammar["glue"])
NEGATORS = _set(_grammar["negators"])
MODALS = _set(_grammar["modals"])
FILLERS = _set(_grammar["fillers"])
REVISERS = _set(_grammar["revisers"])
ADDERS = _set(_grammar["adders"])
HEDGES = _set(_grammar["hedges"])
PRONOUNS = _set(_grammar["pronouns"])
ASIDES = _set(_grammar["asides"])
RELATIVE_TIMES = _set(_grammar["relative_times"])
EMPTY_HEADS = _set(_grammar["empty_heads"])
LEAD_INS = _set(_grammar["lead_ins"])
NEUTRAL_HEADINGS = _set(_grammar["neutral_headings"])
SPECULATIVE_HEADINGS = _set(_grammar["speculative_headings"])
SYNONYMS = {word: root for root, words in _grammar["synonyms"].items() for word in words.split()}


def _rewrites() -> dict[str, list[tuple[list[str], list[str]]]]:
    """By first word, each phrase and its replacement, longest phrase first."""
    pairs = [(old.split(), new.split()) for new, phrases in _grammar["rewrites"].items() for old in phrases]
    table = defaultdict(list)
    for old, new in sorted(pairs, key=lambda pair: -len(pair[0])):
        table[old[0]].append((old, new))
    return dict(table)


REWRITES = _rewrites()


class Form(Enum):
    BASE = auto()
    THIRD_PERSON = auto()
    PAST = auto()  # or past participle
    GERUND = auto()


def _inflect(base: str, irregular: list[str]) -> dict[str, Form]:
    """Some of the forms are not English words, which is harmless: nobody writes them."""
    soft_y = base.endswith("y") and base[-2] not in "aeiou"
    stems = [base.removesuffix("e"), base + base[-1]]
    third = base + "es" if base.endswith(("s", "sh", "ch", "x", "o")) else base + "s"
    past = irregular or ([base[:-1] + "ied"] if soft_y else [stem + "ed" for stem in stems])
    return {
        base: Form.BASE,
        base[:-1] + "ies" if soft_y else third: Form.THIRD_PERSON,
        **{stem + "ing": Form.GERUND for stem in [base, *stems]},
        **{word: Form.PAST for word in past if word != base},
    }


PLAIN_VERBS = _set(_verbs["plain"])
_IRREGULAR = {base: forms for base, *forms in (entry.split(":") for entry in _verbs["irregular"].split())}
VERB_FORMS = {
    word: (base, form)
    for base in [*_verbs["ambiguous"].split(), *_verbs["plain"].split()]
    for word, form in _inflect(base, _IRREGULAR.get(base, [])).items()
} | {"has": ("have", Form.THIRD_PERSON)}
# "Cut" and "set" do not show their tense.
UNCHANGING_VERBS = frozenset(base for base, forms in _IRREGULAR.items() if base == forms[0])
UNCHANGING_PARTICIPLES = frozenset(base for base, forms in _IRREGULAR.items() if base == forms[1])
COPULAS = _set(_verbs["copulas"])
CHANGE_VERBS = _set(_verbs["changes"])
RESCHEDULING_VERBS = _set(_verbs["rescheduling"])
LIGHT_VERBS = _set(_verbs["light"])
MANY_VALUED_VERBS = _set(_verbs["many_valued"])
ONE_OFF_VERBS = _set(_verbs["one_off"])
ONCE_ONLY_VERBS = _set(_verbs["once_only"])
HOLDING_VERBS = _set(_verbs["holding"])
CEASING_VERBS = _set(_verbs["ceasing"])
CHOOSING_VERBS = _set(_verbs["choosing"])
SHARED_DUTIES = _set(_verbs["shared_duties"])
PLACING_VERBS = _set(_verbs["placing"])
STANDING_PARTICIPLES = _set(_verbs["standing"])
APPOINTING_VERBS = _set(_verbs["appointing"])
STATIONING_VERBS = _set(_verbs["stationing"]) | LIGHT_VERBS | PLACING_VERBS | CHANGE_VERBS | CHOOSING_VERBS
_OTHER_PAST = _set(_verbs["other_past"])


def is_unlisted_past(word: str) -> bool:
    """Whether it is the past of a verb that `VERB_FORMS` lacks. "Speed" and "red" are not."""
    is_regular = len(word) > 3 and word.endswith("ed") and not word.endswith("eed")
    return word not in VERB_FORMS and (is_regular or word in _OTHER_PAST)


def is_past(word: str) -> bool:
    return VERB_FORMS[word][1] is Form.PAST if word in VERB_FORMS else is_unlisted_past(word)


def root_of(word: str) -> str:
    """One spelling for a word's inflections and synonyms."""
    if word in _SYNONYM_ROOTS:
        return _SYNONYM_ROOTS[word]
    if word in VERB_FORMS:
        word = VERB_FORMS[word][0]
    elif len(word) > 3 and word.isalpha():
        if word.endswith("ies"):
            word = word[:-3] + "y"
        elif word.endswith(("sses", "ches", "shes", "xes")):
            word = word[:-2]
        elif not word.endswith(("ss", "us", "is")):
            word = word.removesuffix("s")
    return _SYNONYM_ROOTS.get(word, word)


# A name that ends in "s" loses it like any plural, so its synonyms must too.
_SYNONYM_ROOTS: dict[str, str] = {word: root.removesuffix("s") for word, root in SYNONYMS.items()}


def _roots(words: str) -> frozenset[str]:
    return frozenset(map(root_of, words.split()))


MEASURES = _roots(_attributes["measures"])
LIGHT_MEASURES = _roots(_attributes["light_measures"])
WORD_VALUED_ATTRIBUTES = _roots(_attributes["word_valued"])
NAMED_ATTRIBUTES = _roots(_attributes["named"]) | WORD_VALUED_ATTRIBUTES
ROLES = _roots(_attributes["roles"])
SELECTORS = _roots(_attributes["selectors"])
MANY_VALUED_NOUNS = _roots(_attributes["many_valued"])
NUMBERED = _roots(_attributes["numbered"])
CLASSIFIERS = _roots(_attributes["classifiers"])
GROUPS = _roots(_attributes["groups"])
LOG_COLUMNS = _roots(_attributes["log_columns"])
CASE_COLUMNS = _roots(_attributes["case_columns"])
POSSESSIONS = _roots(_attributes["possessions"])
OCCUPATIONS = _roots(_attributes["occupations"])
ADJECTIVES = _set(_attributes["adjectives"])
TECHNICAL_ATTRIBUTES = _set(_attributes["technical"])
PERSONAL_ATTRIBUTES = _set(_attributes["personal"])


def _frames(table: dict[str, list[str]]) -> dict[tuple[str, bool, str], list[str]]:
    """The attributes that a verb, whether it is passive, and a preposition speak of."""
    frames = defaultdict(list)
    for attribute, entries in table.items():
        for verb, _, preposition in (entry.partition(" ") for entry in entries):
            base, form = VERB_FORMS.get(verb, (verb, Form.BASE))
            frames[base, form is Form.PAST, preposition].append(attribute)
    return dict(frames)


FRAMES = _frames(_attributes["frames"])
LASTING_FRAMES = _frames(_attributes["lasting_frames"])
HOLDERS = _frames(_attributes["holders"])


def _scales(lines: list[str]) -> dict[str, list[tuple[int, int, int]]]:
    """For each word: the scales that it is on, its pole there, and how many poles there are."""
    scales = defaultdict(list)
    for scale, line in enumerate(lines):
        poles = line.split("|")
        for pole, words in enumerate(poles):
            for word in words.split():
                scales[word].append((scale, pole, len(poles)))
    return dict(scales)


STATES = _scales(_states["exclusive"])
LASTING_STATES = _set(_states["lasting"])
OPPOSED_VERBS = _scales(_verbs["opposed"])


def _name(joined: str) -> str:
    return " ".join(map(root_of, joined.split("_")))


VAGUE_PLACES = _roots(_names["vague"])
NATIONALITIES = _roots(_names["nationalities"])
TITLES = _set(_names["titles"])
NICKNAMES = {short: _name(name) for name, shorts in _names["nicknames"].items() for short in shorts.split()}
KINDS = {_name(name): kind for kind, names in _names["kinds"].items() for name in names.split()}
ENCLOSING_PLACE = {
    _name(place): _name(region) for region, places in _names["places"].items() for place in places.split()
}
REGIONS = frozenset(ENCLOSING_PLACE.values())
CITIES = _roots(_names["cities_with_districts"])

NUMBERS = _numbered(_units["numbers"], 0) | {w: 10 * n for w, n in _numbered(_units["tens"], 2).items()}
ORDINALS = _numbered(_units["ordinals"], 0)
MONTHS = _numbered(_units["months"], 1)
WEEKDAYS = _numbered(_units["weekdays"], 0)
CURRENCIES = _set(_units["currencies"])
DAY_PARTS: dict[str, bool] = _spread(_units["day_parts"])
MULTIPLIERS: dict[str, float] = _spread(_units["multipliers"])
FREQUENCIES: dict[str, float] = _spread(_units["frequencies"])
UNITS: dict[str, tuple[str, float]] = {
    word: (dimension, size)
    for dimension, sizes in _units["units"].items()
    for word, size in _spread(sizes).items()
}
