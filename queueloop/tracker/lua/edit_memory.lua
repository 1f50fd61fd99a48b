-- edit_memory: a person's change to a job's memory. What it sets is kept when batches are deleted.
-- args: memory, set (key -> value), delete (keys), release (claims to give up, whichever item holds them).
-- returns: true.
-- include: base, backup_lock

if is_locked_for_backup() then return busy_error() end
local hash = "ql:memory:" .. args.memory
for key, value in pairs(args.set) do
  redis.call("HSET", hash, key, value)
  redis.call("SADD", "ql:memory_kept", cjson.encode({args.memory, key}))
end
-- memory_users stays as it is: it counts the batches that list the entry, and they still do.
for _, key in ipairs(args.delete) do
  redis.call("HDEL", hash, key)
  redis.call("SREM", "ql:memory_kept", cjson.encode({args.memory, key}))
end
for _, key in ipairs(args.release) do
  local stored = redis.call("HGET", "ql:claims", key)
  if stored then
    local claim = cjson.decode(stored)
    redis.call("HDEL", claim.holder, claim.slot)
    redis.call("HDEL", "ql:claims", key)
  end
end
return "true"
