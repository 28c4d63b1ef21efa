"""The queries of the Neo4j store. Their text is constant, so each is planned once for all spaces.

Every node has the label `Bezial`, a label for its kind, and its space's own label. Nodes are found through
their kind's constraint, because matching on a label from a parameter scans the whole database.
"""

from bezial_server.graph.store.base import MOST_HOPS, Kind

_LABELS = {Kind.CLAIM: "Claim", Kind.HOLDING: "Holding", Kind.EVENT: "Event", Kind.JUDGEMENT: "Judgement"}
# Nodes that are no record, and that many records lead to, with what tells them apart.
_SHARED = {"Entity": "key", "Document": "id", "Name": "key", "Author": "id"}
_IN_GRAPH = "space: $space, generation: $generation"
_KEYS = {
    "Head": "n.space",
    "Answer": "n.space, n.key",
    "Vector": "n.space, n.key",
    **{label: f"n.space, n.generation, n.{key}" for label, key in _SHARED.items()},
    **dict.fromkeys(_LABELS.values(), "n.space, n.generation, n.number"),
}

CONSTRAINTS = [
    f"CREATE CONSTRAINT bezial_{label.lower()} IF NOT EXISTS FOR (n:{label}) REQUIRE ({key}) IS UNIQUE"
    for label, key in _KEYS.items()
]

READ_HEAD = "MATCH (h:Head {space: $space}) RETURN h.head"

# Writing a property takes the node's lock, which reading it would not.
_LOCK_HEAD = """
    MERGE (h:Head {space: $space}) ON CREATE SET h:Bezial, h:$($label), h.head = ''
    SET h.locked = true REMOVE h.locked
"""
LOCK_HEAD = _LOCK_HEAD + "RETURN h.head"


def _merge(variable: str, label: str, value: str) -> str:
    return f"""MERGE ({variable}:{label} {{{_IN_GRAPH}, {_SHARED[label]}: {value}}})
        ON CREATE SET {variable}:Bezial, {variable}:$($label)"""


_NODE = """
    CREATE (n:Bezial:{label}) SET n = record, n.space = $space, n.generation = $generation, n:$($label)
"""
_CREATE = "UNWIND rows AS record" + _NODE
_CREATES = {
    Kind.CLAIM: _CREATE.format(label="Claim")
    + f"""
    {_merge("a", "Author", "record.author")}
    CREATE (a)-[:SAID]->(n)
    FOREACH (key IN record.entity_keys |
        {_merge("e", "Entity", "key")}
        CREATE (n)-[:MENTIONS]->(e)
        FOREACH (_ IN CASE key WHEN record.triple_keys[0] THEN [1] END | CREATE (n)-[:SUBJECT]->(e))
        FOREACH (_ IN CASE key WHEN record.triple_keys[1] THEN [1] END | CREATE (n)-[:OBJECT]->(e)))
    FOREACH (key IN record.linked_names |
        {_merge("name", "Name", "key")}
        CREATE (n)-[:LINKS_TO]->(name))
    """,
    # These come in runs, each with its document's id.
    Kind.HOLDING: f"""
    UNWIND rows AS run
    {_merge("d", "Document", "run.document")}
    WITH d, run UNWIND run.holdings AS record
    {_NODE.format(label="Holding")}
    WITH d, n, record
    MATCH (c:Claim {{{_IN_GRAPH}, number: record.claim}}) USING INDEX SEEK c:Claim(space, generation, number)
    CREATE (d)-[:HOLDS]->(n)-[:STATES]->(c)
    """,
    Kind.EVENT: _CREATE.format(label="Event")
    + f"""
    WITH n, record WHERE record.type = 'Version'
    {_merge("d", "Document", "record.document")}
    CREATE (n)-[:VERSION_OF]->(d)
    FOREACH (_ IN CASE WHEN record.version = 1 OR record.moved THEN [1] END |
        SET d.path = record.path
        {_merge("name", "Name", "record.name")}
        MERGE (d)-[:CALLED]->(name))
    WITH n, record UNWIND record.closes AS number
    MATCH (h:Holding {{{_IN_GRAPH}, number: number}}) USING INDEX SEEK h:Holding(space, generation, number)
    CREATE (n)-[:CLOSES]->(h)
    """,
    Kind.JUDGEMENT: _CREATE.format(label="Judgement")
    + """
    WITH n, record UNWIND [record.holding, record.candidate] AS number
    MATCH (h:Holding {space: $space, generation: record.of_generation, number: number})
    USING INDEX SEEK h:Holding(space, generation, number)
    CREATE (n)-[:OPPOSES]->(h)
    """,
}

LOAD = {
    kind: f"""
    MATCH (n:{label} {{{_IN_GRAPH}}}) USING INDEX SEEK n:{label}(space, generation, number)
    WHERE n.number >= $start AND n.number < $stop
    RETURN properties(n) ORDER BY n.number
    """
    for kind, label in _LABELS.items()
}

# Breadth first, one subquery for each hop. A pattern of variable length would list every path.
_HOP = """
    CALL (frontier, hops) {
        UNWIND CASE WHEN size(hops) < $depth THEN frontier ELSE [] END AS entity
        MATCH (entity)<-[:MENTIONS]-(claim) WHERE $passable[claim.number] = 1
        WITH DISTINCT claim
        MATCH (claim)-[:MENTIONS]->(next)
        RETURN collect(DISTINCT claim.number) AS claims, collect(DISTINCT next) AS reached
    }
    WITH reached AS frontier, hops + [claims] AS hops
"""
WALK = f"""
    UNWIND $entities AS key
    MATCH (start:Entity {{{_IN_GRAPH}, key: key}})
    WITH collect(start) AS frontier, [] AS hops
    {_HOP * MOST_HOPS}
    RETURN hops
"""

FIND_LINKS = f"""
    UNWIND $documents AS id
    MATCH (d:Document {{{_IN_GRAPH}, id: id}}) USING INDEX SEEK d:Document(space, generation, id)
    MATCH (d)-[:HOLDS]->(holding) WHERE $passable[holding.number] = 1
    MATCH (holding)-[:STATES]->(claim) WHERE claim.links <> []
    RETURN holding.number AS number
    UNION
    UNWIND $names AS key
    MATCH (name:Name {{{_IN_GRAPH}, key: key}}) USING INDEX SEEK name:Name(space, generation, key)
    MATCH (name)<-[:LINKS_TO]-()<-[:STATES]-(holding) WHERE $passable[holding.number] = 1
    RETURN holding.number AS number
"""

# In this order, so that a node with very many relationships has lost them before its turn.
PURGES = [
    f"""
    MATCH (n:{label} {{{_IN_GRAPH}}}) WHERE n.{key} IS NOT NULL
    WITH n LIMIT $most DETACH DELETE n RETURN count(*)
    """
    for label, key in (
        *((label, "number") for label in ("Judgement", "Holding", "Event", "Claim")),
        *_SHARED.items(),
    )
]

READ_VECTORS = """
    UNWIND $keys AS key MATCH (v:Vector {space: $space, key: key}) USING INDEX SEEK v:Vector(space, key)
    RETURN key, v.vector
"""
_KEEP = """
    UNWIND rows AS each
    MERGE (n:{label} {{space: $space, key: each[0]}}) ON CREATE SET n:Bezial, n:$($label), n.{value} = each[1]
    SET n.documents = CASE WHEN size(n.documents) > 0 THEN n.documents ELSE each[2] END
"""
VECTORS, ANSWERS = "vectors", "answers"
_WRITES = {
    **{kind.value: _CREATES[kind] for kind in Kind},
    VECTORS: _KEEP.format(label="Vector", value="vector"),
    ANSWERS: _KEEP.format(label="Answer", value="answer"),
}
# One statement for all kinds, since a round trip costs more than a small write.
# A kind that `$rows` lacks is null, which unwinds to nothing.
# It gives no row, and writes nothing, unless the head is `$old_head`.
COMMIT = f"""
    {_LOCK_HEAD}
    WITH h WHERE h.head = $old_head SET h.head = $new_head
    {" ".join(f"WITH $rows.{name} AS rows CALL (rows) {{ {write} }}" for name, write in _WRITES.items())}
    RETURN true
"""

READ_ANSWER = "MATCH (a:Answer {space: $space, key: $key}) RETURN [a.answer, coalesce(a.documents, [])]"

# One pass over a space's results, a page at a time. Each gives the last key that it looked at.
ERASES = [
    f"""
    MATCH (n:{label} {{space: $space}}) USING INDEX SEEK n:{label}(space, key) WHERE n.key > $after
    WITH n, n.key AS key ORDER BY n.space, n.key LIMIT $most
    FOREACH (_ IN CASE WHEN $all OR coalesce(n.documents, []) = []
        OR any(each IN n.documents WHERE each IN $documents) THEN [1] END | DELETE n)
    RETURN max(key)
    """
    for label in ("Vector", "Answer")
]
