-- end_scheduled_run: records how a schedule's run ended. Only the holder of the batch lock may.
-- args: name, token, exit_status, message.
-- returns: null.
-- include: base, backup_lock

if is_locked_for_backup() then return busy_error() end
write_even_when_full()
local key = "ql:schedule:" .. args.name
local holds = redis.call("HGET", "ql:turn:" .. args.name, "token") == args.token
if holds and redis.call("HDEL", key, "firing") == 1 then
  redis.call("HSET", key, "last", cjson.encode({started = get_number(key, "started"), ended = now,
    exit_status = args.exit_status, message = args.message}))
end
return "null"
