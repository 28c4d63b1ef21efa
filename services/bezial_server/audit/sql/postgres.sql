-- Postgres's form of the statements that take lists, and the set-up of a session.

-- name: state
-- Gives the columns of state.Found. See state.py for the parameters.
WITH RECURSIVE spaces (space, place) AS (
    SELECT * FROM json_array_elements_text(CAST(:spaces AS json)) WITH ORDINALITY
), peaks (place, space, sequence) AS (
    SELECT place, space, (SELECT sequence FROM entries WHERE space = s.space ORDER BY sequence DESC LIMIT 1)
    FROM spaces AS s
    UNION ALL
    SELECT place, space, sequence & (sequence - 1) FROM peaks WHERE :with_peaks AND sequence > 0
), documents (place, space, path, max_version, max_sequence) AS MATERIALIZED (
    SELECT ordinality, value ->> 0, value ->> 1, (value ->> 2)::bigint, (value ->> 3)::bigint
    FROM jsonb_array_elements(CAST(:versions AS jsonb)) WITH ORDINALITY
), requests (place, space, actor, request_id) AS MATERIALIZED (
    SELECT ordinality, value ->> 0, value ->> 1, value ->> 2
    FROM jsonb_array_elements(CAST(:requests AS jsonb)) WITH ORDINALITY
)
SELECT 'peak', place - 1, e.sequence, version, envelope, NULL::bytea, NULL::bytea, tree
FROM peaks AS p, LATERAL (
    SELECT * FROM entries WHERE space = p.space AND sequence BETWEEN p.sequence AND p.sequence
    ORDER BY sequence LIMIT 1
) AS e
UNION ALL
SELECT 'membership', place - 1, sequence, version, envelope, NULL, NULL, NULL
FROM spaces AS s, LATERAL (
    SELECT * FROM entries WHERE space = s.space AND membership ORDER BY sequence + 0 DESC LIMIT 1
) AS e
UNION ALL
SELECT 'version', place - 1, sequence, version, envelope, details, content, NULL
FROM documents AS d, LATERAL (
    SELECT * FROM entries
    WHERE space = d.space AND path = d.path AND version > 0 AND version <= CASE
        WHEN d.max_sequence = 0 THEN d.max_version
        ELSE least(d.max_version, coalesce((
            SELECT version FROM entries
            WHERE space = d.space AND path = d.path AND path <> '' AND version <> 0
                AND sequence + 0 <= d.max_sequence
            ORDER BY sequence + 0 DESC LIMIT 1
        ), 0))
    END
    ORDER BY version DESC LIMIT 1
) AS e
UNION ALL
-- BETWEEN, not =, or the planner would drop the ORDER BY and be free to pick another index.
SELECT 'request', place - 1, sequence, version, envelope, details, content, NULL
FROM requests AS r, LATERAL (
    SELECT * FROM entries
    WHERE space = r.space AND actor = r.actor AND request_id <> ''
        AND request_id BETWEEN r.request_id AND r.request_id
    ORDER BY request_id LIMIT 1
) AS e

-- name: at
-- {columns} are names from rows.Row.
SELECT e.* FROM json_array_elements_text(CAST(:sequences AS json)), LATERAL (
    SELECT {columns} FROM entries
    WHERE space = :space AND sequence BETWEEN value::bigint AND value::bigint
    ORDER BY sequence LIMIT 1
) AS e

-- name: insert
-- In each of :rows, f holds the index columns, and cut the edges of the binary ones within :bytes.
INSERT INTO entries
SELECT f[1], f[2]::bigint, f[3]::bigint, f[4], f[5]::integer, f[6], f[7], f[8]::bigint, f[9],
    f[10]::integer, f[11]::boolean, f[12]::boolean,
    substr(:bytes, cut[1], cut[2] - cut[1]), substr(:bytes, cut[2], cut[3] - cut[2]),
    substr(:bytes, cut[3], cut[4] - cut[3]), substr(:bytes, cut[4], cut[5] - cut[4]),
    substr(:bytes, cut[5], cut[6] - cut[5])
FROM json_to_recordset(CAST(:rows AS json)) AS (f text[], cut integer[])
-- The shared locks cost no round trip, and hold this back only while a race's loser takes its turn.
WHERE (
    SELECT count(pg_advisory_xact_lock_shared(value::bigint)) FROM json_array_elements_text(CAST(:locks AS json))
) > 0
-- :lasts maps a space to the envelope, in hex, that its log must end in.
AND NOT EXISTS (
    SELECT FROM json_each_text(CAST(:lasts AS json)) AS l
    WHERE decode(l.value, 'hex') IS DISTINCT FROM (
        SELECT envelope FROM entries WHERE space = l.key ORDER BY sequence DESC LIMIT 1
    )
)

-- name: take_turn
SELECT count(pg_advisory_xact_lock(value::bigint)) FROM json_array_elements_text(CAST(:locks AS json))

-- name: session
SET search_path = pg_catalog, bezial, pg_temp;
SET default_transaction_isolation = 'read committed';
SELECT set_config('synchronous_commit', 'on', false) WHERE current_setting('synchronous_commit') <> 'remote_apply';
-- A process that stalls during its turn must not hold up the others.
SET idle_in_transaction_session_timeout = '5s';
SET statement_timeout = '15s';
-- Plans are made once, perhaps on an empty table. Leave the planner only the index that gives the order.
SET plan_cache_mode = force_generic_plan;
SET enable_seqscan = off;
SET enable_bitmapscan = off;
SET enable_sort = off;
SET enable_incremental_sort = off;
SET max_parallel_workers_per_gather = 0;
SET jit = off
