-- money: a call reserves its worst case (`held_cost`, `held_tokens`) before it is sent. When it ends, the
-- reservation is released, and its real cost is booked to the item, the batch, the period and the month.
-- include: base, history

-- The hash that counts spend against a ceiling that renews: the latest scheduled run's, or else today's.
local function period_key(batch)
  local scheduled_run = redis.call("HGET", batch_key(batch), "firing")
  return batch_key(batch, scheduled_run and "firing:" .. scheduled_run or "day:" .. today())
end

local function month_key()
  -- Counted from 1 March 1968, so a leap day ends each four-year cycle. Right until 2100.
  local days = today() + 671
  local cycle, day = math.floor(days / 1461), days % 1461
  local year = math.min(3, math.floor(day / 365))
  local months = (1968 + cycle * 4 + year) * 12 + 2 + math.floor((5 * (day - year * 365) + 2) / 153)
  return string.format("ql:month:%d-%02d", math.floor(months / 12), months % 12 + 1)
end

local function add_to_root(call, field, amount)
  local key = call.root and item_key(call.batch, call.root)
  if key and exists(key) then increment(key, field, amount) end
end

-- Replaces what a lease has set aside for its item's closing call.
local function set_aside(lease, cost, tokens)
  for _, key in ipairs({batch_key(lease.batch), "ql:held"}) do
    increment(key, "aside_cost", cost - (lease.aside_cost or 0))
    increment(key, "aside_tokens", tokens - (lease.aside_tokens or 0))
  end
end

-- `sign` is 1 to make the call's reservation, and -1 to release it.
local function adjust_reserved(call, sign)
  add_to_root(call, "tasks_held", sign * call.cost)
  increment(batch_key(call.batch), "held_cost", sign * call.cost)
  increment(batch_key(call.batch), "held_tokens", sign * call.tokens)
  increment("ql:held", "held_cost", sign * call.cost)
  increment("ql:model:" .. call.model, "held_tokens", sign * call.tokens)
  increment("ql:model:" .. call.model, "in_flight", sign)
end

local function add_spend(key, call, cost, tokens)
  increment(key, "cost", cost)
  increment(key, "tokens", tokens)
  if call.unpriced then increment(key, "unpriced_tokens", tokens) end
end

-- A pack's `shares` lists [item, fraction], with the fractions added up, so that the parts sum to the whole.
local function book_to_items(call, cost, tokens)
  local before = 0
  for _, share in ipairs(call.shares and cjson.decode(call.shares) or {{call.item, 1}}) do
    local function part(total) return math.floor(total * share[2]) - math.floor(total * before) end
    local key = item_key(call.batch, share[1])
    if exists(key) then add_spend(key, call, part(cost), part(tokens)) end
    before = share[2]
  end
end

local function book_spend(call, period, month, cost, tokens)
  add_spend(month, call, cost, tokens)
  -- A deleted item's spend counts, but not in a new batch that has the name of a deleted one.
  if not exists(item_key(call.batch, call.item)) and get_number(batch_key(call.batch), "deleted") == 0 then return end
  record_history(call.batch)
  add_to_root(call, "tasks_cost", cost)
  add_spend(period, call, cost, tokens)
  add_spend(batch_key(call.batch), call, cost, tokens)
  book_to_items(call, cost, tokens)
  local next_run_in = math.max(0, get_number(batch_key(call.batch), "next_firing") - now)
  redis.call("EXPIRE", period, math.ceil(next_run_in) + 2 * DAY)
end

local function close_call(call, cost, tokens)
  adjust_reserved(call, -1)
  book_spend(call, period_key(call.batch), month_key(), cost, tokens)
  if call.paced then increment("ql:model:" .. call.model, "second:" .. math.floor(now), tokens) end
end
