-- add_items: adds rows after all that the batch has, and makes it a standing batch. All are added, or none.
-- args: batch, format, origin (the folder under which their origins are named), positions (for each origin),
--       items (id, given_id, content, priority, fields to set). An item that has the same id or given id, and
--       the same content, is there already.
-- returns: a verdict: deleted, deleting, conflict (with the `given_id` that has other content), or ok (with the
--          `ids`, how many are `new`, and whether these are the `first_today`).
-- include: base, backup_lock, events, priority, standing, states

if is_locked_for_backup() then return busy_error() end
local batch, key = args.batch, batch_key(args.batch)
if redis.call("HEXISTS", key, "spec") == 0 then return cjson.encode({verdict = "deleted"}) end
if redis.call("HEXISTS", key, "deleting") == 1 then return cjson.encode({verdict = "deleting"}) end

local function find_known(item)
  -- A run may have taken an added item for its own row, and superseded it since.
  while item_field(batch, item.id, "set") == "superseded" do item.id = string.sub(redis.sha1hex(item.id), 1, 16) end
  local content = item_field(batch, item.id, "content")
  if content then return item.id, content end
  local id = item.given_id and redis.call("HGET", batch_key(batch, "ids"), item.given_id)
  if not id then return end
  local set, given_id, stored = get_fields(item_key(batch, id), "set", "given_id", "content")
  if set ~= "superseded" and given_id == item.given_id then return id, stored end
end

local ids, new, new_contents = {}, {}, {}
for i, item in ipairs(args.items) do
  local id, content = find_known(item)
  local name = item.given_id and "given " .. item.given_id or item.id
  content = content or new_contents[name]
  if not content then
    new[#new + 1], new_contents[name] = item, item.content
  elseif content ~= item.content then
    return cjson.encode({verdict = "conflict", given_id = item.given_id})
  end
  ids[i] = id or item.id
end
if #new == 0 then return cjson.encode({verdict = "ok", ids = ids, new = 0}) end

if (tonumber(redis.call("GET", "ql:format")) or 0) < args.format then redis.call("SET", "ql:format", args.format) end
local origins = batch_key(batch, "origins")
local last_origin = redis.call("HLEN", origins)
local place, count = get_number(key, "added_place"), get_number(key, "added")
-- A file that was enqueued since the last addition stays before these, so they begin a new origin.
if place == 0 or math.floor((place + #new) / args.positions) ~= last_origin or place < last_origin * args.positions then
  local name = string.format('"%s/%d"', args.origin, last_origin + 1)
  redis.call("HSET", origins, name, last_origin + 1)
  place = (last_origin + 1) * args.positions
end

if count_unfinished(batch) == 0 then end_run(batch) end
make_standing(batch, place + 1)
for _, item in ipairs(new) do
  place, count = place + 1, count + 1
  local each, at = item_key(batch, item.id), string.format("%.0f", place)
  redis.call("HSET", each, "place", at, "source", "added:" .. count, unpack(item.fields))
  if item.priority ~= 0 then
    redis.call("HSET", each, "priority", item.priority, "rank", rank_for(item.priority, count))
    redis.call("HSETNX", key, "has_priorities", 1)
  end
  if item.given_id then redis.call("HSET", batch_key(batch, "ids"), item.given_id, item.id) end
  redis.call("ZADD", batch_key(batch, "order"), at, item.id)
  move_item(batch, item.id, "pending")
end
local first_today = math.floor(get_number(key, "added_at") / DAY) ~= today()
redis.call("HSET", key, "added_place", string.format("%.0f", place), "added", count, "added_at", now)
queue_event_if_idle(batch)
publish("work", batch)
return cjson.encode({verdict = "ok", ids = ids, new = #new, first_today = first_today})
