-- release_backup_lock: ends a backup or a restore, so that other scripts run again.
-- args: token.
-- returns: null.
-- include: base, leases, states

write_even_when_full()
if redis.call("GET", "ql:frozen") == args.token then redis.call("DEL", "ql:frozen") end
if redis.call("GET", "ql:restoring") == args.token then
  -- No worker holds the restored leases. Their items become ready, and their open calls are booked as spent.
  for _, token in ipairs(redis.call("ZRANGE", "ql:leases", 0, -1)) do
    local lease = release_lease(token)
    if lease then make_ready(lease.batch, lease.item) end
  end
  for _, batch in ipairs(redis.call("SMEMBERS", "ql:batches")) do redis.call("HDEL", batch_key(batch), "started") end
  redis.call("DEL", "ql:restoring")
end
return "null"
