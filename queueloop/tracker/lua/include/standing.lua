-- standing: a standing batch takes items for as long as it exists, so its ceilings renew each day, unless its job
-- has set `per`. The sum that was allowed once for a large table must not be spent on it daily, so they begin to
-- renew only when the items that the batch had before have ended. Until then its field `standing` holds the first
-- place after those items, and from then on "daily".
-- include: base, stops

local MAX_WAITING_READ = 200

local function has_earlier_items_left(batch, first_place)
  if exists(batch_key(batch, "scans")) or exists(batch_key(batch, "failed:cancelled")) then return true end
  for _, set in ipairs({"pending", "running", "suspect"}) do
    if redis.call("ZCOUNT", batch_key(batch, set), 0, "(" .. first_place) > 0 then return true end
  end
  if set_size(batch, "waiting") > MAX_WAITING_READ then return true end
  for _, id in ipairs(redis.call("ZRANGE", batch_key(batch, "waiting"), 0, -1)) do
    if get_number(item_key(batch, id), "place") < tonumber(first_place) then return true end
  end
  return false
end

local function begin_daily_ceilings(batch)
  local key = batch_key(batch)
  local standing, per, cause = get_fields(key, "standing", "per", "stop")
  if per or not standing or standing ~= "daily" and has_earlier_items_left(batch, standing) then return end
  redis.call("HSET", key, "per", "day", "standing", "daily", "day", today())
  if CEILINGS[cause] then redis.call("HSET", key, "renews_at", next_midnight()) end
end

local function make_standing(batch, first_place)
  local per, scheduled_run = get_fields(batch_key(batch), "per", "firing")
  local is_daily = per == "day" and not scheduled_run
  redis.call("HSETNX", batch_key(batch), "standing", is_daily and "daily" or string.format("%.0f", first_place))
  begin_daily_ceilings(batch)
end

-- For a batch with nothing left. The time ceiling counts one unbroken stretch of work, and the next item begins another.
local function end_run(batch)
  if redis.call("HGET", batch_key(batch), "stop") == "time" then resume_batch(batch) end
  redis.call("HDEL", batch_key(batch), "started")
end
