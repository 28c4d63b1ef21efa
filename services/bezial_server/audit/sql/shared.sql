-- Statements that SQLite and Postgres both run. Each ORDER BY is one that only the intended index can give.

-- name: ping
SELECT 1 FROM entries LIMIT 1

-- name: size
SELECT sequence FROM entries WHERE space = :space ORDER BY sequence DESC LIMIT 1

-- name: entries
-- {position} and {filters} are made of the fragments below, never of a caller's text.
SELECT sequence, envelope, details, content, length(inserted),
    CASE WHEN length(inserted) <= :inline_bytes THEN inserted END
FROM entries
WHERE space = :space AND {position} BETWEEN :first AND :last {filters}
ORDER BY {position} {direction}
LIMIT :limit

-- Bounds on time and version are first turned into sequences. Their filters catch what arrived since.

-- name: filter_path
AND path = :path AND path <> ''

-- name: filter_actor
AND actor = :actor

-- name: filter_outcome
AND outcome = :outcome

-- name: filter_since
AND time_micros >= :since

-- name: filter_refused
AND outcome <> 1

-- name: filter_version
AND version <> 0

-- name: filter_min_version
AND version + 0 >= :min_version

-- name: filter_membership
AND membership

-- name: filter_restricting
AND restricting

-- name: last_before_version
SELECT sequence FROM entries
WHERE space = :space AND path = :path AND version > 0 AND version < :version
ORDER BY version DESC LIMIT 1

-- name: first_at_time
-- Times never go backwards, so bisecting the primary key saves an index. Past the end, gives size + 1.
WITH RECURSIVE bounds (low, high) AS (
    SELECT CAST(1 AS bigint),
        1 + coalesce((SELECT sequence FROM entries WHERE space = :space ORDER BY sequence DESC LIMIT 1), 0)
    UNION ALL
    SELECT
        CASE WHEN (
            SELECT time_micros FROM entries WHERE space = :space AND sequence >= (low + high) / 2
            ORDER BY sequence LIMIT 1
        ) < :time THEN (low + high) / 2 + 1 ELSE low END,
        CASE WHEN (
            SELECT time_micros FROM entries WHERE space = :space AND sequence >= (low + high) / 2
            ORDER BY sequence LIMIT 1
        ) < :time THEN high ELSE (low + high) / 2 END
    FROM bounds WHERE low < high
)
SELECT low FROM bounds WHERE low >= high

-- name: heads
-- Hops from path to path, so that a document's older versions are never read.
WITH RECURSIVE paths (place, name) AS (
    SELECT 1, (
        SELECT path FROM entries WHERE space = :space AND version > 0 AND path >= :first
        ORDER BY path, version LIMIT 1
    )
    UNION ALL
    SELECT place + 1, (
        SELECT path FROM entries WHERE space = :space AND version > 0 AND path > name
        ORDER BY path, version LIMIT 1
    )
    FROM paths WHERE name < :beyond AND place < :limit
)
SELECT place, (
    SELECT sequence FROM entries WHERE space = :space AND version > 0 AND path = name
    ORDER BY version DESC LIMIT 1
)
FROM paths WHERE name < :beyond

-- name: logs
WITH RECURSIVE spaces (place, name) AS (
    SELECT 1, (
        SELECT space FROM entries WHERE space > :after ORDER BY space, sequence LIMIT 1
    )
    UNION ALL
    SELECT place + 1, (
        SELECT space FROM entries WHERE space > name ORDER BY space, sequence LIMIT 1
    )
    FROM spaces WHERE name IS NOT NULL AND place <= :limit
)
SELECT name, 0 FROM spaces WHERE name <> :hidden

-- name: logs_of_member
SELECT space, role FROM entries AS seat
WHERE member = :member AND member <> '' AND space > :after AND role <> 0 AND sequence = (
    SELECT sequence FROM entries WHERE member = :member AND member <> '' AND space = seat.space
    ORDER BY sequence + 0 DESC LIMIT 1
)
ORDER BY space, sequence + 0
LIMIT :limit
