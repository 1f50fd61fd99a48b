-- configure: creates a batch or gives it a new spec and ceilings, and lifts any stop but a user's.
-- args: batch, set (field -> value), unset (fields), specs (earlier ones to keep, by fingerprint),
--       replaces (the revision that the caller saw, "" for none), attends (the caller is a `run`).
-- returns: true, or false with nothing changed if another command has changed the spec since.
-- include: base, backup_lock, standing, stops

if is_locked_for_backup() then return busy_error() end
local key = batch_key(args.batch)
local revision = redis.call("HGET", key, "revision") or ""
if args.replaces and revision ~= args.replaces and revision ~= args.set.revision then return "false" end
-- A scheduled run that another process takes over keeps its stop, and the time and failures that it has used.
local taken_over = args.set.firing and args.set.firing == redis.call("HGET", key, "firing")
redis.call("HSETNX", key, "created", now)
redis.call("SADD", "ql:batches", args.batch)
redis.call("SADD", "ql:active", args.batch)
for field, value in pairs(args.set) do redis.call("HSET", key, field, value) end
for _, field in ipairs(args.unset) do redis.call("HDEL", key, field) end
for fingerprint, spec in pairs(args.specs) do redis.call("HSET", batch_key(args.batch, "specs"), fingerprint, spec) end
redis.call("HDEL", key, "batch_api")  -- what did not fit before may fit now
if args.attends then redis.call("SET", batch_key(args.batch, "attended"), 1, "EX", 4) end
if redis.call("HGET", key, "stop") ~= "user" and not taken_over then resume_batch(args.batch) end
begin_daily_ceilings(args.batch)
return "true"
