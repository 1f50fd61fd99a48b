-- synthesis_budget: a parent sets money and tokens aside for its synthesis, the call that combines its sub-tasks'
-- results. A waiting parent holds no lease, so the sums are in the batch's field `syntheses`, by item:
--   cost, tokens   the call's worst case without any results
--   byte, bytes    the cost and tokens that each byte of results adds; the bytes so far
--   reply_bytes    the bytes to expect from a sub-task that is in a call
--   refused        a ceiling has refused the parent's own call
-- include: base, priority

local UNFINISHED = {pending = true, suspect = true, waiting = true, running = true}

-- Leaves out the sums of parents that have ended or been superseded.
local function load_synthesis_sums(batch)
  local sums = cjson.decode(redis.call("HGET", batch_key(batch), "syntheses") or "{}")
  for id in pairs(sums) do
    if not UNFINISHED[item_field(batch, id, "set")] then sums[id] = nil end
  end
  return sums
end

local function store_synthesis_sums(batch, sums)
  if next(sums) then redis.call("HSET", batch_key(batch), "syntheses", cjson.encode(sums))
  else redis.call("HDEL", batch_key(batch), "syntheses") end
end

-- The bytes of its sub-tasks' results, and how many of them are in a call.
local function subtask_result_bytes(batch, parent)
  local bytes, in_call = 0, 0
  for _, id in ipairs(cjson.decode(item_field(batch, parent, "tasks") or "[]")) do
    local token = item_field(batch, id, "lease")
    bytes = bytes + redis.call("HSTRLEN", item_key(batch, id), "outcome")
    in_call = in_call + (token and redis.call("HEXISTS", "ql:lease:" .. token, "call") or 0)
  end
  return bytes, in_call
end

-- Whether all the sub-tasks that the parent still waits for are running.
local function is_nearly_due(batch, parent)
  local awaited = batch_key(batch, "awaited:" .. parent)
  if redis.call("SCARD", awaited) > set_size(batch, "running") then return false end
  for _, id in ipairs(redis.call("SMEMBERS", awaited)) do
    if item_field(batch, id, "set") ~= "running" then return false end
  end
  return true
end

-- What a call of this item must leave unspent: `cost` and `tokens` in the batch, and `item_cost` under its root.
-- `soon` has what the calls in flight may add to these. The sum of a parent later in the input counts only when
-- it is nearly due, so that a small ceiling finishes the first items instead of stalling all.
local function kept_for_syntheses(batch, item)
  local kept = {cost = 0, tokens = 0, item_cost = 0, soon = {cost = 0, tokens = 0, item_cost = 0}}
  local sums = load_synthesis_sums(batch)
  if not next(sums) then return kept end
  local rank, root, owner = rank_of(batch, item), get_fields(item_key(batch, item), "root", "owner")
  for id, sum in pairs(sums) do
    local its_root = item_field(batch, id, "root")
    local same_root, coming, in_call = (its_root or id) == (root or item), 0, 0
    if id == owner then
      sum.bytes, in_call = subtask_result_bytes(batch, id)
      coming = sum.reply_bytes
    end
    local comes_first = same_root or rank_of(batch, id) < rank
    if id ~= item and (comes_first or not sum.refused and is_nearly_due(batch, id)) then
      for part, unit in pairs({cost = "cost", tokens = "tokens", item_cost = same_root and "cost" or nil}) do
        kept[part] = kept[part] + sum[unit] + (sum.bytes + coming) * sum.byte[unit]
        kept.soon[part] = kept.soon[part] + in_call * coming * sum.byte[unit]
      end
    end
  end
  store_synthesis_sums(batch, sums)
  return kept
end

-- Puts the parents whose sub-tasks have ended before every other item. Returns whether there is one.
local function put_due_parents_first(batch, sums)
  local found = false
  for id, sum in pairs(sums) do
    if not sum.refused and item_field(batch, id, "set") == "pending" then
      redis.call("ZADD", batch_key(batch, "pending"), FIRST_RANK, id)
      found = true
    end
  end
  return found
end

local function end_wind_down(batch)
  if redis.call("HDEL", batch_key(batch), "winding_down") == 0 then return end
  local sums = load_synthesis_sums(batch)
  for _, sum in pairs(sums) do sum.refused = nil end
  store_synthesis_sums(batch, sums)
end

-- Called when a ceiling has refused this item's call. A stopped batch hands out no items, so the stop is put off
-- until the syntheses that are due have been made. Returns whether it is put off.
local function wind_down(batch, item)
  local sums = load_synthesis_sums(batch)
  if sums[item] then sums[item].refused = true end
  store_synthesis_sums(batch, sums)
  if next(sums) and redis.call("HEXISTS", batch_key(batch), "stop") == 0 then
    put_due_parents_first(batch, sums)
    local first = redis.call("ZRANGE", batch_key(batch, "pending"), 0, 0, "WITHSCORES")[2]
    if set_size(batch, "running") > 1 or first and tonumber(first) < rank_of(batch, item) then
      redis.call("HSET", batch_key(batch), "winding_down", 1)
      return true
    end
  end
  end_wind_down(batch)
  return false
end

-- While a batch winds down, its due parents go first, and its other items one at a time.
local function may_claim(batch)
  return redis.call("HEXISTS", batch_key(batch), "winding_down") == 0
    or put_due_parents_first(batch, load_synthesis_sums(batch)) or set_size(batch, "running") == 0
end
