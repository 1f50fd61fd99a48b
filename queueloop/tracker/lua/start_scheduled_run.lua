-- start_scheduled_run: starts a schedule's run if it is due, or takes over an unfinished one. Only the holder of
-- the batch lock may.
-- args: name, token, due (as the caller saw it), following (the first time after both `due` and now).
-- returns: the run's id and the schedule's next time, or null.
-- include: base, backup_lock

if is_locked_for_backup() then return busy_error() end
write_even_when_full()
local key = "ql:schedule:" .. args.name
if redis.call("HGET", "ql:turn:" .. args.name, "token") ~= args.token then return "null" end
local schedule = get_hash(key)
if schedule.firing then return cjson.encode({id = schedule.firing, following = tonumber(schedule.due)}) end
if tonumber(schedule.due) ~= args.due or now < args.due then return "null" end
redis.call("HSET", key, "firing", args.token, "started", now, "due", args.following, "planned", now)
return cjson.encode({id = args.token, following = args.following})
