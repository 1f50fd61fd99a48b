-- rate_limit_learning: estimates a provider's limit from its 429s.
--
-- Time falls into cycles: calls get through from `began`, are refused from `blocked`, and may go again at
-- `since`. The first cycle shows only the burst that the provider allows, so the rate is then sought by
-- doubling. Each later one gives an estimate. A limiter has these fields besides those in rate_limit.lua:
--
--   burst, burst_took   the calls that got through in the second before the first refusal, and their span
--   window              the span over which the provider seems to count, if that is more than a second
--   refused_at          the rate that was allowed when this cycle's refusals began
--   level, beside       the calls in flight then, as best known; the fewest in flight when a refused call was sent
--   first_cycle         how long the first cycle took
--   doubted             set once a first estimate has been tested
--   refusals, asked     this cycle's refusals; the last Retry-After
--   uncapped            the rate to go back to if the cap turns out not to be the limit
--   slowing_since       when the first of the `early` refusals came
-- include: base, rate_limit

local LONGEST_WINDOW, LONGEST_PAUSE = 90, 8
local LONGEST_LAG = 1 -- seconds; a long lag slows the rate's growth, and a laptop's sleep can make it hours

-- The calls since a time that were not refused, oldest first.
local function calls_since(model_key, from)
  local wanted, entries = 64, nil
  repeat
    wanted = wanted * 4
    entries = redis.call("LRANGE", model_key .. ":calls", -wanted, -1)
  until #entries < wanted or tonumber(string.match(entries[1], "%S+")) < from
  local calls = {}
  for _, entry in ipairs(entries) do
    local at, others_in_flight = string.match(entry, "(%S+) (%S+)")
    if tonumber(at) >= from then calls[#calls + 1] = {at = tonumber(at), beside = tonumber(others_in_flight)} end
  end
  return calls
end

local function count_calls(calls, from, to, least_beside)
  local found = 0
  for _, call in ipairs(calls) do
    if call.at >= from and call.at < to and call.beside >= (least_beside or 0) then found = found + 1 end
  end
  return found
end

local function measure_burst(limiter, model_key)
  local calls = calls_since(model_key, limiter.blocked - 1)
  limiter.burst, limiter.burst_took = #calls, calls[1] and math.max(0, limiter.blocked - calls[1].at) or 0
  limiter.rate = math.max(5, 1.3 * limiter.burst)
end

-- The rate at which a token bucket must have been filled, to give what it gave beyond its first burst.
local function refill_rate(limiter, calls)
  local best, taken = 0, 0
  for i = #calls, 1, -1 do
    local span = limiter.blocked - calls[i].at - limiter.burst_took
    if calls[i].at < limiter.began then break end
    if calls[i].at < limiter.blocked then taken = taken + 1 end
    if span > 0.2 then best = math.max(best, (taken - limiter.burst) / span) end
  end
  return math.min(best, limiter.refused_at)
end

-- Estimates the rate once for each kind of limit, such as a token bucket. An estimate is too low if the
-- provider uses another kind of limit, so the highest counts. Also returns the rate just before the refusals.
local function estimate_rate(limiter, calls, cycle)
  local passed = count_calls(calls, limiter.began, now)
  local recent = count_calls(calls, limiter.blocked - limiter.window, limiter.blocked) / limiter.window
  if limiter.window > 1 and limiter.early < 3 then return recent, recent end
  local rate = math.max((passed + 1) / (cycle + 1 / limiter.refused_at), refill_rate(limiter, calls))
  local counts_by_the_second = limiter.burst > 0.7 * limiter.rate
  if limiter.patience and counts_by_the_second and math.min(rate, recent) > 1.25 * limiter.rate then
    limiter.burst = math.max(limiter.burst, recent) -- the limit was raised
  end
  if passed >= 0.9 * limiter.burst and (limiter.early == 0 or recent <= 1.1 * limiter.burst) then
    rate = math.max(rate, math.min(recent, limiter.burst, limiter.refused_at))
  end
  return rate, recent
end

-- Infers a cap on calls in flight when refusals come twice at one level, and almost no call passed at that level.
-- Returns the rate to go back to when a cap turns out not to be the limit.
local function update_cap(limiter, calls, level, is_cheap)
  if not limiter.cap then
    local passed = count_calls(calls, limiter.began, now)
    local again = level >= 2 and passed >= math.min(level, 3) and math.abs(level - limiter.level) <= level / 10
    local is_top = count_calls(calls, limiter.began, now, level) <= 2 + math.min(passed, 200) / 10
    if again and is_top and (is_cheap or limiter.early > 0 or not limiter.patience) then
      limiter.cap, limiter.early, limiter.uncapped = math.min(level, limiter.level), 0, nil
    end
  elseif limiter.early == 0 then
    limiter.cap = math.max(1, level)
  elseif limiter.early <= 2 and level >= 0.9 * limiter.cap then
    limiter.cap = math.max(1, math.min(level, limiter.cap - 1))
  else
    limiter.cap = nil
    return limiter.uncapped
  end
end

-- When slowing down does not help, the refusals may be random. The limiter then speeds up to find out.
local function detect_random_refusals(limiter, calls, is_cheap)
  local passed, span = count_calls(calls, limiter.slowing_since, now), now - limiter.slowing_since
  local refusals, lately = limiter.early - 1, count_calls(calls, now - span / 2, now)
  local ever_fewer_pass = passed - lately >= 1.5 * lately + 1
  local refused_below_what_passed = is_cheap and passed >= 3 * refusals and limiter.refused_at < passed / span
  if refusals < 3 or not (ever_fewer_pass or refused_below_what_passed) then return false end
  limiter.strays, limiter.credit, limiter.stray_at = refusals / (refusals + passed), 5, now
  limiter.patience, limiter.cap, limiter.since, limiter.early = nil, nil, now, 0
  return true
end

-- How long to pause without a Retry-After. Single calls then test whether the provider still refuses. The more
-- calls got through in this cycle, the more often it can afford to test.
local function pause_length(limiter, calls)
  if limiter.cap then return 0 end
  local passed = count_calls(calls, limiter.began, now)
  local share = passed == 0 and 0.2 or math.max(0.2, math.min(0.6, 30 / passed))
  local gaps = passed == 0 and 1 or limiter.retries + 1
  return math.min(LONGEST_PAUSE, math.max(gaps / limiter.rate, share * (now - limiter.blocked)))
end

local function begin_pause(limiter, calls, retry_after, known_rate)
  local pause = retry_after or pause_length(limiter, calls)
  -- One Retry-After of seconds may be a constant; two that differ are the end of a long window.
  local is_long = limiter.retries > 0 and now - limiter.blocked > 1.1 or limiter.window > 1 and limiter.retries > 1
    or (retry_after or 0) > 1.1 and limiter.asked and retry_after ~= limiter.asked
  limiter.since, limiter.next, limiter.first, limiter.asked = now + pause, now + pause, nil, retry_after
  local cycle = now + (retry_after or 0.7 * pause) - limiter.began
  local passed, rate, recent = count_calls(calls, limiter.began, now), nil, nil
  if not limiter.refused_at then limiter.first_cycle = cycle end
  if passed == 0 then
    return -- nothing got through, so there is nothing to go by
  elseif is_long then
    limiter.window = math.min(LONGEST_WINDOW, math.max(limiter.window, cycle, retry_after and limiter.first_cycle or 0))
    rate = count_calls(calls, limiter.began + cycle - limiter.window - 1e-6, now) / limiter.window
  elseif limiter.refused_at then
    rate, recent = estimate_rate(limiter, calls, cycle)
    if limiter.cap then limiter.uncapped, rate = limiter.uncapped or rate, math.max(rate, recent) end
  else
    return
  end
  limiter.rate = math.max(1 / LONGEST_PAUSE, known_rate or rate)
  -- Two random refusals close together look like a low limit, so a first estimate from a few calls is tested.
  if not (limiter.patience or limiter.doubted) and passed < 10 and (retry_after or 0) < 1 then
    limiter.doubted = 1
    return
  end
  -- Going over the limit again costs refused calls and a pause. Wait until both are a small share of the whole.
  local for_calls = (56 + 24 * limiter.refusals) / limiter.rate
  local is_made_up_for = not limiter.cap and passed / limiter.rate > cycle - 0.1 -- a bucket refills in the pause
  local for_time = (is_made_up_for and 3 or 14) * (retry_after or 0)
  limiter.patience = math.max(1, math.min(15, math.max(for_calls, for_time)))
end

-- `sent` and `others_in_flight` are the refused call's entry in the log. Returns the new limiter.
local function learn_from_refusal(limiter, model_key, sent, others_in_flight, in_flight, retry_after)
  if limiter and limiter.strays then
    limiter.credit, limiter.stray_at = limiter.credit - 1, now
    if limiter.credit >= 0 then return limiter end
    limiter.strays = nil
    if allowed_share(limiter, now) > 16 then limiter = nil end
  end
  if limiter and sent < (limiter.first or math.huge) then -- it was sent before the pause began
    limiter.refusals, limiter.beside = limiter.refusals + 1, math.min(limiter.beside, others_in_flight)
    limiter.level = math.max(limiter.beside, math.min(limiter.level, in_flight))
    if not limiter.refused_at and limiter.retries == 0 then measure_burst(limiter, model_key) end
    return limiter
  end

  local oldest = limiter
    and math.min(limiter.began, limiter.blocked - limiter.window, limiter.slowing_since or now) or 0
  local calls = calls_since(model_key, math.max(oldest, now - LONGEST_WINDOW))
  local lag, level, known_rate =
    math.max(0, math.min(now - sent, LONGEST_LAG)), math.max(others_in_flight, in_flight), nil
  if not limiter then
    limiter = {began = calls[1] and calls[1].at or now, blocked = now, level = level,
      beside = others_in_flight, lag = lag, retries = 0, refusals = 1, early = 0, window = 1}
    measure_burst(limiter, model_key)
  elseif sent - limiter.first <= 3 * math.max(lag, limiter.lag) and count_calls(calls, limiter.first, sent) <= 1
    and level < (limiter.cap or math.huge) then -- the provider still refuses
    limiter.retries, limiter.refusals = limiter.retries + 1, limiter.refusals + 1
    limiter.cap = limiter.cap and limiter.retries <= 2 and level >= math.max(1, 0.8 * limiter.cap) and level or nil
  else
    local allowed = allowed_share(limiter, sent)
    limiter.early = limiter.patience and allowed < 1 and limiter.early + 1 or 0
    limiter.lag, limiter.refused_at = (limiter.lag + lag) / 2, limiter.rate * allowed
    limiter.began, limiter.blocked, limiter.retries, limiter.refusals =
      math.max(limiter.first, now - LONGEST_WINDOW), sent, 0, 1
    if limiter.early <= 1 then limiter.slowing_since = now end
    if allowed > 2 then limiter.window = 1 end
    local is_cheap = (retry_after or 0) < 1
    if detect_random_refusals(limiter, calls, is_cheap) then return limiter end
    known_rate = update_cap(limiter, calls, level, is_cheap)
    limiter.level, limiter.beside = level, others_in_flight
  end
  begin_pause(limiter, calls, retry_after, known_rate)
  return limiter
end

local function record_refusal(model_key, call, retry_after, refused_before)
  redis.call("LREM", model_key .. ":calls", -1, call.logged)
  -- When a call is refused again though others got through meanwhile, the cause may be its own, such as its size.
  if refused_before and not retry_after and #calls_since(model_key, refused_before) > 0 then return end
  local sent, others_in_flight = string.match(call.logged, "(%S+) (%S+)")
  local limiter = learn_from_refusal(decode_limiter(redis.call("HGET", model_key, "pace")), model_key, tonumber(sent),
    tonumber(others_in_flight), get_number(model_key, "in_flight"), retry_after)
  store_limiter(model_key, limiter)
  if not limiter.strays then record_throttling(call.batch, limiter) end
end
