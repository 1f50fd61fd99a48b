-- ceilings: whether a call fits the ceilings on spend. These functions read the args of the script that reserves.
-- A call may come with `aside`, the cost and tokens to keep for its item's closing call. When a ceiling stops the
-- batch, such an item is told "ceiling", and its closing call may still go.
-- "near_ceiling" means that the call must wait: it fits only if others spend less than they have reserved.
-- include: base, money, stops, synthesis_budget

-- Sums that are set aside are seldom spent in full, so together they take only a part of what is left.
local ASIDE_SHARE = 0.25
-- A stop is put off for this long after a pack's reply, so that the rows that were paid for can end.
local JUDGING_SECONDS = 1

local function format_usd(nano) return "$" .. string.gsub(string.format("%.6f", nano / 1e9), "0?0?0?0$", "") end
local function format_tokens(count) return string.format("%.0f tokens", count) end
local function stopped_verdict(cause) return args.aside and CEILINGS[cause] and "ceiling" or "stopped" end

-- An item and all its sub-tasks share one ceiling. Returns "item_cost", "near_ceiling" or nothing.
local function check_item_ceiling(batch, root, kept)
  local limit, key = tonumber(redis.call("HGET", batch_key(batch), "max_item_cost")), item_key(batch, root)
  if not limit then return end
  local wanted = (args.item_cost or args.cost) + (args.aside and args.aside.cost or 0) + kept.item_cost
  local left = limit - (get_number(key, "cost") + get_number(key, "tasks_cost") - get_number(key, "cost_before"))
  if wanted > left then return "item_cost" end
  if wanted + get_number(key, "tasks_held") + kept.soon.item_cost > left then return "near_ceiling" end
end

-- Each has its `limit`, what is `spent`, and the `holder` of its reservations. Other batches cannot wait for a
-- provider batch to end, so over all batches its reservation counts as spent.
local function spend_ceilings(batch)
  local key = batch_key(batch)
  local per, max_cost, max_tokens, max_monthly = get_fields(key, "per", "max_cost", "max_tokens", "max_monthly_cost")
  local cost, tokens = get_fields(per == "day" and period_key(batch) or key, "cost", "tokens")
  local ceilings = {
    {cause = "cost", name = "cost ceiling", show = format_usd,
      limit = tonumber(max_cost), spent = cost or 0, holder = key},
    {cause = "tokens", name = "token ceiling", show = format_tokens,
      limit = tonumber(max_tokens) or args.default_max_tokens, spent = tokens or 0, holder = key},
  }
  if max_monthly or args.max_monthly_cost then
    ceilings[3] = {cause = "cost", name = "monthly ceiling over all batches", show = format_usd,
      limit = math.min(tonumber(max_monthly) or math.huge, args.max_monthly_cost or math.huge),
      spent = get_number(month_key(), "cost") + get_number("ql:held", "sent_cost"), holder = "ql:held"}
  end
  return ceilings
end

local function stop_for_spend(batch, ceiling, next_spend, amount)
  stop_at_ceiling(batch, ceiling.cause, string.format("The %s is %s; %s is used, and the next %s could take %s.",
    ceiling.name, ceiling.show(ceiling.limit), ceiling.show(ceiling.spent), next_spend, ceiling.show(amount)))
end

-- Stops the batch if the call cannot fit. Returns "stopped", "ceiling", "near_ceiling" or nothing.
local function check_ceilings(lease, kept)
  local batch = lease.batch
  local must_wait = false
  for _, ceiling in ipairs(spend_ceilings(batch)) do
    local unit = ceiling.cause
    if ceiling.limit and args[unit] > 0 then
      local aside = args.aside and args.aside[unit] or 0
      local held, all_aside = get_fields(ceiling.holder, "held_" .. unit, "aside_" .. unit)
      local own = tonumber(lease["aside_" .. unit])
      local others, left = (all_aside or 0) - (own or 0), ceiling.limit - ceiling.spent
      -- If this item has set a sum aside, the sums of others count as spent. Were it to wait for them instead,
      -- all such items could wait for each other for ever.
      local wanted = args[unit] + aside + kept[unit] + (own and others or 0)
      if wanted > left then
        if math.abs(now - get_number(batch_key(batch), "packed_at")) < JUDGING_SECONDS then return "near_ceiling" end
        if wind_down(batch, lease.item) then return stopped_verdict(unit) end
        stop_for_spend(batch, ceiling, wanted > args[unit] and "call and the reports" or "call", wanted)
        return stopped_verdict(unit)
      end
      must_wait = must_wait or (held or 0) + others + args[unit] + aside + kept[unit] + kept.soon[unit] > left
        or not own and aside > 0 and others > 0 and others + aside > ASIDE_SHARE * left
    end
  end
  return must_wait and "near_ceiling" or nil
end
