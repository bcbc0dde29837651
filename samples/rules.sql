-- name: quick-entry
SELECT process || ' waited more than 45 ms' AS message, request_seq, enter_seq
FROM sections
WHERE entered - requested > 45e6;
