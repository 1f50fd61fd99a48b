-- delete_items: removes items in any state, each with all that came out of it. Their spend stays in the batch's sums.
-- args: batch, due (skip a family unless all of it was completed or failed by then, or is superseded),
--       families (each with `ids`, the top item first; `tombstones`, name -> text; `blobs`; and `adopted`, the
--       id, new parent and source of each child that another item has added too).
-- returns: for each family, whether it is gone.
-- include: base, backup_lock, events, item_removal, leases, states, subtasks
if is_locked_for_backup() then return busy_error() end
write_even_when_full()
local batch = args.batch

local function is_due(id)
  local set = item_field(batch, id, "set")
  if not set or set == "superseded" then return true end
  return (set == "completed" or set == "failed") and tonumber(redis.call("ZSCORE", batch_key(batch, set), id)) <= args.due
end

local function forget(entry)
  local users = get_number("ql:memory_users", entry) - redis.call("SREM", batch_key(batch, "memory"), entry)
  for _, other in ipairs(users > 0 and redis.call("SMEMBERS", "ql:batches") or {}) do
    redis.call("SREM", batch_key(other, "memory"), entry)
  end
  drop_memory_entry(entry)
end

local function remove(id)
  local set, given_id = get_fields(item_key(batch, id), "set", "given_id")
  if not set then return end
  revoke_lease(batch, id)
  move_item(batch, id, "superseded") -- takes it out of every count and group, and wakes those behind it
  for _, entry in ipairs(release_holdings(batch, id)) do forget(entry) end
  for _, part in ipairs({"superseded", "order", "events"}) do redis.call("ZREM", batch_key(batch, part), id) end
  if given_id and redis.call("HGET", batch_key(batch, "ids"), given_id) == id then
    redis.call("HDEL", batch_key(batch, "ids"), given_id)
  end
  redis.call("DEL", item_key(batch, id), journal_key(batch, id), batch_key(batch, "awaited:" .. id))
  increment(batch_key(batch), "deleted", 1)
  redis.call("HSET", "ql:erasing", batch, now)
  if not ENDED[set] then publish("ended:" .. batch, id) end -- for those who wait for it
end

-- The children that were added after the caller looked. A new child has its parent's place.
local function add_new_children(ids)
  local members, places = {}, {}
  for _, id in ipairs(ids) do
    members[id] = true
    places[item_field(batch, id, "place") or ""] = true
  end
  places[""] = nil
  local function descends(id)
    local parent = item_field(batch, id, "parent")
    return parent and (members[parent] or descends(parent))
  end
  for place in pairs(places) do
    for _, id in ipairs(redis.call("ZRANGEBYSCORE", batch_key(batch, "order"), place, place)) do
      if not members[id] and descends(id) then ids[#ids + 1] = id end
    end
  end
end

local function delete_family(family)
  for _, id in ipairs(args.due and family.ids or {}) do
    if not is_due(id) then return false end
  end
  for _, child in ipairs(family.adopted) do
    local place = item_field(batch, child.parent, "place")
    if place and exists(item_key(batch, child.id)) then
      redis.call("HSET", item_key(batch, child.id), "parent", child.parent, "place", place, "source", child.source)
      redis.call("ZADD", batch_key(batch, "order"), "XX", place, child.id)
      move_pieces(batch, child.id)
    end
  end
  add_new_children(family.ids)
  for _, id in ipairs(family.ids) do remove(id) end
  for name, text in pairs(family.tombstones) do redis.call("HSET", batch_key(batch, "tombstones"), name, text) end
  for _, blob in ipairs(family.blobs) do redis.call("SADD", batch_key(batch, "dropped"), blob) end
  return true
end

local gone = {}
for i, family in ipairs(args.families) do gone[i] = not exists(batch_key(batch)) or delete_family(family) end
queue_event_if_idle(batch)
return cjson.encode(gone)
