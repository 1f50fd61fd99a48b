-- history: a batch's totals over time. The first change in each interval appends a mark with the totals so far.
-- What happened in an interval is the difference of two marks, so the history does not grow with the items.
-- include: base

local HISTORY_WIDTHS, HISTORY_MARKS = {1, 10, 60, 600, 3600, DAY}, 400

local function history_key(batch, width) return batch_key(batch, "history:" .. width) end

local function totals_of(batch)
  local totals = redis.call("HMGET", batch_key(batch), "ever:completed", "ever:failed", "ever:needs_review",
    "cost", "tokens")
  for i = 1, #totals do totals[i] = totals[i] or "0" end
  return table.concat(totals, " ")
end

local function latest_mark(key)
  return tonumber(string.match(redis.call("LINDEX", key, -1) or "-1", "^%S+"))
end

local function record_history(batch)
  local key, second = batch_key(batch), math.floor(now)
  local first, last = get_fields(key, "first_active", "last_active")
  if tonumber(last) == second then return end
  redis.call("HSET", key, "first_active", math.min(second, tonumber(first) or second), "last_active", second)
  local totals = totals_of(batch)
  for _, width in ipairs(HISTORY_WIDTHS) do
    local marks, start = history_key(batch, width), second - second % width
    while latest_mark(marks) > start do redis.call("RPOP", marks) end  -- the clock was set back
    if latest_mark(marks) < start then
      redis.call("RPUSH", marks, start .. " " .. totals)
      redis.call("LTRIM", marks, -HISTORY_MARKS, -1)
    end
  end
end
