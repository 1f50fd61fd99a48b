-- states: an item's state is the sorted set that holds it.
--   pending, running, superseded      by place in the input
--   suspect                           by place; pending items whose workers have died, which now run alone
--   waiting                           by due time, which is +inf for an item that waits for sub-tasks
--   completed, failed, needs_review   by end time
-- include: base

local ENDED = {completed = true, failed = true, needs_review = true}
local SUSPECT_AFTER = 2 -- lost leases
local make_ready -- it and move_item call each other

-- Adds a failed item to the index of its kind of error, or removes it if there is no score.
local function index_failure(batch, id, cause, score)
  local items, causes = batch_key(batch, "failed:" .. cause), batch_key(batch, "causes")
  if score then redis.call("ZADD", items, score, id) else redis.call("ZREM", items, id) end
  local count = redis.call("ZCARD", items)
  if count > 0 then redis.call("ZADD", causes, count, cause) else redis.call("ZREM", causes, cause) end
end

-- The only place where an item changes state, so the counts always add up.
local function move_item(batch, id, to, score)
  local key = item_key(batch, id)
  local from, place, fingerprint, cause, owner = get_fields(key, "set", "place", "fingerprint", "cause", "owner")
  redis.call("HSET", key, "set", to)
  if from then redis.call("ZREM", batch_key(batch, from), id) end
  redis.call("ZADD", batch_key(batch, to), score or place, id)
  if from == "failed" then index_failure(batch, id, cause) end
  if to == "failed" then index_failure(batch, id, cause, score) end
  if fingerprint and fingerprint ~= "" then
    increment(batch_key(batch, "fingerprints"), fingerprint, (ENDED[to] and 1 or 0) - (ENDED[from] and 1 or 0))
  end
  if to == "pending" then redis.call("SADD", "ql:active", batch) end
  if from == "waiting" then redis.call("DEL", batch_key(batch, "awaited:" .. id)) end
  if owner and (ENDED[to] or to == "superseded") then
    local awaited = batch_key(batch, "awaited:" .. owner)
    if redis.call("SREM", awaited, id) == 1 and not exists(awaited) then make_ready(batch, owner) end
  end
end

function make_ready(batch, id)
  move_item(batch, id, get_number(item_key(batch, id), "lost") >= SUSPECT_AFTER and "suspect" or "pending")
end

-- The item must not have ended already. `cause` is the kind of its error, if it failed.
local function end_item(batch, id, ending, outcome, fingerprint, cause)
  redis.call("HSET", item_key(batch, id), "outcome", outcome, "fingerprint", fingerprint, "ended", now)
  if ending == "failed" then redis.call("HSET", item_key(batch, id), "cause", cause or "unknown") end
  move_item(batch, id, ending, now)
end
