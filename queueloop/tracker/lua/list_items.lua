-- list_items: reads the next items of one of a batch's sorted sets. It stops early rather than keep Redis busy.
-- args: batch, set, count, backward, after (the last id seen), score (its score, in case it has left the set),
--       hints (lower-case texts, all of which an item must contain).
-- returns: the items and the last one looked at, each with its id, score and position.
-- include: base, backup_lock

if is_locked_for_backup() then return busy_error() end
local MAX_SCANNED, MAX_BYTES = 1000, 4e6
local key = batch_key(args.batch, args.set)

local function start_rank()
  if not args.after then return 0 end
  if tonumber(redis.call("ZSCORE", key, args.after)) == tonumber(args.score) then
    return redis.call(args.backward and "ZREVRANK" or "ZRANK", key, args.after) + 1
  end
  -- Items of equal score lie in the order of their ids.
  local low, high = redis.call("ZCOUNT", key, "-inf", "(" .. args.score), redis.call("ZCOUNT", key, "-inf", args.score)
  while low < high do
    local middle = math.floor((low + high) / 2)
    if redis.call("ZRANGE", key, middle, middle)[1] < args.after then low = middle + 1 else high = middle end
  end
  return args.backward and set_size(args.batch, args.set) - low or low
end

local bytes, prefix = 0, item_key(args.batch, "")

local function matches_hints(id)
  local found = redis.call("HMGET", prefix .. id, "source", "row", "outcome")
  local text = string.lower(id .. (found[1] or "") .. (found[2] or "") .. (found[3] or ""))
  bytes = bytes + #text
  for i = 1, #args.hints do
    if not string.find(text, args.hints[i], 1, true) then return false end
  end
  return true
end

local start, looked, items = start_rank(), 0, {}
local ids = redis.call(args.backward and "ZREVRANGE" or "ZRANGE", key, start,
  start + (args.hints and MAX_SCANNED or args.count) - 1)

local function position(index)
  return {ids[index], redis.call("ZSCORE", key, ids[index]), start + index}
end

while looked < #ids and #items < args.count and bytes < MAX_BYTES do
  looked = looked + 1
  if not args.hints or matches_hints(ids[looked]) then
    local item = get_hash(prefix .. ids[looked])
    items[#items + 1] = {position(looked), item}
    bytes = bytes + #(item.row or "") + #(item.outcome or "")
  end
end
return cjson.encode({items = items, last = looked > 0 and position(looked) or nil})
