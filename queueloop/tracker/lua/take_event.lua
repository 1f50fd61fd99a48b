-- take_event: registers the caller as a listener, and takes the next event that is due. The event is due again
-- after `seconds`, unless the caller has removed it by then.
-- args: batch (absent: all), seconds (absent: only register), endings (false: only pauses).
-- returns: the event's text, or null.
-- include: base, backup_lock

if is_locked_for_backup() then return busy_error() end
write_even_when_full()
redis.call("HSET", "ql:listeners", args.batch or "*", now)
if not args.seconds then return "null" end
for _, stored in ipairs(redis.call("ZRANGEBYSCORE", "ql:events", "-inf", now)) do
  local event = cjson.decode(stored)
  -- A `run` sends its batch's events itself, once it has written the results.
  local is_ours = args.batch == event.batch or not args.batch and now - get_number("ql:listeners", event.batch) > 10
  if now - event.summary.now > DAY then
    redis.call("ZREM", "ql:events", stored)
  elseif is_ours and (args.endings or event.kind ~= "ended") then
    redis.call("ZADD", "ql:events", now + args.seconds, stored)
    return cjson.encode(stored)
  end
end
return "null"
