-- SQLite's form of the statements that take lists. A list is bound as JSON.

-- name: state
-- Gives the columns of state.Found. See state.py for the parameters.
WITH RECURSIVE peaks (place, space, sequence) AS (
    SELECT key, value, (SELECT sequence FROM entries WHERE space = value ORDER BY sequence DESC LIMIT 1)
    FROM json_each(:spaces)
    UNION ALL
    SELECT place, space, sequence & (sequence - 1) FROM peaks WHERE :with_peaks AND sequence > 0
), documents (place, space, path, max_version, max_sequence) AS (
    SELECT key, json_extract(value, '$[0]'), json_extract(value, '$[1]'),
        json_extract(value, '$[2]'), json_extract(value, '$[3]')
    FROM json_each(:versions)
)
SELECT 'peak', place, e.sequence, version, envelope, NULL, NULL, tree
FROM peaks CROSS JOIN entries AS e ON e.space = peaks.space AND e.sequence = peaks.sequence
UNION ALL
SELECT 'membership', key, sequence, version, envelope, NULL, NULL, NULL
FROM json_each(:spaces) CROSS JOIN entries AS e ON e.rowid = (
    SELECT rowid FROM entries WHERE space = value AND membership ORDER BY sequence + 0 DESC LIMIT 1
)
UNION ALL
SELECT 'version', place, sequence, version, envelope, details, content, NULL
FROM documents AS d CROSS JOIN entries AS e ON e.rowid = (
    SELECT rowid FROM entries
    WHERE space = d.space AND path = d.path AND version > 0 AND version <= CASE
        WHEN d.max_sequence = 0 THEN d.max_version
        ELSE min(d.max_version, (
            SELECT version FROM entries
            WHERE space = d.space AND path = d.path AND path <> '' AND version <> 0
                AND sequence + 0 <= d.max_sequence
            ORDER BY sequence + 0 DESC LIMIT 1
        ))
    END
    ORDER BY version DESC LIMIT 1
)
UNION ALL
SELECT 'request', key, sequence, version, envelope, details, content, NULL
FROM json_each(:requests) CROSS JOIN entries INDEXED BY by_request
    ON space = json_extract(value, '$[0]') AND actor = json_extract(value, '$[1]')
    AND request_id = json_extract(value, '$[2]') AND request_id <> ''

-- name: at
-- {columns} are names from rows.Row.
SELECT {columns} FROM entries
WHERE space = :space AND sequence IN (SELECT value FROM json_each(:sequences))

-- name: insert
-- {values} are placeholders.
INSERT INTO entries VALUES {values}
