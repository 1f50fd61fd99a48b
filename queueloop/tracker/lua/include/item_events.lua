-- item_events: queues `item.ended` for the webhook. An item's field `event` is the time of its latest ending, until
-- that is delivered. The sender reads the rest from the item. Only when the item moves on first is that ending
-- copied, to its list `earlier_events`. So an item's events keep their order, and are deleted with it.
-- include: base

local LISTENER_SECONDS = 7 * DAY
local FIRST_TRY = -1e10 -- added to a new event's score, so that it goes before any that has failed

local function item_listener(batch) return "items:" .. (batch or "*") end

local function queue_item_event(batch, id)
  local own, all = get_fields("ql:listeners", item_listener(batch), item_listener())
  if now - math.max(own or 0, all or 0) > LISTENER_SECONDS then return end
  redis.call("HSET", item_key(batch, id), "event", string.format("%.6f", now))
  redis.call("ZADD", batch_key(batch, "events"), "NX", FIRST_TRY + now, id)
  redis.call("SADD", "ql:notifying", batch)
end

local function latest_item_event(batch, id)
  local time, set, outcome = get_fields(item_key(batch, id), "event", "set", "outcome")
  return time and {time = time, set = set, outcome = outcome or nil}
end

local function earlier_item_events(batch, id) return cjson.decode(item_field(batch, id, "earlier_events") or "[]") end

-- Call it before an ended item's state or outcome changes.
local function keep_item_event(batch, id)
  local latest = latest_item_event(batch, id)
  if not latest then return end
  local earlier = earlier_item_events(batch, id)
  earlier[#earlier + 1] = latest
  redis.call("HSET", item_key(batch, id), "earlier_events", cjson.encode(earlier))
  redis.call("HDEL", item_key(batch, id), "event")
end
