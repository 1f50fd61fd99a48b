-- prune: drops the journals of completed or superseded items that ended over `seconds` ago.
-- args: batch, seconds, superseded_from (look at 1,000 superseded items from this rank, not at completed ones).
-- returns: how many it dropped. Without superseded_from, call it until that is 0.
-- include: base, backup_lock

if is_locked_for_backup() then return busy_error() end
write_even_when_full()
local batch, key, dropped = args.batch, batch_key(args.batch), 0
local due = now - args.seconds

local function drop(id, mark)
  redis.call("DEL", journal_key(batch, id))
  redis.call("HSET", item_key(batch, id), mark, 1)
  redis.call("HSET", "ql:erasing", batch, now)
  dropped = dropped + 1
end

if args.superseded_from then
  local ids = redis.call("ZRANGE", batch_key(batch, "superseded"), args.superseded_from, args.superseded_from + 999)
  for _, id in ipairs(ids) do
    local item = item_key(batch, id)
    local was, ended, parent, since = get_fields(item, "was", "ended", "parent", "unended_since")
    -- `cleared` differs from `pruned` in that a scan which finds the file again also stores it again.
    local mark = (was == "completed" or parent) and "pruned" or "cleared"
    local is_done = redis.call("HEXISTS", item, mark) == 1 and not exists(journal_key(batch, id))
    -- No scan brings back the input of a child, and an unfinished one needs it if its parent returns.
    if not (is_done or parent and not ended) then
      if not (ended or since) then redis.call("HSET", item, "unended_since", now) end
      if tonumber(ended or since or now) <= due then drop(id, mark) end
    end
  end
  return cjson.encode(dropped)
end

local completed, from = batch_key(batch, "completed"), "(" .. (redis.call("HGET", key, "pruned_until") or 0)
local found = redis.call("ZRANGEBYSCORE", completed, from, due, "WITHSCORES", "LIMIT", 0, 1000)
if #found > 0 then
  -- By score, so that items which ended at one moment are not split between two calls.
  for _, id in ipairs(redis.call("ZRANGEBYSCORE", completed, from, found[#found])) do drop(id, "pruned") end
  redis.call("HSET", key, "pruned_until", found[#found])
end
return cjson.encode(dropped)
