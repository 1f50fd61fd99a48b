-- claim_unique_key: lets an item claim a key, unless an item that is neither failed nor superseded has it.
-- An item's first claim sets `arrived`, by which the books tell an original from its copies.
-- args: batch, item, slot (an item has one key for each), key, value.
-- returns: the other item's value, or null.
-- include: base, backup_lock

if is_locked_for_backup() then return busy_error() end
local own, slot = item_key(args.batch, args.item), "claim:" .. args.slot
local previous = redis.call("HGET", own, slot)
if not exists(own) then return "null" end
redis.call("HSETNX", own, "arrived", now)
if previous and previous ~= args.key then
  redis.call("HDEL", "ql:claims", previous)
  redis.call("HDEL", own, slot)
end
local stored = redis.call("HGET", "ql:claims", args.key)
if stored then
  local claim = cjson.decode(stored)
  local set = redis.call("HGET", claim.holder, "set")
  if claim.holder ~= own and set and set ~= "failed" and set ~= "superseded" then return claim.value end
  redis.call("HDEL", claim.holder, claim.slot)
end
redis.call("HSET", "ql:claims", args.key, cjson.encode({holder = own, slot = slot, value = args.value}))
redis.call("HSET", own, slot, args.key)
return "null"
