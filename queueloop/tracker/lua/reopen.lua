-- reopen: completed | failed | needs_review -> pending, with fresh attempts.
-- args: batch, items (id, and `ended` as the caller saw it, so that a repeat changes nothing),
--       set (item fields), unset (fields). Returns how many were reopened.
local batch = args.batch
local GIVEN_UP = {cancelled = true, dismissed = true}

local function reopen(id, set, unset)
  local key = item_key(batch, id)
  local attempts = number(key, "attempts")
  -- An attempt that was cut short goes on from its journal, unless another model is to make it.
  if set.retried and redis.call("HEXISTS", journal_key(batch, id), "reply:" .. (attempts + 1) .. ".1") == 1 then
    attempts = redis.call("HINCRBY", key, "attempts", 1)
  end
  local spent = string.format("%.0f", number(key, "cost") + number(key, "tasks_cost"))
  redis.call("HSET", key, "attempts_before", attempts, "cost_before", spent)
  move(batch, id, "pending")
  redis.call("HDEL", key, "outcome", "cause", "ended", "lost", "died_alone", "pruned", "undo", unpack(unset))
  for field, value in pairs(set) do redis.call("HSET", key, field, value) end
end

local reopened = {}
for _, item in ipairs(args.items) do
  local set, ended, cause = unpack(redis.call("HMGET", item_key(batch, item.id), "set", "ended", "cause"))
  if ENDED[set] and ended == item.ended then
    reopen(item.id, args.set, args.unset)
    reopened[#reopened + 1] = {id = item.id, cause = cause}
  end
end

for _, item in ipairs(reopened) do
  if GIVEN_UP[item.cause] then
    each_below(batch, item.id, function(task)
      local set, cause = unpack(redis.call("HMGET", item_key(batch, task), "set", "cause"))
      if set == "failed" and cause == item.cause then reopen(task, args.set, args.unset) end
    end)
  end
  -- The results above a sub-task rest on its own.
  local owner = not args.set.undo and redis.call("HGET", item_key(batch, item.id), "owner")
  while owner do
    local set, cause, above = unpack(redis.call("HMGET", item_key(batch, owner), "set", "cause", "owner"))
    if ENDED[set] and cause ~= "dismissed" then reopen(owner, {}, {"carried", "reviewed"}) end
    owner = above
  end
end
announce(batch)
return cjson.encode(#reopened)
