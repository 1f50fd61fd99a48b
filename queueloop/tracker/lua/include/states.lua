-- states: an item's state is the sorted set that holds it.
--   pending, running, superseded      by rank (see priority.lua), which is the place in the input by default
--   suspect                           by rank; pending items whose workers have died, which now run alone
--   waiting                           by due time, which is +inf for an item that waits for sub-tasks or is parked
--   completed, failed, needs_review   by end time
-- A parked item waits without a lease until something outside it is done. Its field `parked` names its group:
--   behind:ID     the item ID is asking for its reply: in a pack, or with an equal request
--   pack:N:G      its request waits for others like it, to fill a pack of N
--   batch_api     its request waits to go into a provider batch
--   sent:P        its request is in the provider batch P
--   threshold     its result waits for the threshold that decides which rows go to the strong model;
--                 escalation.lua moves it on to threshold:joined
-- A request that waits is in the item's field `request`.
-- include: base, item_events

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

local function parked_key(batch, group) return batch_key(batch, "parked:" .. group) end

local function leave_group(batch, id, group)
  redis.call("ZREM", parked_key(batch, group), id)
  redis.call("HDEL", item_key(batch, id), "parked")
  if not exists(parked_key(batch, group)) then redis.call("ZREM", batch_key(batch, "parked"), group) end
end

-- Makes the first `count` items of a group ready. Returns their ids.
local function wake_group(batch, group, count)
  local ids = redis.call("ZRANGE", parked_key(batch, group), 0, count - 1)
  for _, id in ipairs(ids) do make_ready(batch, id) end
  return ids
end

-- Those that one script has no time for are woken by later ticks, which find their group in `parked`.
local wakes_left = 2000
local function wake_behind(batch, group)
  local count = math.min(wakes_left, redis.call("ZCARD", parked_key(batch, group)))
  wakes_left = wakes_left - count
  if count > 0 then wake_group(batch, group, count) end
  if wakes_left == 0 and exists(parked_key(batch, group)) then
    redis.call("ZADD", batch_key(batch, "parked"), now, group)
  end
end

-- The item no longer asks for a reply, so those behind it find the reply or ask for themselves.
local function stop_asking(batch, id, request)
  redis.call("HDEL", item_key(batch, id), "asks")
  if redis.call("HGET", batch_key(batch, "asking"), request) == id then
    redis.call("HDEL", batch_key(batch, "asking"), request)
  end
  wake_behind(batch, "behind:" .. id)
end

-- The only place where an item changes state, so the counts always add up. `group` parks it.
local function move_item(batch, id, to, score, group)
  local key = item_key(batch, id)
  local from, place, rank, fingerprint, cause, owner, parked, asks = get_fields(key, "set", "place", "rank",
    "fingerprint", "cause", "owner", "parked", "asks")
  rank = rank or place
  if ENDED[from] then keep_item_event(batch, id) end
  if ENDED[to] then queue_item_event(batch, id) end
  redis.call("HSET", key, "set", to)
  if parked then leave_group(batch, id, parked) end
  if group then
    redis.call("HSET", key, "parked", group)
    redis.call("ZADD", parked_key(batch, group), rank, id)
    if not string.find(group, "^behind:") then redis.call("ZADD", batch_key(batch, "parked"), now, group) end
  elseif parked then
    redis.call("HDEL", key, "request")
  end
  if asks and (not group or group == "threshold") then stop_asking(batch, id, asks) end
  if from then redis.call("ZREM", batch_key(batch, from), id) end
  redis.call("ZADD", batch_key(batch, to), score or rank, id)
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

local function park_item(batch, id, group) move_item(batch, id, "waiting", "+inf", group) end

-- The item must not have ended already. `cause` is the kind of its error, if it failed.
local function end_item(batch, id, ending, outcome, fingerprint, cause)
  redis.call("HSET", item_key(batch, id), "outcome", outcome, "fingerprint", fingerprint, "ended", now)
  if ending == "failed" then redis.call("HSET", item_key(batch, id), "cause", cause or "unknown") end
  move_item(batch, id, ending, now)
  publish("ended:" .. batch, id)
end
