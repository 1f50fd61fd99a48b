-- provider_batches: a provider batch is recorded, under a label of ours, before the provider hears of it. Its `state`:
--   reserved    its lines are being gathered; the provider has not been asked to create it
--   creating    the provider has been asked, `since` that time, and may have created it
--   created     its `handle` is known
--   closing     it has ended or was never created, and its remaining lines are being released
-- Each of its lines holds a reservation (`cost`, `tokens`), and names its items in `shares` as a pack's call does.
-- include: base, money

local function lines_key(batch, label) return batch_key(batch, "lines:" .. label) end

-- The batch's field with the revision of its spec under which this model last answered a request.
local function accepted_field(record) return "accepted:" .. redis.sha1hex(record.endpoint) end

local function load_provider_batch(batch, label)
  local stored = redis.call("HGET", batch_key(batch, "provider_batches"), label)
  return stored and cjson.decode(stored)
end

local function store_provider_batch(batch, label, record)
  redis.call("HSET", batch_key(batch, "provider_batches"), label, cjson.encode(record))
end

-- `sign` is 1 to make the line's reservation, and -1 to release it.
local function hold_line(batch, line, sign)
  increment(batch_key(batch), "held_cost", sign * line.cost)
  increment(batch_key(batch), "held_tokens", sign * line.tokens)
  increment("ql:held", "sent_cost", sign * line.cost)
end

-- Replaces a line's reservation by what it cost; without a cost, by its worst case.
-- Returns the ids of its items, or nothing if the line is settled already.
local function settle_line(batch, label, custom_id, cost, tokens)
  local stored = redis.call("HGET", lines_key(batch, label), custom_id)
  if not stored then return end
  local line, ids = cjson.decode(stored), {}
  for i, share in ipairs(cjson.decode(line.shares)) do ids[i] = share[1] end
  redis.call("HDEL", lines_key(batch, label), custom_id)
  hold_line(batch, line, -1)
  line.batch, line.item = batch, ids[1]
  book_spend(line, period_key(batch), month_key(), cost or line.cost, tokens or line.tokens)
  return ids
end

-- Settles some hundreds of the lines that got no result, and removes the provider batch after the last.
-- Returns the ids of their items.
local function release_lines(batch, label, is_billed)
  local ids, free = {}, not is_billed and 0 or nil
  for _, custom_id in ipairs(redis.call("HRANDFIELD", lines_key(batch, label), 200)) do
    for _, id in ipairs(settle_line(batch, label, custom_id, free, free)) do ids[#ids + 1] = id end
  end
  if not exists(lines_key(batch, label)) then redis.call("HDEL", batch_key(batch, "provider_batches"), label) end
  return ids
end
