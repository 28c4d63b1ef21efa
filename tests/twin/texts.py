"""Notes from a small vocabulary, so that hidden and readable ones share words, names, links and disputes."""

PATHS = (
    "plan.md",
    "ops/runbook.md",
    "notes/Atlas.md",
    "Vega.md",
    "ben/Atlas.md",
    "cy/plan.md",
    "olga/ideas.md",
)

_WORDS = {
    "project": ("Atlas", "Vega", "ATLAS", "Project Atlas"),
    "person": ("Priya", "Priya Nair", "Tomas", "Ben", "Olga"),
    "city": ("Lisbon", "Oslo", "Kyoto"),
    "day": ("Monday", "Thursday"),
    "number": ("3", "40"),
    "date": ("2024-03-01", "2025-06-15"),
    "link": ("[[Atlas]]", "[[plan]]", "[[Vega|the probe]]", "[the runbook](ops/runbook.md)", "[[ideas]]"),
}
_SENTENCES = (
    "{person} lives in {city}.",
    "{person} has lived in {city} since {date}.",
    "{person} does not live in {city}.",
    "I live in {city}.",
    "{person} leads {project}.",
    "The deadline of {project} is {day}.",
    "The {project} budget is {number} euros.",
    "{project} is in {city} until {date}.",
    "See {link} for {project}.",
    "- {person} wrote {link}.",
    "Who runs {project} in {city}?",
)
_HEADINGS = ("# {project}", "## {person}", "## Travel")
_QUERIES = (
    "Where does {person} live?",
    "{project} deadline",
    "{project} budget {number}",
    "who leads {project}",
    "{city} {day}",
    "{person} {project} {city}",
    "what happened in March 2024",
)


def sentence(random):
    return _fill(random, _SENTENCES)


def note(random):
    return " ".join(sentence(random) for _ in range(random.randint(1, 2)))


def revised(random, content):
    """Most of its lines, and some new ones."""
    lines = [line for line in content.splitlines() if line and random.random() < 0.75]
    for _ in range(random.randint(0 if lines else 1, 3)):
        new = _fill(random, _HEADINGS) if random.random() < 0.15 else sentence(random)
        lines.insert(random.randint(0, len(lines)), new)
    return "\n\n".join(lines) + "\n"


def query(random):
    return _fill(random, _QUERIES)


def name(random):
    return random.choice(_WORDS[random.choice(("project", "person", "city"))])


def _fill(random, templates):
    return random.choice(templates).format(**{kind: random.choice(words) for kind, words in _WORDS.items()})
