-- supersede_subtasks: supersedes the sub-tasks that a running item planned under another job or model. Those that
-- it plans again come back as they were.
-- args: token, fingerprint (of the present job and model).
-- returns: whether the lease is still held.
-- include: base, backup_lock, subtasks

if is_locked_for_backup() then return busy_error() end
local lease = get_hash("ql:lease:" .. args.token)
if not lease.batch then return "false" end
local key = item_key(lease.batch, lease.item)
if redis.call("HGET", key, "planned_under") ~= args.fingerprint then
  for _, task in ipairs(get_json(lease.batch, lease.item, "tasks")) do
    if item_field(lease.batch, task, "owner") == lease.item then supersede_item(lease.batch, task) end
  end
  redis.call("HDEL", key, "tasks")
  redis.call("HSET", key, "planned_under", args.fingerprint)
end
return "true"
