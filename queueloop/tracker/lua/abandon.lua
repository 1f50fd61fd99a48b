-- abandon: fails items at a user's request, and their unfinished sub-tasks too. A result that an item had
-- is kept in `dismissed`.
-- args: batch, outcome, cause, ids (absent: up to 1,000 unfinished items), even_completed.
-- returns: how many items were ended.
-- include: base, backup_lock, events, leases, states, subtasks

if is_locked_for_backup() then return busy_error() end
write_even_when_full()
local ids = args.ids or {}
if not args.ids then
  for _, set in ipairs({"pending", "suspect", "waiting", "running"}) do
    for _, id in ipairs(redis.call("ZRANGE", batch_key(args.batch, set), 0, 249)) do ids[#ids + 1] = id end
  end
end
local function fail_item(id)
  local set, outcome, recheck = get_fields(item_key(args.batch, id), "set", "outcome", "recheck")
  local kept = (set == "completed" or set == "needs_review") and outcome or set ~= "failed" and recheck
  keep_history(args.batch, id)
  if kept then redis.call("HSET", item_key(args.batch, id), "dismissed", kept) end
  revoke_lease(args.batch, id)
  move_item(args.batch, id, "pending")  -- takes it out of its fingerprint's and its cause's counts
  end_item(args.batch, id, "failed", args.outcome, "", args.cause)
end

local ended = 0
for _, id in ipairs(ids) do
  local set = item_field(args.batch, id, "set")
  if set and (set ~= "completed" or args.even_completed) and set ~= "superseded" then
    fail_item(id)
    ended = ended + 1
    if args.ids then
      each_descendant(args.batch, id, function(task)
        local state = item_field(args.batch, task, "set")
        if not ENDED[state] and state ~= "superseded" then fail_item(task) end
      end)
    end
  end
end
if not args.ids then increment(batch_key(args.batch), "failures", ended) end
queue_event_if_idle(args.batch)
return cjson.encode(ended)
