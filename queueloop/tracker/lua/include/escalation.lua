-- escalation: a cheap model's rows wait in `threshold` until no other work is left. They then form a group, which
-- has a sample and a threshold of its own, and wait in `threshold:joined`. A batch has one such group at a time.
-- An item's fields: `cheap` (its result, or "" if that cannot stand), `confidence`, `cheap_under` (a fingerprint),
-- `route` (sample, threshold or failed: to the strong model; kept: the result stands), and `agrees`.
-- include: base, states

local UNJOINED, JOINED = "threshold", "threshold:joined"

local function count_awaiting_threshold(batch)
  return redis.call("ZCARD", parked_key(batch, UNJOINED)) + redis.call("ZCARD", parked_key(batch, JOINED))
end

local function is_threshold_due(batch)
  local waiting = count_awaiting_threshold(batch)
  if waiting == 0 or waiting < count_unfinished(batch) then return false end
  local stop, probe_at, agreement, samples_all = get_fields(batch_key(batch), "stop", "probe_at", "agreement",
    "samples_all")
  if stop and not probe_at then return false end -- a probe needs an item that is ready
  if samples_all or not agreement then return true end -- `run --sample` leaves its scan open
  for _, seen in pairs(get_hash(batch_key(batch, "scans"))) do
    if now - tonumber(seen) <= 60 then return false end -- a silent producer must not hold the rows for ever
  end
  return true
end

-- The batch's totals are kept by fingerprint, so that they start again when its job or models change.
local function total_field(fingerprint, name) return "escalation:" .. fingerprint .. ":" .. name end

-- A kept row goes on from its journal. Any other begins new attempts, which are shown nothing of the earlier ones.
local function route_row(batch, id, route)
  local key = item_key(batch, id)
  redis.call("HSET", key, "route", route)
  if route ~= "kept" then
    redis.call("HSET", key, "attempts_before", redis.call("HINCRBY", key, "attempts", 1))
    redis.call("HDEL", key, "carried")
  end
  increment(batch_key(batch), total_field(item_field(batch, id, "cheap_under"), route), 1)
  make_ready(batch, id)
end

-- For the summary. `fields` are the batch's.
local function escalation_totals(batch, fields)
  if not fields.agreement then return nil end
  local totals = {agreement = tonumber(fields.agreement), waiting = count_awaiting_threshold(batch)}
  for _, name in ipairs({"kept", "sample", "agreed", "threshold", "failed", "confidence"}) do
    totals[name] = tonumber(fields[total_field(fields.fingerprint, name)])
  end
  return totals
end
