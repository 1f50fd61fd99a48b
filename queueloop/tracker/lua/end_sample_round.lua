-- end_sample_round: the group's sample grows by a round, or its threshold is set. The first worker to decide wins.
-- args: batch, seed and round (as the caller saw them), and for a threshold kept (how many rows are above it) and
--       confidence (the lowest of those).
-- returns: null.
-- include: base, backup_lock, escalation

if is_locked_for_backup() then return busy_error() end
local key = batch_key(args.batch, "threshold")
local seed, round, kept, fingerprint = get_fields(key, "seed", "round", "kept", "fingerprint")
if seed ~= args.seed or tonumber(round) ~= args.round or kept then return "null" end
if args.kept then
  redis.call("HSET", key, "kept", args.kept)
  redis.call("HSET", batch_key(args.batch), total_field(fingerprint, "confidence"), args.confidence or "")
else
  increment(key, "round", 1)
end
return "null"
