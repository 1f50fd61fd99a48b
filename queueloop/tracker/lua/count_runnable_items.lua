-- count_runnable_items: says how many items could usefully run at once.
-- args: batch (absent: all), rounds (a slot counts only if the batch has this many items for it).
-- returns: that number.
-- include: base, backup_lock

if is_locked_for_backup() then return busy_error() end
local runnable = 0
for _, batch in ipairs(args.batch and {args.batch} or redis.call("SMEMBERS", "ql:active")) do
  local concurrency, stopped, one_slot = get_fields(batch_key(batch), "concurrency", "stop", "one_slot")
  if concurrency and not stopped and not one_slot and (args.batch or not needs_script(batch)) then
    runnable = runnable + math.min(tonumber(concurrency), math.floor(count_unfinished(batch) / args.rounds))
  end
end
return cjson.encode(runnable)
