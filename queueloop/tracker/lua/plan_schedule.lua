-- plan_schedule: records a schedule. It keeps its next time, unless its rule has changed or the clock was wrong.
-- args: name, cron, timezone, file (the settings that define it), due (its first time from now).
-- returns: null.
-- include: base, backup_lock

if is_locked_for_backup() then return busy_error() end
local key = "ql:schedule:" .. args.name
local known = get_hash(key)
redis.call("SADD", "ql:schedules", args.name)
redis.call("HSET", key, "file", args.file)
if known.cron ~= args.cron or known.timezone ~= args.timezone or now < known.planned - DAY then
  redis.call("HSET", key, "cron", args.cron, "timezone", args.timezone, "due", args.due, "planned", now)
end
return "null"
