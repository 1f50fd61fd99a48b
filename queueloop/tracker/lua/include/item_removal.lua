-- item_removal: what an item holds outside its own keys.
-- include: base

-- Gives up the item's claims and its uses of memory. Returns the entries that no item uses now.
local function release_holdings(batch, id)
  local unused = {}
  for field, value in pairs(get_hash(item_key(batch, id))) do
    if string.sub(field, 1, 6) == "claim:" then redis.call("HDEL", "ql:claims", value) end
    local entry = string.match(field, "^uses:(.*)")
    if entry and redis.call("HINCRBY", "ql:memory_items", entry, -1) <= 0 then
      redis.call("HDEL", "ql:memory_items", entry)
      unused[#unused + 1] = entry
    end
  end
  return unused
end

-- What a person has set stays.
local function drop_memory_entry(entry)
  local memory, key = unpack(cjson.decode(entry))
  redis.call("HDEL", "ql:memory_users", entry)
  if redis.call("SISMEMBER", "ql:memory_kept", entry) == 0 then redis.call("HDEL", "ql:memory:" .. memory, key) end
end
