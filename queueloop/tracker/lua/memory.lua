-- memory: reads or writes an entry of a job's memory, and records that the batch uses it. The entry is deleted
-- with the last batch or item that does, unless a person has set it.
-- args: batch, item, memory, key, value (absent: read), once (keep an entry that exists),
--       taught_by (the item whose answers led to the write, so that forget_answers can undo it).
-- returns: the entry, or null.
-- include: base, backup_lock

if is_locked_for_backup() then return busy_error() end
local key, entry = "ql:memory:" .. args.memory, cjson.encode({args.memory, args.key})
local stored = redis.call("HGET", key, args.key)
local user = args.item and item_key(args.batch, args.item)
if not exists(user or batch_key(args.batch)) then return stored or args.value or "null" end
local writes = args.value and not (args.once and stored)
if writes then redis.call("HSET", key, args.key, args.value) else write_even_when_full() end
if writes and args.taught_by and stored ~= args.value and exists(item_key(args.batch, args.taught_by)) then
  local item, field = item_key(args.batch, args.taught_by), "taught:" .. entry
  local earlier = redis.call("HGET", item, field)
  local write = earlier and cjson.decode(earlier) or {old = stored, at = string.format("%.6f", now)}
  write.new = args.value
  redis.call("HSET", item, field, cjson.encode(write))
end
-- An earlier release may have written the entry without counting its users. Reading it must not make this batch
-- its only user, or deleting the batch would delete the entry.
local is_counted = writes or redis.call("HEXISTS", "ql:memory_users", entry) == 1
if is_counted and redis.call("SADD", batch_key(args.batch, "memory"), entry) == 1 then
  increment("ql:memory_users", entry, 1)
end
-- For the same reason, items are counted only from an entry's first write on.
local counts_items = writes and not stored or stored and redis.call("HEXISTS", "ql:memory_items", entry) == 1
if user and counts_items and redis.call("HSETNX", user, "uses:" .. entry, 1) == 1 then
  increment("ql:memory_items", entry, 1)
end
return writes and args.value or stored or "null"
