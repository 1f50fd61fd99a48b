-- clock_jumps: Redis has only a wall clock, which can be set. Each script that starts or ends a wait first calls
-- correct_for_clock_jump, which moves every stored deadline by the jump, so that each wait keeps its length.
-- Dates stay as they are: when an item ended, the day's and the month's spend, a schedule's next time.
--
-- Redis alone cannot tell a jump forward from time that has passed. So the caller gives args.elapsed: the seconds,
-- by its monotonic clock, since it last ran such a script.
-- include: base

local MIN_JUMP, SEEN_EVERY = 1, 0.25
local LIMITER_TIMES = {since = true, first = true, next = true, stray_at = true, began = true, blocked = true,
  slowing_since = true}
local MODEL_TIMES = {cool_until = true, next_request = true, next_try = true, answered = true}
local BATCH_TIMES = {started = true, probe_at = true, held_until = true}

local function shift_deadlines(jump)
  local function moved(time) return string.format("%.17g", time + jump) end

  local function move_scores(key)
    local found = redis.call("ZRANGEBYSCORE", key, "-inf", "(+inf", "WITHSCORES")
    for i = 1, #found, 2 do redis.call("ZADD", key, moved(found[i + 1]), found[i]) end
  end

  -- Scripts that do not check the clock may have written these since the jump, so none is moved past now.
  local function move_heartbeats(key)
    for field, time in pairs(get_hash(key)) do redis.call("HSET", key, field, math.min(now, time + jump)) end
  end

  local function move_model(key)
    local seconds = {}
    for field, value in pairs(get_hash(key)) do
      local second = string.match(field, "^second:(%d+)")
      if second then
        redis.call("HDEL", key, field)
        seconds[second] = tonumber(value)
      elseif MODEL_TIMES[field] then
        redis.call("HSET", key, field, moved(value))
      elseif field == "pace" then
        redis.call("HSET", key, field, (string.gsub(value, "(%S+) (%S+)", function(name, time)
          return LIMITER_TIMES[name] and name .. " " .. moved(time)
        end)))
      elseif string.sub(field, 1, 5) == "line:" then
        local need, since, expires = string.match(value, "(%S+) (%S+) (%S+)")
        redis.call("HSET", key, field, need .. " " .. moved(since) .. " " .. moved(expires))
      end
    end
    for second, tokens in pairs(seconds) do
      increment(key, "second:" .. math.min(math.floor(now), math.ceil(second + jump)), tokens)
    end
    local calls = redis.call("LRANGE", key .. ":calls", 0, -1)
    redis.call("DEL", key .. ":calls")
    for _, entry in ipairs(calls) do redis.call("RPUSH", key .. ":calls", (string.gsub(entry, "^%S+", moved))) end
    redis.call("EXPIRE", key .. ":calls", 3600)
  end

  local function move_batch(batch, workers)
    local key = batch_key(batch)
    for _, field in ipairs(redis.call("HKEYS", key)) do
      if BATCH_TIMES[field] or string.sub(field, 1, 5) == "wait:" then
        redis.call("HSET", key, field, moved(get_number(key, field)))
      end
    end
    local midnight = next_midnight()
    if get_number(key, "renews_at") > midnight then redis.call("HSET", key, "renews_at", midnight) end
    move_scores(batch_key(batch, "waiting"))
    move_heartbeats(batch_key(batch, "scans"))
    -- Expiry follows the same clock, so these could last too long. Their writers set them again if need be.
    redis.call("DEL", batch_key(batch, "attended"))
    for _, worker in ipairs(workers) do redis.call("DEL", batch_key(batch, "barred:" .. worker)) end
  end

  for _, token in ipairs(redis.call("ZRANGE", "ql:leases", 0, -1)) do
    local call = redis.call("HGET", "ql:lease:" .. token, "call")
    local logged = call and redis.call("HGET", "ql:call:" .. call, "logged")
    if logged then redis.call("HSET", "ql:call:" .. call, "logged", (string.gsub(logged, "^%S+", moved))) end
  end
  for _, key in ipairs({"ql:leases", "ql:workers", "ql:events"}) do move_scores(key) end
  move_heartbeats("ql:listeners")
  local tick = redis.call("GET", "ql:tick")
  if tick then redis.call("SET", "ql:tick", moved(tick)) end
  local workers = redis.call("ZRANGE", "ql:workers", 0, -1)
  for _, worker in ipairs(workers) do redis.call("DEL", "ql:drain:" .. worker) end
  for _, batch in ipairs(redis.call("SMEMBERS", "ql:active")) do move_batch(batch, workers) end
  for _, key in ipairs(redis.call("SMEMBERS", "ql:models")) do move_model(key) end
end

-- Returns the sum of all jumps so far, in seconds.
local function correct_for_clock_jump()
  local seen, jumped = get_fields("ql:clock", "seen", "jumped")
  jumped = tonumber(jumped) or 0
  local gap = seen and now - seen or 0
  local jump = gap < 0 and gap or math.max(0, gap - (args.elapsed or gap))
  if math.abs(jump) > MIN_JUMP then
    write_even_when_full()
    shift_deadlines(jump)
    jumped = jumped + jump
    redis.call("HSET", "ql:clock", "seen", now, "jumped", jumped)
  elseif not seen or gap > SEEN_EVERY then
    -- pcall, since a full Redis refuses this write. It then still refuses the script's own first write, as it should.
    redis.pcall("HSET", "ql:clock", "seen", now)
  end
  return jumped
end
