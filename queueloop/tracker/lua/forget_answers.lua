-- forget_answers: undoes what an item wrote to its job's memory while it had answers. An entry that has been
-- written again since stays as it is.
-- args: batch, item.
-- returns: when the item first wrote one of them, or null.
-- include: base, backup_lock

if is_locked_for_backup() then return busy_error() end
local key, since = item_key(args.batch, args.item), nil
for field, stored in pairs(get_hash(key)) do
  if string.sub(field, 1, 7) == "taught:" then
    local memory, name = unpack(cjson.decode(string.sub(field, 8)))
    local hash, write = "ql:memory:" .. memory, cjson.decode(stored)
    if redis.call("HGET", hash, name) == write.new then
      if write.old then redis.call("HSET", hash, name, write.old) else redis.call("HDEL", hash, name) end
    end
    since = math.min(since or math.huge, tonumber(write.at))
    redis.call("HDEL", key, field)
  end
end
return since and string.format("%.6f", since) or "null"
