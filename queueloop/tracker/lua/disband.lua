-- disband: set aside the sub-tasks that an item planned under another job or model. Those that it plans
-- again come back as they were. args: token, fingerprint. Returns whether the lease stands.
local lease = fields("ql:lease:" .. args.token)
if not lease.batch then return "false" end
local key = item_key(lease.batch, lease.item)
if redis.call("HGET", key, "planned_under") ~= args.fingerprint then
  for _, task in ipairs(listed(lease.batch, lease.item, "tasks")) do
    if redis.call("HGET", item_key(lease.batch, task), "owner") == lease.item then supersede(lease.batch, task) end
  end
  redis.call("HDEL", key, "tasks")
  redis.call("HSET", key, "planned_under", args.fingerprint)
end
return "true"
