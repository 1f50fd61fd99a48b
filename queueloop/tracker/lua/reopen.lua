-- reopen: completed | failed | needs_review -> pending, with fresh attempts.
-- args: batch, items (id, and `ended` as the caller saw it, so that a repeat changes nothing),
--       set (item fields), unset (fields).
-- returns: how many items were reopened.
-- include: base, backup_lock, events, states, subtasks

if is_locked_for_backup() then return busy_error() end
local batch = args.batch
local ABANDONED = {cancelled = true, dismissed = true}

local reopened = {}
for _, item in ipairs(args.items) do
  local set, ended, cause = get_fields(item_key(batch, item.id), "set", "ended", "cause")
  if ENDED[set] and ended == item.ended then
    reopen_item(batch, item.id, args.set, args.unset)
    reopened[#reopened + 1] = {id = item.id, cause = cause}
  end
end

for _, item in ipairs(reopened) do
  if ABANDONED[item.cause] then
    each_descendant(batch, item.id, function(task)
      local set, cause = get_fields(item_key(batch, task), "set", "cause")
      if set == "failed" and cause == item.cause then reopen_item(batch, task, args.set, args.unset) end
    end)
  end
  -- The results of a sub-task's owners were made from its result, so they run again too.
  local owner = not args.set.undo and item_field(batch, item.id, "owner")
  local is_pinned = redis.call("HEXISTS", item_key(batch, item.id), "pinned") == 1
  while owner do
    local set, cause, above = get_fields(item_key(batch, owner), "set", "cause", "owner")
    if ENDED[set] and cause ~= "dismissed" then redo_item(batch, owner) end
    if not is_pinned then redis.call("HDEL", item_key(batch, owner), "pinned") end
    owner = above
  end
end
queue_event_if_idle(batch)
return cjson.encode(#reopened)
