-- stops: stopping and resuming a batch. Its fields `stop` and `stop_message` say why it is stopped.
-- include: base, events

local CEILINGS = {cost = true, tokens = true, time = true, failures = true}

local function resume_batch(batch)
  redis.call("HDEL", batch_key(batch), "stop", "stop_message", "probe_at", "renews_at", "started",
    "run_ended", "run_failed")
  if redis.call("HGET", batch_key(batch), "announced") ~= "ended" then
    redis.call("HDEL", batch_key(batch), "announced")
  end
end

-- An earlier stop is kept, unless it is one that workers retry (`probe_at`) or the new one is a user's pause.
-- `timer` names the field that gets the time `at`: probe_at to try one item then, or renews_at to resume then.
local function stop_batch(batch, cause, message, timer, at)
  local key = batch_key(batch)
  local earlier = redis.call("HGET", key, "stop")
  if earlier and cause ~= "user" and redis.call("HEXISTS", key, "probe_at") == 0 then return end
  redis.call("HSET", key, "stop", cause, "stop_message", message)
  redis.call("HDEL", key, "probe_at", "renews_at")
  if timer then redis.call("HSET", key, timer, at) end
  queue_event_if_idle(batch)
end

-- Records why the batch's calls wait, for display. They ask often, so it writes only when `ends` has moved on.
local function record_wait(batch, reason, ends)
  local key, field = batch_key(batch), "wait:" .. reason
  if ends > get_number(key, field) + 0.5 and exists(key) then redis.call("HSET", key, field, ends) end
end

-- A daily ceiling lifts at midnight UTC. That of a scheduled batch lifts only when its next run starts.
local function stop_at_ceiling(batch, cause, message)
  local per, scheduled_run = get_fields(batch_key(batch), "per", "firing")
  local daily = per == "day" and not scheduled_run
  stop_batch(batch, cause, message, daily and "renews_at" or nil, next_midnight())
end

-- A standing batch may never stop, so its time and failures are counted afresh each day. Otherwise months of
-- successes would hide a day of failures.
local function start_day(batch)
  local key = batch_key(batch)
  local per, scheduled_run, started = get_fields(key, "per", "firing", "started")
  if per ~= "day" or scheduled_run then return end
  redis.call("HSET", key, "day", today())
  redis.call("HDEL", key, "run_ended", "run_failed")
  if started then redis.call("HSET", key, "started", now) end
end

-- Returns the cause of the batch's stop, if it has one. Stops it first if its time ceiling has been reached.
local function check_stop(batch)
  local standing, day = get_fields(batch_key(batch), "standing", "day")
  if standing and tonumber(day) ~= today() then start_day(batch) end
  local cause, started, seconds = get_fields(batch_key(batch), "stop", "started", "max_seconds")
  if not cause and started and seconds and now - tonumber(started) >= tonumber(seconds) then
    stop_at_ceiling(batch, "time", "The time ceiling of " .. seconds .. " s was reached.")
    return "time"
  end
  return cause
end
