-- admission_queue: batches that wait for one model are served in order, or the one that polls fastest would get
-- every call. A batch's entry is the field `line:B` of the model's hash: its need, since when, and its expiry.
-- The need is "turn" (the time for the next call), "slot" (room for a call in flight) or "tokens".
-- include: base

local QUEUE_ENTRY_TTL = 2 -- seconds; a call that waits asks at least twice a second

local function queue_entry(model, field)
  local need, since, expires = string.match(model[field] or "", "(%S+) (%S+) (%S+)")
  if need and tonumber(expires) > now then return need, tonumber(since), tonumber(expires) end
end

local function join_queue(model_key, model, batch, need)
  local needed, since, expires = queue_entry(model, "line:" .. batch)
  if needed ~= need or expires < now + QUEUE_ENTRY_TTL / 2 then
    local entry = string.format("%s %.6f %.6f", need, since or now, now + QUEUE_ENTRY_TTL)
    redis.call("HSET", model_key, "line:" .. batch, entry)
  end
end

local function leave_queue(model_key, model, batch)
  if model["line:" .. batch] then redis.call("HDEL", model_key, "line:" .. batch) end
end

-- Whether another batch has waited longer for the same need. Also removes expired entries.
local function is_behind_in_queue(model_key, model, batch, need)
  local _, own_since = queue_entry(model, "line:" .. batch)
  for field in pairs(model) do
    if string.sub(field, 1, 5) == "line:" then
      local needed, since = queue_entry(model, field)
      if not needed then redis.call("HDEL", model_key, field) end
      if needed == need and since < (own_since or now) then return true end
    end
  end
  return false
end
