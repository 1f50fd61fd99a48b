-- deregister_worker: frees the items of a worker that is known to be gone, without waiting for its leases to expire.
-- args: worker, died (false after an orderly stop, which makes no item a suspect).
-- returns: null.
-- include: base, backup_lock, events, leases, states

if is_locked_for_backup() then return busy_error() end
write_even_when_full()
for _, token in ipairs(redis.call("SMEMBERS", "ql:worker:" .. args.worker)) do
  if args.died then
    recover_lost_lease(token)
  else
    local lease = release_lease(token)
    make_ready(lease.batch, lease.item)
    queue_event_if_idle(lease.batch)
  end
end
release_revoked("worker", args.worker)
redis.call("ZREM", "ql:workers", args.worker)
return "null"
