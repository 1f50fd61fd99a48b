-- priority: items run in the order of their `rank`, or of their place if they have none. Only an item with a
-- priority other than 0 has a rank, and its children share it. A score is exact only up to 2^53, which leaves no
-- room for a priority beside a place. So a rank holds the priority (20 bits) and the number of the item's arrival
-- (32 bits), and lies below 0 or above every place.
-- include: base

local ARRIVALS, LAST_PLACE = 2 ^ 32, 2 ^ 52
local FIRST_RANK = "-" .. string.format("%.0f", LAST_PLACE)
local WAITING_CALL_TTL = 1 -- seconds; a call that waits asks at least twice a second

local function rank_for(priority, arrival)
  return string.format("%.0f", (priority < 0 and LAST_PLACE or 0) - priority * ARRIVALS + arrival % ARRIVALS)
end

local function rank_of(batch, id)
  local rank, place = get_fields(item_key(batch, id), "rank", "place")
  return tonumber(rank or place)
end

local function priority_of(batch, id) return get_number(item_key(batch, id), "priority") end

-- Of the first item of a set.
local function top_priority(batch, set)
  local id = redis.call("ZRANGE", batch_key(batch, set), 0, 0)[1]
  return id and priority_of(batch, id) or -math.huge
end

-- Each process orders its own calls that wait for a model. So that the order holds among processes too, the
-- batch's field `first:MODEL` has the highest priority of a call that waits, and when that call last asked.
local function top_waiting_priority(batch, model)
  local priority, asked = string.match(redis.call("HGET", batch_key(batch), "first:" .. model) or "", "(%S+) (%S+)")
  return priority and math.abs(now - asked) < WAITING_CALL_TTL and tonumber(priority) or -math.huge
end

local function note_waiting_call(batch, model, priority)
  if priority >= top_waiting_priority(batch, model) then
    redis.call("HSET", batch_key(batch), "first:" .. model, string.format("%d %.6f", priority, now))
  end
end

-- Whether a call that the rate limits allow may go. If so, it no longer counts as waiting.
local function take_turn(batch, model, priority)
  if priority < top_waiting_priority(batch, model) then return false end
  redis.call("HDEL", batch_key(batch), "first:" .. model)
  return true
end
