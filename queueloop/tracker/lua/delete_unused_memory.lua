-- delete_unused_memory: removes a page of a job's memory entries that no batch is known to use, and no person set.
-- args: memory, cursor.
-- returns: the next cursor.
-- include: base, backup_lock

if is_locked_for_backup() then return busy_error() end
write_even_when_full()
local key = "ql:memory:" .. args.memory
local page = redis.call("HSCAN", key, args.cursor, "COUNT", 1000)
for i = 1, #page[2], 2 do
  local entry = cjson.encode({args.memory, page[2][i]})
  if redis.call("HEXISTS", "ql:memory_users", entry) == 0 and redis.call("SISMEMBER", "ql:memory_kept", entry) == 0 then
    redis.call("HDEL", key, page[2][i])
  end
end
return cjson.encode(page[1])
