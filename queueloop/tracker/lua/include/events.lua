-- events: queues an event for the webhook when a batch ends or pauses. The transition itself does this, so there
-- is one event however many workers there are. The batch's field `announced` holds the latest state reported.
-- include: base, batch_summary

local MAX_EVENTS = 1000

local function queue_event(batch, state)
  -- Queue nothing if nobody has listened for a day, or a webhook that is set up later would get stale events.
  if now - math.max(get_number("ql:listeners", batch), get_number("ql:listeners", "*")) > DAY then return end
  local summary = summary_of(batch)
  local all = summary.batch
  summary.batch = {cost = all.cost or "0", tokens = all.tokens, unpriced_tokens = all.unpriced_tokens,
    reused = all.reused, stop = all.stop, stop_message = all.stop_message}
  local id = string.sub(redis.sha1hex(table.concat({batch, state, redis_time[1], redis_time[2]}, " ")), 1, 24)
  redis.call("ZADD", "ql:events", now,
    cjson.encode({id = id, batch = batch, kind = string.match(state, "^%a+"), summary = summary}))
  redis.call("ZREMRANGEBYRANK", "ql:events", 0, -MAX_EVENTS - 1)
end

local function queue_event_if_idle(batch)
  local key = batch_key(batch)
  local created, announced, cause = get_fields(key, "created", "announced", "stop")
  if announced == "ended" then
    if count_unfinished(batch) == 0 then return end
    redis.call("HDEL", key, "announced")
  end
  if not created or set_size(batch, "running") > 0 then return end
  local has_ended = count_unfinished(batch) == 0 and redis.call("HLEN", batch_key(batch, "scans")) == 0
  local state = has_ended and "ended" or cause and "paused:" .. cause
  if state and state ~= announced then
    redis.call("HSET", key, "announced", state)
    queue_event(batch, state)
  end
end
