-- add_provider_lines: batch_api -> sent:P, for as many lines as fit under the ceilings. Records the provider batch.
-- args: batch, label, endpoint, lines (each with id, cost, tokens, shares, unpriced and `to`, which is only stored),
--       taken (lines so far), default_max_tokens, max_monthly_cost.
-- returns: the ids of the lines that it holds, and whether it is `full`, so that no more can be added.
-- include: base, backup_lock, ceilings, provider_batches, states, stops

if is_locked_for_backup() then return busy_error() end
local batch, label, taken = args.batch, args.label, {}
local record = load_provider_batch(batch, label)
  or {state = "reserved", endpoint = args.endpoint, lines = 0, since = now,
  revision = redis.call("HGET", batch_key(batch), "revision")}

local function result(full)
  if record.lines > 0 then store_provider_batch(batch, label, record) end
  return cjson.encode({taken = taken, full = full})
end

-- Stops the batch if the line cannot fit even when all that is under way has ended.
local function fits(line)
  for _, ceiling in ipairs(spend_ceilings(batch)) do
    local unit = ceiling.cause
    local held = get_number(ceiling.holder, "held_" .. unit) + get_number(ceiling.holder, "aside_" .. unit)
    if ceiling.limit and line[unit] > 0 and line[unit] + held + ceiling.spent > ceiling.limit then
      local to_judge = set_size(batch, "pending") + set_size(batch, "running")  -- some may have been paid for
      if held + get_number(batch_key(batch), "held_tokens") + to_judge == 0 then
        stop_for_spend(batch, ceiling, "request", line[unit])
      end
      return false
    end
  end
  return true
end

-- With fewer lines than the caller has had taken, another worker has given it up meanwhile.
if record.state ~= "reserved" or record.lines < args.taken or check_stop(batch) then return result(true) end
for _, line in ipairs(args.lines) do
  local shares, is_queued = cjson.decode(line.shares), true
  for _, share in ipairs(shares) do is_queued = is_queued and item_field(batch, share[1], "parked") == "batch_api" end
  if is_queued then
    if not fits(line) then return result(true) end
    redis.call("HSET", lines_key(batch, label), line.id, cjson.encode(line))
    hold_line(batch, line, 1)
    for _, share in ipairs(shares) do park_item(batch, share[1], "sent:" .. label) end
    record.lines = record.lines + 1
  end
  if redis.call("HEXISTS", lines_key(batch, label), line.id) == 1 then taken[#taken + 1] = line.id end
end
return result(false)
