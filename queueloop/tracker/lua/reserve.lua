-- reserve: reserves a call's worst case, if every ceiling and rate limit allows it.
-- args: token, call, model, cost, tokens, unpriced, slots, default_max_tokens, max_monthly_cost, backoff, elapsed,
--       aside (see ceilings.lua), closing (this is the call that the sum was set aside for),
--       reuse (see replies.lua), shares (of a pack; see money.lua), item_cost (the most that this item's share is).
-- returns: a verdict: granted, wait, stopped, ceiling, item_cost, outranked or lease_lost. The first two come with
--          the seconds until a further call may go, or with none if it must wait for another to end. Or a
--          verdict of look_up_reply.
-- include: base, admission_queue, backup_lock, ceilings, clock_jumps, money, priority, rate_limit, replies
-- include: stops, synthesis_budget

if is_locked_for_backup() then return busy_error() end
correct_for_clock_jump()

local function verdict(word, seconds) return cjson.encode({verdict = word, seconds = seconds}) end

local lease = get_hash("ql:lease:" .. args.token)
if not lease.batch then return verdict("lease_lost") end
if lease.call == args.call then return verdict("granted", 0) end
local batch, key, model_key = lease.batch, batch_key(lease.batch), "ql:model:" .. args.model
local cause = check_stop(batch)
if cause and not (args.closing and CEILINGS[cause]) then
  local is_probe = lease.probing and redis.call("HEXISTS", key, "probe_at") == 1
  if not is_probe then return verdict(stopped_verdict(cause)) end
end

local found = args.reuse and not cause and look_up_reply(batch, lease.item, args.reuse)
if found then return cjson.encode(found) end

local function wait(reason, ends)
  record_wait(batch, reason, reason == "cool_down" and ends or math.max(ends or 0, now + 2))
  return verdict("wait", ends and ends - now)
end

local root = item_field(batch, lease.item, "root")
local kept = kept_for_syntheses(batch, lease.item)
local of_item = check_item_ceiling(batch, root or lease.item, kept)
local refusal = of_item == "item_cost" and of_item or check_ceilings(lease, kept) or of_item
if refusal == "near_ceiling" then return wait("near_ceiling") end
if refusal then return verdict(refusal) end

local requests_a_minute, tokens_a_minute, has_priorities = get_fields(key, "requests_per_minute", "tokens_per_minute",
  "has_priorities")
local priority = has_priorities and priority_of(batch, lease.item)
local model = get_hash(model_key)
local failing = (tonumber(model.failures) or 0) >= 5
local limiter, in_flight = decode_limiter(model.pace), tonumber(model.in_flight) or 0
if limiter and is_limiter_obsolete(limiter) then limiter = nil end

-- When all slots are taken, an item that only waits gives up its own to one of a higher priority.
local function is_outranked()
  return not (args.shares or args.aside or cause) and set_size(batch, "running") >= get_number(key, "concurrency")
    and top_priority(batch, "pending") > priority
end

local function wait_in_queue(need, reason, ends)
  if priority and is_outranked() then return verdict("outranked") end
  if priority then note_waiting_call(batch, args.model, priority) end
  join_queue(model_key, model, batch, need)
  return wait(reason, ends)
end

-- A batch that has waited longer gets a head start. It is shorter than CATCH_UP, so no call is lost to the delay.
local head_start = is_behind_in_queue(model_key, model, batch, "turn") and CATCH_UP / 3 or 0
local free_at, reason = now, nil
for why, at in pairs({cool_down = model.cool_until, rate_limit = requests_a_minute and model.next_request,
    provider = failing and model.next_try, pace = limiter and limiter.next}) do
  if at and at + head_start > free_at then free_at, reason = at + head_start, why end
end
if reason then return wait_in_queue("turn", reason, free_at) end
local free_slots = math.min(args.slots or math.huge, limiter and max_in_flight(limiter) or math.huge) - in_flight
if free_slots <= 0 or free_slots == 1 and is_behind_in_queue(model_key, model, batch, "slot") then
  return wait_in_queue("slot", args.slots and "model_busy" or "pace")
end

if tokens_a_minute then
  local used = tonumber(model.held_tokens) or 0
  for field, tokens in pairs(model) do
    local second = tonumber(string.match(field, "^second:(%d+)"))
    if second and second + 61 < now then redis.call("HDEL", model_key, field)
    elseif second then used = used + tokens end
  end
  -- A call whose worst case alone is over the rate would wait for ever, so it gets a minute to itself.
  local is_full = used > 0 and used + args.tokens > tonumber(tokens_a_minute)
  if is_full or is_behind_in_queue(model_key, model, batch, "tokens") then
    return wait_in_queue("tokens", "rate_limit")
  end
end
if priority and not take_turn(batch, args.model, priority) then return verdict("wait") end
leave_queue(model_key, model, batch)

local call = {batch = batch, item = lease.item, root = root, model = args.model, cost = args.cost, tokens = args.tokens}
local call_key = "ql:call:" .. args.call
redis.call("HSET", call_key, "batch", batch, "item", lease.item, "model", args.model, "cost", args.cost,
  "tokens", args.tokens, "logged", log_call(model_key, in_flight))
if root then redis.call("HSET", call_key, "root", root) end
if args.shares then redis.call("HSET", call_key, "shares", args.shares) end
if args.unpriced then redis.call("HSET", call_key, "unpriced", 1) end
if tokens_a_minute then redis.call("HSET", call_key, "paced", 1) end
redis.call("HSET", "ql:lease:" .. args.token, "call", args.call)
adjust_reserved(call, 1)
end_wind_down(batch)
if args.aside then
  set_aside(lease, args.aside.cost, args.aside.tokens)
  redis.call("HSET", "ql:lease:" .. args.token, "aside_cost", args.aside.cost, "aside_tokens", args.aside.tokens)
end
if requests_a_minute then redis.call("HSET", model_key, "next_request", now + 60 / requests_a_minute) end
-- While a provider keeps failing, all workers together send it one call at a time.
if failing then redis.call("HSET", model_key, "next_try", now + args.backoff) end
if limiter then
  if limiter.next > now - CATCH_UP / 2 and not limiter.strays or free_slots == 1 then
    record_throttling(batch, limiter)
  end
  schedule_next_call(limiter)
end
if model.pace then store_limiter(model_key, limiter) end
redis.call("EXPIRE", model_key, 7 * DAY)
redis.call("SADD", "ql:models", model_key)
return verdict("granted", free_slots > 1 and math.max(0, limiter and limiter.next - now or 0) or nil)
