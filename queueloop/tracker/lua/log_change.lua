-- log_change: adds to the log of who changed what.
-- args: batch, entry (JSON that no other entry equals).
-- returns: null.
-- include: base, backup_lock

if is_locked_for_backup() then return busy_error() end
write_even_when_full()
redis.call("ZADD", "ql:changes", "NX", now, args.batch .. ":" .. args.entry)
redis.call("ZREMRANGEBYRANK", "ql:changes", 0, -5001)
return "null"
