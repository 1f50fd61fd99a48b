-- mark_digested: records which ending of each item a digest has reported.
-- args: batch, endings (id -> `ended`).
-- returns: null.
-- include: base, backup_lock

if is_locked_for_backup() then return busy_error() end
write_even_when_full()
for id, ended in pairs(args.endings) do
  local key = item_key(args.batch, id)
  if exists(key) then redis.call("HSET", key, "digested", ended) end
end
return "null"
