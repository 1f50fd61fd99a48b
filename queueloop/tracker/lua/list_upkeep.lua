-- list_upkeep: finds the batches that need work which belongs to no item.
-- args: batch (absent: all).
-- returns: batch -> the kinds of upkeep that are due: threshold, batch_api.
-- include: base, backup_lock, escalation

if is_locked_for_backup() then return busy_error() end
local due = {}
for _, batch in ipairs(args.batch and {args.batch} or redis.call("SMEMBERS", "ql:active")) do
  local kinds = {}
  if exists(batch_key(batch, "parked:batch_api")) or exists(batch_key(batch, "provider_batches")) then
    kinds[1] = "batch_api"
  end
  if is_threshold_due(batch) then kinds[#kinds + 1] = "threshold" end
  if #kinds > 0 and (args.batch or not needs_script(batch)) then due[batch] = kinds end
end
return cjson.encode(due)
