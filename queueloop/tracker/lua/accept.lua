-- accept: needs_review -> completed, at a user's request. An item keeps its `ended`, because its result has not
-- changed and a parent that used it need not run again.
-- args: batch, items (id, `ended` as the caller saw it, outcome, answers).
-- returns: how many items were completed.
-- include: base, backup_lock, events, history, item_events, states, subtasks

if is_locked_for_backup() then return busy_error() end
local accepted = 0
for _, item in ipairs(args.items) do
  local key = item_key(args.batch, item.id)
  local set, ended = get_fields(key, "set", "ended")
  if set == "needs_review" and ended == item.ended then
    if is_out_of_date(args.batch, item.id) then
      redo_item(args.batch, item.id)
    else
      keep_item_event(args.batch, item.id)
      redis.call("HSET", key, "reviewed", redis.call("HGET", key, "outcome"), "outcome", item.outcome,
        "answers", item.answers)
      move_item(args.batch, item.id, "completed", now + accepted / 1e6)  -- prune.lua pages by distinct times
      accepted = accepted + 1
    end
  end
end
if accepted > 0 then
  record_history(args.batch)
  increment(batch_key(args.batch), "ever:completed", accepted)
end
queue_event_if_idle(args.batch)
return cjson.encode(accepted)
