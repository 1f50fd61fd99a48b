-- abandon: any state but completed -> failed, on a user's word. Unfinished sub-tasks go with their item.
-- args: batch, outcome, cause, and ids (absent: up to 1,000 unfinished items). Returns how many were ended.
write_even_when_full()
local ids = args.ids or {}
if not args.ids then
  for _, set in ipairs({"pending", "suspect", "waiting", "running"}) do
    for _, id in ipairs(redis.call("ZRANGE", batch_key(args.batch, set), 0, 249)) do ids[#ids + 1] = id end
  end
end
local function give_up(id)
  revoke_lease(args.batch, id)
  move(args.batch, id, "pending")  -- takes it out of its fingerprint's and its cause's counts
  end_item(args.batch, id, "failed", args.outcome, "", args.cause)
end

local ended = 0
for _, id in ipairs(ids) do
  local set = redis.call("HGET", item_key(args.batch, id), "set")
  if set and set ~= "completed" and set ~= "superseded" then
    give_up(id)
    ended = ended + 1
    if args.ids then
      each_below(args.batch, id, function(task)
        local holder = redis.call("HGET", item_key(args.batch, task), "set")
        if not ENDED[holder] and holder ~= "superseded" then give_up(task) end
      end)
    end
  end
end
if not args.ids then add(batch_key(args.batch), "failures", ended) end
announce(args.batch)
return cjson.encode(ended)
