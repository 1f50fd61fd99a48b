-- rate_limit: limits how fast all workers together call a model that has answered 429. Until then the model has
-- no limiter. rate_limit_learning.lua estimates the limit. This part enforces it, and raises it over time until
-- the limiter is dropped. A limiter is stored in the model's field `pace`, and holds:
--
--   rate, cap        the estimated limit: calls a second, and perhaps calls in flight
--   since, first     when calls may go again after the last refusal; when the first of them went
--   patience         seconds for which to stay under the limit; absent while the limit is still being sought
--   early            how many times in a row a call was refused within those seconds
--   next             when the next call may go
--   lag, retries     seconds that a refusal takes to arrive; refusals in a row with no call between them
--   strays, credit   the share of calls that are refused at random, at any rate; how many refusals to ignore
--   stray_at         when the last such random refusal came
-- include: base

local LOGGED_CALLS = 16384
local CATCH_UP = 0.03 -- seconds by which calls may fall behind the rate and still make up for it
local NO_LIMIT = 20000 -- calls a second

-- Not as JSON, whose 14 digits would round the times.
local function decode_limiter(text)
  if not text then return nil end
  local limiter = {}
  for name, value in string.gmatch(text, "(%S+) (%S+)") do limiter[name] = tonumber(value) end
  return limiter
end

local function store_limiter(model_key, limiter)
  if not limiter then return redis.call("HDEL", model_key, "pace") end
  local parts = {}
  for name, value in pairs(limiter) do parts[#parts + 1] = string.format("%s %.17g", name, value) end
  redis.call("HSET", model_key, "pace", table.concat(parts, " "))
end

-- Logs a call's time and the number of other calls in flight. The entry is removed if the call is refused.
local function log_call(model_key, others_in_flight)
  local entry = string.format("%.17g %d", now, others_in_flight)
  if redis.call("RPUSH", model_key .. ":calls", entry) % 256 == 1 then
    redis.call("LTRIM", model_key .. ":calls", -LOGGED_CALLS, -1)
    redis.call("EXPIRE", model_key .. ":calls", 3600)
  end
  return entry
end

-- The share of the estimated limit that is allowed at a time. It creeps up to 1, and then grows ever faster.
local function allowed_share(limiter, at)
  local elapsed = math.max(0, at - limiter.since)
  if not limiter.patience then return 2 ^ math.min(30, elapsed / math.max(0.3, 4 * limiter.lag)) end
  local start = limiter.early > 0 and 0.96 or 0.975
  if elapsed < limiter.patience then return start + (1 - start) * elapsed / limiter.patience end
  local over = (elapsed - limiter.patience) / 4
  return 2 ^ math.min(30, over / 10 + over * over / (1 + over / 4))
end

local function is_limiter_obsolete(limiter)
  return limiter.rate * allowed_share(limiter, now) > NO_LIMIT and not (limiter.strays and now < limiter.stray_at + 60)
end

local function max_in_flight(limiter)
  return limiter.cap and math.ceil(limiter.cap * math.max(1, allowed_share(limiter, now)) - 0.999) or math.huge
end

local function schedule_next_call(limiter)
  -- With a cap on calls in flight the rate is only a loose fallback, in case the real limit is a rate after all.
  local gap = 1 / (limiter.rate * allowed_share(limiter, now) * (limiter.cap and 3 or 1))
  if limiter.first then
    limiter.next = math.max(limiter.next, now - CATCH_UP) + gap
  else
    -- The first call after a pause tests whether the provider still refuses, so the second waits for its answer.
    local answer_in = limiter.retries > 0 and 2 * limiter.lag or math.min(2 * limiter.lag, 0.05)
    limiter.first, limiter.next = now, now + math.max(gap, answer_in)
  end
  if limiter.strays then limiter.credit = math.min(5, limiter.credit + math.min(0.75, 3 * limiter.strays)) end
end

-- Records the limit for `status` to show. The note expires unless calls keep being delayed.
local function record_throttling(batch, limiter)
  local rate = limiter.rate * allowed_share(limiter, now)
  local limit = limiter.cap and string.format("%d calls in flight", max_in_flight(limiter))
    or string.format(rate < 10 and "%.1f calls a second" or "%.0f calls a second", rate)
  redis.call("HSET", batch_key(batch), "held_to", limit, "held_until", math.max(now, limiter.next) + 3)
end
