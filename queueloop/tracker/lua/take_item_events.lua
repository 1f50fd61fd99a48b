-- take_item_events: registers the caller as a listener, records how its deliveries went, and takes events that
-- are due. Those are hidden from others for `hold` seconds, so they come back if the caller dies.
-- args: batch (absent: all), hold, count (how many to take), hurry (events that wait after a failure are due now),
--       held (batch and item of each that is still being sent), backoff (seconds after an event's first failure),
--       sent (batch, item and time of each, and `longest_wait` if it was not delivered).
-- returns: the `events`, and how many items have one `left`.
-- include: base, backup_lock, item_events
if is_locked_for_backup() then return busy_error() end

local MAX_HURRIED, RUN_IS_GONE = 10000, 10

local function set_due(event, time) redis.call("ZADD", batch_key(event.batch, "events"), "XX", time, event.item) end

local function first_event(batch, id) return earlier_item_events(batch, id)[1] or latest_item_event(batch, id) end

local function remove_first_event(event)
  local key, earlier = item_key(event.batch, event.item), earlier_item_events(event.batch, event.item)
  if #earlier > 1 then
    table.remove(earlier, 1)
    redis.call("HSET", key, "earlier_events", cjson.encode(earlier))
  else
    redis.call("HDEL", key, #earlier > 0 and "earlier_events" or "event")
  end
  redis.call("HDEL", key, "event_tries")
  if first_event(event.batch, event.item) then
    set_due(event, FIRST_TRY + now)
  else
    redis.call("ZREM", batch_key(event.batch, "events"), event.item)
  end
end

local function record(event)
  local first = first_event(event.batch, event.item)
  if not first or first.time ~= event.time then return end
  if not event.longest_wait then return remove_first_event(event) end
  local tries = redis.call("HINCRBY", item_key(event.batch, event.item), "event_tries", 1)
  set_due(event, now + math.min(event.longest_wait, args.backoff * 2 ^ math.min(tries - 1, 30)))
end

local events, left = {}, 0

local function take_from(batch)
  local queue = batch_key(batch, "events")
  if args.hurry then
    local not_held = string.format("(%.6f", now + args.hold)
    for _, id in ipairs(redis.call("ZRANGEBYSCORE", queue, not_held, "+inf", "LIMIT", 0, MAX_HURRIED)) do
      redis.call("ZADD", queue, now, id)
    end
  end
  for _, id in ipairs(redis.call("ZRANGEBYSCORE", queue, "-inf", now, "LIMIT", 0, args.count - #events)) do
    local fields = first_event(batch, id)
    if fields then
      for _, name in ipairs({"source", "given_id", "parent", "job"}) do
        fields[name] = item_field(batch, id, name) or nil
      end
      events[#events + 1] = {batch = batch, item = id, fields = fields}
      redis.call("ZADD", queue, now + args.hold, id)
    else
      redis.call("ZREM", queue, id)
    end
  end
  local size = redis.call("ZCARD", queue)
  if size == 0 then redis.call("SREM", "ql:notifying", batch) end
  left = left + size
end

write_even_when_full()
-- Not at each call, since an idle sender would keep Redis writing to disk.
if math.abs(now - get_number("ql:listeners", item_listener(args.batch))) > RUN_IS_GONE / 4 then
  redis.call("HSET", "ql:listeners", item_listener(args.batch), now)
end
for _, event in ipairs(args.held) do set_due(event, now + args.hold) end
for _, event in ipairs(args.sent) do record(event) end

-- Each call starts with another batch, so that a large one does not hold up the rest.
local batches = args.batch and {args.batch} or redis.call("SMEMBERS", "ql:notifying")
for i = 1, #batches do
  local batch = batches[(i + redis_time[2]) % #batches + 1]
  -- A `run` sends its batch's events itself.
  if args.batch or now - get_number("ql:listeners", item_listener(batch)) > RUN_IS_GONE then take_from(batch) end
end
return cjson.encode({events = events, left = left})
